"""Dashboard accounts, their one-time invitations, their sessions and attempts to sign in."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from app.storage.statements import insert_new
from app.storage.tables.access import accounts, invitations, sessions, sign_in_attempts
from app.storage.tables.base import now

FIRST = ""
"""The name on the invitation that makes the first account, whose owner chooses its real one."""
INVITATION_LIFE = timedelta(days=3)
SESSION_LIFE = timedelta(hours=12)
ATTEMPT_WINDOW = timedelta(minutes=15)


def password_hashes(connection: Connection) -> dict[str, str | None]:
    """Every account, with its password's hash once it has one."""
    query = select(accounts.c.name, accounts.c.password_hash).order_by(accounts.c.name)
    return dict(connection.execute(query).all())


def set_password(connection: Connection, name: str, password_hash: str | None) -> None:
    """Create the account if it is new. Its sessions and its invitation end."""
    insert_new(connection, accounts, {"name": name})
    theirs = accounts.update().where(accounts.c.name == name)
    connection.execute(theirs, {"password_hash": password_hash})
    connection.execute(sessions.delete().where(sessions.c.name == name))
    connection.execute(invitations.delete().where(invitations.c.name.in_([name, FIRST])))


def remove(connection: Connection, name: str) -> None:
    for table in (sessions, invitations, accounts):
        connection.execute(table.delete().where(table.c.name == name))


def invite(connection: Connection, name: str) -> str:
    """The nonce of this name's invitation. Instances that start together get the same one."""
    connection.execute(invitations.delete().where(invitations.c.expires_at <= now()))
    nonce, expiry = secrets.token_urlsafe(24), now() + INVITATION_LIFE
    insert_new(connection, invitations, {"name": name, "nonce": nonce, "expires_at": expiry})
    theirs = invitations.update().where(invitations.c.name == name).values(expires_at=expiry)
    return str(connection.execute(theirs.returning(invitations.c.nonce)).scalar_one())


def open_invitations(connection: Connection) -> dict[str, str]:
    """The name that each nonce invites."""
    query = select(invitations.c.nonce, invitations.c.name).where(invitations.c.expires_at > now())
    return dict(connection.execute(query).all())


def use_invitation(connection: Connection, nonce: str) -> bool:
    used = connection.execute(invitations.delete().where(invitations.c.nonce == nonce))
    return used.rowcount == 1


def start_session(connection: Connection, name: str) -> str:
    connection.execute(sessions.delete().where(sessions.c.expires_at <= now()))
    session = secrets.token_urlsafe(24)
    started = {"id": session, "name": name, "expires_at": now() + SESSION_LIFE}
    connection.execute(sessions.insert(), started)
    return session


def signed_in(connection: Connection, session: str) -> str | None:
    """Whose session this is, while it lasts."""
    query = select(sessions.c.name).where(sessions.c.id == session, sessions.c.expires_at > now())
    name: str | None = connection.scalar(query)
    return name


def end_session(connection: Connection, session: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.id == session))


def count_attempt(connection: Connection, name_hash: str) -> tuple[int, datetime]:
    """How many attempts this name has now had, and when the count starts again."""
    table = sign_in_attempts
    connection.execute(table.delete().where(table.c.expires_at <= now()))
    first = {"name_hash": name_hash, "attempts": 0, "expires_at": now() + ATTEMPT_WINDOW}
    insert_new(connection, table, first)
    one_more = table.update().where(table.c.name_hash == name_hash)
    one_more = one_more.values(attempts=table.c.attempts + 1)
    row = connection.execute(one_more.returning(table.c.attempts, table.c.expires_at)).one()
    return row.attempts, row.expires_at


def forget_attempts(connection: Connection, name_hash: str) -> None:
    connection.execute(sign_in_attempts.delete().where(sign_in_attempts.c.name_hash == name_hash))
