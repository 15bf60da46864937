"""The private key: who each pseudonym is. It never goes into an export."""

import csv
import io
from typing import NamedTuple

from sqlalchemy import select

from analysis.dataset.text import without_formulas
from analysis.wording import counted
from app.storage import audit
from app.storage.database import Database
from app.storage.tables.people import identities, participants

HEADER = ("participant", "recruiter_id")


class Key(NamedTuple):
    content: bytes
    people: int


def make_key(database: Database, actor: str, *, include_tests: bool = False) -> Key:
    """A CSV of everyone whose ID is held. It is in the audit log before anyone sees it."""
    query = select(participants.c.pseudonym, identities.c.external_id).join(identities)
    query = query.where(identities.c.external_id.is_not(None)).order_by(participants.c.pseudonym)
    with database.read() as connection:
        rows = connection.execute(query if include_tests else query.where(~participants.c.is_test))
        # An ID must stay as the recruiter spells it, or nothing would join to it.
        table = [(name, without_formulas(known_as)) for name, known_as in rows]
    held = counted(len(table), "recruiter ID")
    database.write(lambda connection: audit.record(connection, actor, "access", "key", detail=held))
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *table])
    return Key(text.getvalue().encode(), len(table))
