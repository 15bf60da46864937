"""Reading what a researcher asks for."""

from collections.abc import Collection, Mapping
from typing import TypeVar

from flask import abort, request
from sqlalchemy import Connection

from app.admin.threads import read_aside
from app.lab import Lab, current_lab
from app.storage import people, roster
from app.storage.people import Participant
from app.storage.redaction import Redactor
from app.storage.roster import Pool
from teaching.errors import InputError

Choice = TypeVar("Choice", bound=str)

MAX_REASON_LENGTH = 500
MAX_NOTE_LENGTH = 5000


def choice(field: str, choices: Collection[Choice]) -> Choice:
    for each in choices:
        if request.form.get(field) == each:
            return each
    raise InputError(f"`{field}` must be one of: {', '.join(choices)}.")


def text(field: str, longest: int | None = None) -> str:
    # PostgreSQL cannot store a NUL, and browsers send each line break as two characters.
    typed = request.form.get(field, "").replace("\0", "").replace("\r\n", "\n").strip()
    if longest and len(typed) > longest:
        raise InputError(f"The {field} has {len(typed):,} characters. The limit is {longest:,}.")
    return typed


def reason() -> str:
    """A reason goes into the audit log, which never holds a recruiter ID."""
    if not (typed := text("reason", MAX_REASON_LENGTH)):
        raise InputError("Give a reason. It goes into the audit log and the export.")
    return read_aside(current_lab().database, Redactor)(typed) or ""


def served_wave() -> str:
    """The wave that a form names. A page can stay open while the server moves on to the next."""
    served = current_lab().study.wave
    if request.form.get("wave") != served:
        raise InputError(f"Nothing was changed: that page was not for wave {served}, now served.")
    return served


def person_named(connection: Connection, pseudonym: str) -> Participant:
    return people.find(connection, "pseudonym", pseudonym) or abort(
        404, "No participant has this pseudonym."
    )


def choose_pool(lab: Lab, query: Mapping[str, str]) -> tuple[Pool, list[Pool]]:
    """The pool that an address names, by default the served wave's, and all that it could."""
    served = Pool(lab.study.wave)
    others = sorted(read_aside(lab.database, roster.pools), key=lambda p: (p.wave, p.is_test))
    pools = list(dict.fromkeys([served, *others]))
    pool = Pool(query.get("wave") or served.wave, query.get("tests") == "1")
    if pool.wave not in {each.wave for each in pools}:
        abort(404, "Nobody has taken part in a wave of that name.")
    return pool, pools


def pool_query(pool: Pool) -> dict[str, str]:
    """The shortest address that names a pool."""
    wave = {} if pool.wave == current_lab().study.wave else {"wave": pool.wave}
    return wave | ({"tests": "1"} if pool.is_test else {})


def base_url() -> str:
    return current_lab().config.public_url or request.host_url.rstrip("/")
