"""Recruiting and the payment ledger. Amounts are cents, and no row holds a person's ID."""

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Column,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from app.storage.tables.base import UtcTime, metadata, now

# A wave's study on Prolific, as it was when last seen.
listings = Table(
    "listings",
    metadata,
    Column("wave", ForeignKey("waves.name"), primary_key=True),
    Column("study_id", Text, nullable=False, unique=True),
    Column("workspace", Text, nullable=False),
    Column("currency", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("places", Integer, nullable=False),
    Column("reward", Integer, nullable=False),
    # Of all the places, with fees. It counts against the spending cap from publication on.
    Column("cost", Integer, nullable=False),
    Column("seen_at", UtcTime, nullable=False),
)

# Payments that left together, in one call or on one sheet.
batches = Table(
    "batches",
    metadata,
    Column("reference", Text, primary_key=True),
    Column("wave", ForeignKey("waves.name"), nullable=False),
    Column("method", Text, nullable=False),  # api, sheet, or elsewhere: made by another copy
    Column("fees", Integer, nullable=False),
    Column("actor", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False, default=now),
    Column("downloads", Integer, nullable=False, default=0),
)

payments = Table(
    "payments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("participant_id", ForeignKey("participants.id"), nullable=False),
    Column("kind", Text, nullable=False),  # bonus, part, or rest: of the reward
    Column("amount", Integer, nullable=False),
    Column("currency", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("note", Text, nullable=False, default=""),
    Column("batch", ForeignKey("batches.reference"), index=True),
    # Bonuses on Prolific that a researcher has said are not this payment.
    Column("unrelated", JSON, nullable=False, default=list),
    Column("changed_at", UtcTime, nullable=False, default=now),
    # Whose word closed it, if no evidence did. Only a word can be taken back.
    Column("decided_by", Text),
    UniqueConstraint("participant_id", "kind"),
    CheckConstraint("amount >= 0", name="not_negative"),
)

credits = Table(
    "credits",
    metadata,
    Column("participant_id", ForeignKey("participants.id"), primary_key=True),
    Column("granted_at", UtcTime),
    Column("problem", Text),
)
