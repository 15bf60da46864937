"""The study as it runs: its versions, its waves and what was done to it."""

from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text

from app.storage.tables.base import UtcTime, metadata, now

facts = Table(
    "facts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

study_versions = Table(
    "study_versions",
    metadata,
    Column("version", Text, primary_key=True),
    Column("document", Text, nullable=False),
    # Its kind of task's, so that a query can flag whoever is faster.
    Column("fastest_step_ms", Integer, nullable=False, server_default="250"),
    Column("created_at", UtcTime, nullable=False, default=now),
)

waves = Table(
    "waves",
    metadata,
    Column("name", Text, primary_key=True),
    # The version that was last served.
    Column("study_version", ForeignKey("study_versions.version"), nullable=False),
    Column("entry", Text, nullable=False, default="open"),  # open, paused or closed
    Column("target", Integer),
    Column("retired", JSON, nullable=False, default=list),
    Column("unblinded_at", UtcTime),
    Column("created_at", UtcTime, nullable=False, default=now),
    # People who have not consented are only ever counted.
    Column("arrivals", Integer, nullable=False, default=0),
    Column("declined", Integer, nullable=False, default=0),
    Column("turned_away", Integer, nullable=False, default=0),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime, nullable=False, default=now),
    Column("actor", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False, default=""),
    Column("detail", Text, nullable=False, default=""),
    Column("wave", Text, nullable=False, default=""),
    Column("outcome", Text, nullable=False, server_default="done"),  # or not done, or not known
    # For a change: how many had consented in its wave by then, tests aside.
    Column("enrolled", Integer),
)
