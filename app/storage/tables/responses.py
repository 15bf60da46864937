"""What participants did. Rows are added and, short of erasure, never changed."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Table, Text, false

from app.storage.tables.base import UtcTime, metadata, now

# The feedback task's log, with a typed column for each cell.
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
    Column("day", Integer),  # when training is in days
    sqlite_with_rowid=False,
)

# The log of every other kind of task.
task_trials = Table(
    "task_trials",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("round", Integer, primary_key=True, autoincrement=False),
    Column("step", Integer, primary_key=True, autoincrement=False),
    Column("cells", Text, nullable=False),  # a JSON object
    Column("response_ms", Integer, nullable=False),
    Column("recorded_at", UtcTime, nullable=False),
    sqlite_with_rowid=False,
)

# A round of any kind. Committed with its last trial, so that no overview has to read the trials.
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
    Column("score", Double),
    Column("cells", Text),  # the kind's own round columns, as a JSON object
    Column("condition", Text),  # where it is not the person's cell, as in a within-people design
    Column("practice", Boolean, nullable=False, server_default=false()),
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
    Column("shown", Text),  # the order of shuffled options
    sqlite_with_rowid=False,
)

# Before the task and after it. An optional question that was left blank has no row.
survey_answers = Table(
    "survey_answers",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("shown", Text),
    Column("correct", Boolean),  # for an attention check
)

ratings = Table(
    "ratings",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("round", Integer, primary_key=True, autoincrement=False),
    Column("step", Integer, primary_key=True, autoincrement=False),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("shown", Text),
    Column("correct", Boolean),
    Column("answered_at", UtcTime, nullable=False),
)

kept_parameters = Table(
    "kept_parameters",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("detail", Text, nullable=False),
)
