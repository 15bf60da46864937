"""What people have earned by their rounds. The last page and the ledger both ask here."""

from collections.abc import Mapping
from functools import cache

from sqlalchemy import ColumnElement, Connection, and_, func, select

from app.storage.tables.people import participants
from app.storage.tables.responses import dogs
from app.study.recruiting import Played
from app.study.schema import Study


def bonuses(
    connection: Connection, versions: Mapping[str, Study], *whose: ColumnElement[bool]
) -> dict[int, tuple[int, str]]:
    """Each person's cents and currency, under their own study version, if that has a bonus."""
    rules = {version: study.bonus for version, study in versions.items() if study.bonus}
    paid_rounds = and_(dogs.c.participant_id == participants.c.id, ~dogs.c.practice)
    condition = func.coalesce(dogs.c.condition, participants.c.condition)
    summary = (condition, dogs.c.success, dogs.c.steps, dogs.c.score)
    query = (
        select(participants.c.id, participants.c.study_version, *summary)
        .outerjoin_from(participants, dogs, paid_rounds)
        .where(participants.c.study_version.in_(rules), *whose)
        .order_by(participants.c.id, dogs.c.dog)
    )
    limit = cache(lambda version, name: versions[version].condition(name).max_steps)
    played: dict[tuple[int, str], list[Played]] = {}
    for person, version, name, success, steps, score in connection.execute(query):
        theirs = played.setdefault((person, version), [])
        if steps is not None:
            theirs.append(Played(success, limit(version, name) - steps, score))
    return {
        person: (rules[version].earned(rounds), versions[version].pay.currency)
        for (person, version), rounds in played.items()
    }


def bonus_of(connection: Connection, study: Study, person_id: int) -> int | None:
    earned = bonuses(connection, {study.version: study}, participants.c.id == person_id)
    return earned[person_id][0] if earned else None
