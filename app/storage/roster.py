"""Participants as the dashboard lists them: where each has got to, and whether they count."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    and_,
    case,
    func,
    or_,
    select,
)

from app.storage.flags import ANY_FLAG, FLAG_COLUMNS, FLAGS, TOTALS, WITH_TOTALS
from app.storage.logs import SHARED, TYPED
from app.storage.payees import FINISHED
from app.storage.people import INCLUDED, NOT_EXCLUDED, PRESENT, Stage
from app.storage.statements import SecondsBetween
from app.storage.tables.base import now
from app.storage.tables.people import identities, participants
from app.study.schema import Study

PROGRESS = {
    "active": "Active",
    "complete": "Complete",
    "stopped": "Dropped out",
    "quiz": "Gave up on the quiz",
    "error": "Experiment error",
    "withdrew": "Withdrew",
    "erased": "Erased",
}
INCLUSION = {"included": "Included", "excluded": "Excluded", "unfinished": "No result"}

INCLUSION_OF = case(
    (INCLUDED, "included"), (and_(PRESENT, ~NOT_EXCLUDED), "excluded"), else_="unfinished"
)
_ELAPSED = SecondsBetween(participants.c.consented_at, participants.c.completed_at)
SECONDS_TAKEN = case((_ELAPSED >= 0, _ELAPSED))
"""Unknown until they complete, and also if the clock was set back past their consent."""
SORTS: dict[str, ColumnElement[Any]] = {
    "participant": participants.c.pseudonym,
    "condition": participants.c.condition,
    "successes": TOTALS.c.successes,
    "time": SECONDS_TAKEN,
    "started": participants.c.consented_at,
    "seen": participants.c.last_seen_at,
}


@dataclass(frozen=True)
class Pool:
    """A wave's real participants, or its tests. The two are never counted together."""

    wave: str
    is_test: bool = False

    @property
    def members(self) -> ColumnElement[bool]:
        return and_(participants.c.wave == self.wave, participants.c.is_test == self.is_test)


@dataclass(frozen=True)
class Filters:
    progress: str | None = None
    inclusion: str | None = None
    flag: str | None = None
    condition: str | None = None


def progress_of(study: Study) -> ColumnElement[str]:
    """Someone has dropped out once they have been silent for long enough to lose their place."""
    recently = now() - timedelta(minutes=study.assignment.idle_minutes)
    return case(
        (participants.c.erased_at.is_not(None), "erased"),
        (participants.c.departure.is_not(None), participants.c.departure),
        (participants.c.stage == Stage.COMPLETE.value, "complete"),
        (participants.c.last_seen_at > recently, "active"),
        else_="stopped",
    )


def matching(study: Study, filters: Filters) -> list[ColumnElement[bool]]:
    pairs: list[tuple[ColumnElement[str], str | None]] = [
        (progress_of(study), filters.progress),
        (INCLUSION_OF, filters.inclusion),
        (participants.c.condition, filters.condition),
    ]
    tests = [column == wanted for column, wanted in pairs if wanted]
    if filters.flag:
        tests.append(FLAGS[filters.flag].raised if filters.flag in FLAGS else ANY_FLAG)
    return tests


def known_as(text: str, id_hash: str) -> ColumnElement[bool]:
    """By part of a pseudonym or recruiter ID, a completion code, or a whole ID that was purged."""
    by_id = select(identities.c.participant_id).where(
        or_(
            identities.c.external_id.icontains(text, autoescape=True),
            identities.c.id_hash == id_hash,
        )
    )
    return or_(
        participants.c.pseudonym.contains(text.lower(), autoescape=True),
        and_(
            participants.c.erased_at.is_(None),
            or_(participants.c.completion_code == text.upper(), participants.c.id.in_(by_id)),
        ),
    )


def ids_in_order(
    connection: Connection, tests: Sequence[ColumnElement[bool]], sort: str, descending: bool
) -> Sequence[int]:
    key = SORTS[sort]
    query = select(participants.c.id).where(*tests)
    order = (key.desc() if descending else key.asc()).nulls_last()
    # Summing up every round is most of the cost, and few lists need it.
    if key is TOTALS.c.successes or TOTALS in query.get_final_froms():
        query = query.select_from(WITH_TOTALS)
    return connection.scalars(query.order_by(order, participants.c.id)).all()


def records(connection: Connection, study: Study, ids: Sequence[int]) -> list[Row[Any]]:
    """These people, in this order, with their totals and flags."""
    # Naming them in the join too lets the database sum up only their rounds.
    theirs = and_(TOTALS.c.participant_id == participants.c.id, TOTALS.c.participant_id.in_(ids))
    query = select(
        *(column for column in participants.c if column.name not in ("token", "seed")),
        *TOTALS.c,
        *FLAG_COLUMNS,
        progress_of(study).label("progress"),
        INCLUSION_OF.label("inclusion"),
        SECONDS_TAKEN.label("seconds"),
        FINISHED.label("finished"),
    ).select_from(participants.outerjoin(TOTALS, theirs))
    found = connection.execute(query.where(participants.c.id.in_(ids)))
    by_id = {row.id: row for row in found}
    return [by_id[each] for each in ids]


def last_step(connection: Connection, person_id: int) -> tuple[int, int]:
    """The round and step last answered, or (1, 0) before the first."""
    for log in (*TYPED.values(), SHARED):
        person, round, step = log.table.primary_key
        latest = select(round, step).where(person == person_id).order_by(round.desc(), step.desc())
        if row := connection.execute(latest.limit(1)).first():
            return row[0], row[1]
    return 1, 0


def pools(connection: Connection) -> list[Pool]:
    used = select(participants.c.wave, participants.c.is_test).distinct()
    return [Pool(*row) for row in connection.execute(used)]


def count_active(connection: Connection, study: Study) -> int:
    active = select(func.count()).where(progress_of(study) == "active", ~participants.c.is_test)
    return connection.execute(active).scalar_one()
