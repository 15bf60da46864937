"""Names, passwords and one-time links."""

import math
import re
import threading
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection
from werkzeug.security import check_password_hash, generate_password_hash

from app.admin.threads import aside
from app.lab import Lab
from app.participant.admission import same_secret
from app.storage import accounts, audit
from app.storage.tables.base import now
from teaching.errors import InputError

Result = TypeVar("Result")

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1000
MAX_ATTEMPTS = 10
USED_LINK = (
    "This link has been used or has expired. `pawlab account reset NAME` prints a new one, "
    "and so does starting the server while it has no account."
)

# Each hash takes a core and 32 MB, so a flood of sign-ins gets one of each.
_hashing = threading.Lock()


class TooManyAttemptsError(InputError):
    pass


class UsedLinkError(InputError):
    pass


def read_name(typed: str) -> str:
    name = typed.strip().casefold()
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
        raise InputError(
            "A name is up to 64 letters, digits and . _ @ + -, with no spaces. "
            "An email address will do."
        )
    return name


def invitation_link(lab: Lab, base_url: str, nonce: str) -> str:
    return f"{base_url}/admin/set-up/{lab.sign('invitation', nonce)}"


def first_link(lab: Lab, base_url: str) -> str | None:
    """The link that makes the first account, for as long as there is none."""

    def invite(connection: Connection) -> str | None:
        taken = accounts.password_hashes(connection)
        return None if taken else accounts.invite(connection, accounts.FIRST)

    nonce = lab.database.write(invite)
    return nonce and invitation_link(lab, base_url, nonce)


def find_invitation(lab: Lab, key: str) -> tuple[str, str] | None:
    """The nonce and the name behind a link."""
    with lab.database.read() as connection:
        invited = accounts.open_invitations(connection).items()
    return next((one for one in invited if same_secret(key, lab.sign("invitation", one[0]))), None)


def accept_invitation(lab: Lab, nonce: str, name: str, password: str) -> str:
    """Set the password, and return a new session."""
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InputError(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters. "
            "A few unrelated words make a good one."
        )
    password_hash = _one_at_a_time(lambda: generate_password_hash(password))

    def accept(connection: Connection) -> str:
        if not accounts.use_invitation(connection, nonce):
            raise UsedLinkError(USED_LINK)
        accounts.set_password(connection, name, password_hash)
        audit.record(connection, name, "access", "set password")
        return _start_session(connection, lab, name)

    return lab.database.write(accept)


def sign_in(lab: Lab, typed_name: str, password: str) -> str:
    """Return a new session. An unknown name takes as long, and is told the same."""
    name = typed_name.strip().casefold()
    # Counted before the check, or guesses sent together would all get through.
    attempts, until = lab.database.write(
        lambda connection: accounts.count_attempt(connection, lab.sign("account", name))
    )
    if attempts > MAX_ATTEMPTS:
        minutes = math.ceil((until - now()).total_seconds() / 60)
        raise TooManyAttemptsError(
            f"Too many attempts. Try again in {minutes} min, or run `pawlab account reset NAME`."
        )
    with lab.database.read() as connection:
        known = accounts.password_hashes(connection).get(name)
    right = _one_at_a_time(lambda: _matches(known, password))

    def conclude(connection: Connection) -> str | None:
        # The account may have been reset while the hash was being checked.
        if right and accounts.password_hashes(connection).get(name) == known:
            return _start_session(connection, lab, name)
        if known:
            audit.record(connection, name, "access", "wrong password", outcome="not done")
        return None

    if session := lab.database.write(conclude):
        return session
    raise InputError("That name and password do not match.")


def _start_session(connection: Connection, lab: Lab, name: str) -> str:
    accounts.forget_attempts(connection, lab.sign("account", name))
    audit.record(connection, name, "access", "sign in")
    return accounts.start_session(connection, name)


def _matches(password_hash: str | None, password: str) -> bool:
    if password_hash is None:
        generate_password_hash(password)
        return False
    return check_password_hash(password_hash, password)


def _one_at_a_time(work: Callable[[], Result]) -> Result:
    with _hashing:
        return aside(work)
