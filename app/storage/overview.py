"""The overview's counts. The database does the summing, and no query scans the trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from sqlalchemy import Connection, Row, case, func, select

from app.storage import assignment, roster, studies
from app.storage.blinding import blind_waves
from app.storage.flags import ANY_FLAG, FLAG_COLUMNS, WITH_TOTALS
from app.storage.people import INCLUDED, PRESENT
from app.storage.roster import INCLUSION_OF, SECONDS_TAKEN, Pool, progress_of
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, quiz_answers
from app.storage.tables.study import waves
from app.study.schema import Study

ACTIVE_SHOWN = 8
CAUSES_SHOWN = 5
TROUBLED_SHOWN = 3

Record = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Active:
    person: Record
    round: int
    step: int
    """The step that awaits their answer, if they are in the task."""


@dataclass(frozen=True)
class Counts:
    wave: Record
    blind: bool
    full: bool
    groups: Sequence[Record]
    """Sums over the people who share a version, cell, order, stage, progress and inclusion."""
    rounds: Sequence[Record]
    """Sums over included people's rounds, by version and condition. None while blind."""
    errors: Sequence[Record]
    median_seconds: float | None
    active: list[Active]
    wrong_answers: Sequence[Record]
    """How many gave each wrong answer at their first attempt."""
    troubled: Sequence[Record]


def count(connection: Connection, study: Study, pool: Pool) -> Counts:
    blind = not pool.is_test and pool.wave in blind_waves(connection)
    served = pool.wave == study.wave and not pool.is_test
    troubled = select(participants.c.pseudonym, participants.c.reconnects).where(
        pool.members, participants.c.reconnects > 0
    )
    troubled = troubled.order_by(participants.c.reconnects.desc(), participants.c.id)
    groups = _groups(connection, study, pool)
    started = sum(group.people for group in groups)
    return Counts(
        wave=connection.execute(select(waves).where(waves.c.name == pool.wave)).one(),
        blind=blind,
        full=served and _is_full(connection, study, started),
        groups=groups,
        rounds=[] if blind else _rounds(connection, pool),
        errors=[] if blind else _errors(connection, pool),
        median_seconds=_median_seconds(connection, pool),
        active=_active(connection, study, pool),
        wrong_answers=_wrong_answers(connection, pool),
        troubled=connection.execute(troubled.limit(TROUBLED_SHOWN)).all(),
    )


def versions_in_use(connection: Connection, study: Study) -> Sequence[Record]:
    keys = participants.c.wave, participants.c.study_version
    query = select(
        *keys,
        func.count().label("people"),
        func.sum(case((progress_of(study) == "active", 1), else_=0)).label("active"),
        func.min(participants.c.consented_at).label("first_used"),
    )
    real = query.where(~participants.c.is_test)
    return connection.execute(real.group_by(*keys).order_by("first_used")).all()


def _groups(connection: Connection, study: Study, pool: Pool) -> Sequence[Record]:
    keys = [
        *participants.c["study_version", "condition", "block_order", "stage"],
        progress_of(study).label("progress"),
        INCLUSION_OF.label("inclusion"),
    ]
    tests = {
        "flagged": ANY_FLAG,
        "quizzed": participants.c.quiz_attempts > 0,
        "reconnected": participants.c.reconnects > 0,
    }
    summed = [
        participants.c.reconnects,
        *FLAG_COLUMNS,
        *(case((test, 1), else_=0).label(name) for name, test in tests.items()),
    ]
    each = select(*keys, *summed).select_from(WITH_TOTALS).where(pool.members).subquery()
    groups = list(each.c)[: len(keys)]
    sums = (
        func.coalesce(func.sum(column), 0).cast(participants.c.id.type).label(column.name)
        for column in list(each.c)[len(keys) :]
    )
    query = select(*groups, func.count().label("people"), *sums).group_by(*groups)
    return connection.execute(query).all()


def _rounds(connection: Connection, pool: Pool) -> Sequence[Record]:
    condition = func.coalesce(dogs.c.condition, participants.c.condition)
    query = select(
        participants.c.study_version,
        condition.label("condition"),
        func.count().label("rounds"),
        func.sum(case((dogs.c.success, 1), else_=0)).label("successes"),
        func.sum(dogs.c.steps).label("steps"),
        func.sum(case((dogs.c.success, dogs.c.steps), else_=0)).label("steps_to_succeed"),
        func.count(dogs.c.score).label("scored"),
        func.coalesce(func.sum(dogs.c.score), 0.0).label("score"),
    ).join_from(dogs, participants)
    counted = query.where(pool.members, INCLUDED, ~dogs.c.practice)
    return connection.execute(counted.group_by(participants.c.study_version, condition)).all()


def _errors(connection: Connection, pool: Pool) -> Sequence[Record]:
    cause, latest = participants.c.error_detail, func.max(participants.c.last_seen_at)
    query = select(cause.label("cause"), func.count().label("people"), latest.label("latest"))
    failed = participants.c.departure == "error", participants.c.erased_at.is_(None)
    newest = query.where(pool.members, *failed).group_by(cause).order_by(latest.desc())
    return connection.execute(newest.limit(CAUSES_SHOWN)).all()


def _is_full(connection: Connection, study: Study, started: int) -> bool:
    wave = studies.load_wave(connection, study.wave)
    may_be_full = started >= (wave.target or 0) or bool(wave.retired)
    return may_be_full and not assignment.has_room(connection, study, wave)


def _median_seconds(connection: Connection, pool: Pool) -> float | None:
    timed = select(SECONDS_TAKEN).where(pool.members, PRESENT, SECONDS_TAKEN.is_not(None))
    seconds = connection.scalars(timed).all()
    return median(seconds) if seconds else None


def _active(connection: Connection, study: Study, pool: Pool) -> list[Active]:
    finished = select(func.count()).where(dogs.c.participant_id == participants.c.id)
    latest = (
        select(
            *participants.c["id", "pseudonym", "condition", "stage", "last_seen_at"],
            *participants.c["study_version", "block_order"],
            finished.scalar_subquery().label("rounds"),
        )
        .where(pool.members, progress_of(study) == "active")
        .order_by(participants.c.last_seen_at.desc())
        .limit(ACTIVE_SHOWN)
    )
    active = []
    # In order of arrival, so that rows do not change places under the pointer at every step.
    for person in sorted(connection.execute(latest), key=lambda row: row.id):
        round, step = roster.last_step(connection, person.id)
        active.append(Active(person, person.rounds + 1, step + 1 if round > person.rounds else 1))
    return active


def _wrong_answers(connection: Connection, pool: Pool) -> Sequence[Record]:
    keys = quiz_answers.c.question, quiz_answers.c.answer
    query = (
        select(*keys, func.count().label("people"))
        .join_from(quiz_answers, participants)
        .where(quiz_answers.c.attempt == 1, ~quiz_answers.c.correct, pool.members)
        .group_by(*keys)
        .order_by(func.count().desc(), *keys)
    )
    return connection.execute(query).all()
