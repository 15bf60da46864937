"""Who may use the dashboard. It is all in the database, so every instance agrees on it."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from app.storage.tables.base import UtcTime, metadata, now

accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    # Empty until its owner has followed their invitation.
    Column("password_hash", Text),
    Column("created_at", UtcTime, nullable=False, default=now),
)

# A link carries the nonce's signature, so a copy of the database does not reveal it.
invitations = Table(
    "invitations",
    metadata,
    Column("name", Text, primary_key=True),
    Column("nonce", Text, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", ForeignKey("accounts.name"), nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

# People type passwords into the name box, so only a keyed hash of the name is kept.
sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("name_hash", Text, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)
