"""What participants did. Rows are added and, short of erasure, never changed."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Table, Text

from app.storage.tables.base import UtcTime, metadata, now

trials = Table(
    "trials",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("dog", Integer, primary_key=True, autoincrement=False),
    Column("step", Integer, primary_key=True, autoincrement=False),
    Column("tile", Integer, nullable=False),
    Column("action", Text, nullable=False),
    Column("next_tile", Integer, nullable=False),
    Column("went_home", Boolean, nullable=False),
    Column("squirrel", Boolean, nullable=False),
    Column("slipped", Boolean, nullable=False),
    Column("feedback", Double, nullable=False),
    Column("do_nothing", Boolean, nullable=False),
    Column("response_ms", Integer, nullable=False),
    # The values at `tile` after the update: a JSON array, in the garden's order of actions.
    Column("q_values", Text, nullable=False),
    Column("recorded_at", UtcTime, nullable=False),
    sqlite_with_rowid=False,
)

# Committed with a dog's last trial, so that no overview has to read the trials.
dogs = Table(
    "dogs",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("dog", Integer, primary_key=True, autoincrement=False),
    Column("success", Boolean, nullable=False),
    Column("steps", Integer, nullable=False),
    Column("do_nothing_steps", Integer, nullable=False),
    Column("distinct_feedbacks", Integer, nullable=False),
    Column("median_response_ms", Integer, nullable=False),
    Column("finished_at", UtcTime, nullable=False),
    sqlite_with_rowid=False,
)

quiz_answers = Table(
    "quiz_answers",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("attempt", Integer, primary_key=True, autoincrement=False),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("correct", Boolean, nullable=False),
    Column("answered_at", UtcTime, nullable=False, default=now),
    sqlite_with_rowid=False,
)

# An optional question that was left blank has no row.
survey_answers = Table(
    "survey_answers",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
)
