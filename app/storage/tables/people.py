"""Participants, and apart from them the IDs that recruiters know them by."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from app.storage.tables.base import UtcTime, metadata, now

participants = Table(
    "participants",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("pseudonym", Text, nullable=False, unique=True),
    Column("token", Text, nullable=False, unique=True),
    Column("seed", Integer, nullable=False),
    Column("completion_code", Text, nullable=False),
    Column("study_version", ForeignKey("study_versions.version"), nullable=False),
    Column("wave", ForeignKey("waves.name"), nullable=False),
    Column("condition", Text, nullable=False),
    Column("assignment_order", Integer, nullable=False),
    Column("is_test", Boolean, nullable=False),
    Column("device", Text, nullable=False),  # desktop, tablet or phone
    Column("consent_version", Text, nullable=False),
    # Progress
    Column("stage", Text, nullable=False),
    Column("departure", Text),
    Column("consented_at", UtcTime, nullable=False),
    Column("last_seen_at", UtcTime, nullable=False),
    Column("task_finished_at", UtcTime),
    Column("completed_at", UtcTime),
    Column("erased_at", UtcTime),
    Column("quiz_attempts", Integer, nullable=False, default=0),
    Column("pauses", Text),  # the pages that are due before anything else, as JSON
    # Inclusion: the paper's rule, and the researcher's decision, which overrides it
    Column("idle", Boolean, nullable=False, default=False),
    Column("attention_misses", Integer, nullable=False, server_default="0"),
    Column("inattentive", Boolean, nullable=False, server_default=false()),
    Column("decision", Text),  # include or exclude
    Column("decision_reason", Text),
    Column("note", Text),
    # Signs of trouble, as counts only
    Column("reconnects", Integer, nullable=False, default=0),
    Column("absences", Integer, nullable=False, default=0),
    Column("absent_ms", BigInteger, nullable=False, default=0),
    Column("pastes", Integer, nullable=False, default=0),
    Column("scripted_events", Integer, nullable=False, default=0),
    Column("webdriver", Boolean, nullable=False, default=False),
    Column("block_order", Text),  # of the within-people levels, if the design has any
    Column("error_detail", Text),  # what went wrong in the researcher's code
    Column("teacher", Text),  # the simulated teacher that played a bot
    UniqueConstraint("wave", "is_test", "assignment_order"),
)

identities = Table(
    "identities",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("recruiter", Text, nullable=False),
    # Erasing or purging leaves only this keyed hash, which still keeps a repeater out.
    Column("id_hash", Text, nullable=False, unique=True),
    Column("external_id", Text, index=True),
    Column("session_id", Text),
    Column("details", JSON, nullable=False, default=dict),
)

blocked_ids = Table(
    "blocked_ids",
    metadata,
    Column("id_hash", Text, primary_key=True),
    Column("added_at", UtcTime, nullable=False, default=now),
)
