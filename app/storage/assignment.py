"""Places and conditions. Consenting takes both, in one transaction."""

import random
import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import Connection, and_, bindparam, func, or_, select

from app.storage.people import BEFORE_THE_TASK, NOT_EXCLUDED, PRESENT, Stage
from app.storage.studies import Wave
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.study.schema import Study
from teaching.chance import SEEDS, draw
from teaching.feedback.settings import Condition

# No vowels and no look-alikes: a code spells no word, reads as no number, and can be dictated.
CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
READING_MINUTES = 3
"""How long a place outlasts the last sign of life before the task. Pages give one a minute."""

_IN_POOL = and_(
    participants.c.wave == bindparam("wave"), participants.c.is_test == bindparam("is_test")
)
_LATEST_ORDER = select(func.max(participants.c.assignment_order)).where(_IN_POOL)
_HAS_NOT_LAPSED = or_(
    participants.c.stage.not_in([stage.value for stage in BEFORE_THE_TASK]),
    participants.c.task_finished_at.is_not(None),
    participants.c.departure.is_not(None),
    participants.c.last_seen_at > bindparam("just_now"),
)
_ASSIGNED = (
    select(participants.c.condition, func.count())
    .where(_IN_POOL, _HAS_NOT_LAPSED)
    .group_by(participants.c.condition)
)
_USABLE = _ASSIGNED.where(
    PRESENT,
    NOT_EXCLUDED,
    or_(
        participants.c.task_finished_at.is_not(None),
        participants.c.last_seen_at > bindparam("recently"),
    ),
)
_ENROL = participants.insert().returning(participants.c.id)


def places_taken(connection: Connection, study: Study, *, is_test: bool = False) -> dict[str, int]:
    """How many count towards the target and the balance, in each condition of the study's wave."""
    query = _ASSIGNED if study.assignment.method == "blocks" else _USABLE
    recently = now() - timedelta(minutes=study.assignment.idle_minutes)
    pool = {"wave": study.wave, "is_test": is_test, "recently": recently}
    pool["just_now"] = now() - timedelta(minutes=READING_MINUTES)
    return dict(connection.execute(query, pool).all())


def has_room(connection: Connection, study: Study, wave: Wave) -> bool:
    if not open_conditions(study, wave):
        return False
    return wave.target is None or sum(places_taken(connection, study).values()) < wave.target


def open_conditions(study: Study, wave: Wave) -> list[Condition]:
    return [condition for condition in study.conditions if condition.name not in wave.retired]


def least_filled(conditions: Sequence[Condition], taken: Mapping[str, int]) -> str:
    """The condition that is furthest behind its weight, with ties broken at random."""

    def fill(condition: Condition) -> tuple[float, float]:
        return taken.get(condition.name, 0) / condition.weight, random.random()

    return min(conditions, key=fill).name


def from_blocks(conditions: Sequence[Condition], seed: int, pool: str, order: int) -> str:
    """The condition of arrival number `order` (from 1) in seeded permuted blocks."""
    slots = [condition.name for condition in conditions for _ in range(condition.weight)]
    block, position = divmod(order - 1, len(slots))
    shuffled = sorted(range(len(slots)), key=lambda slot: draw(seed, block, slot, pool))
    return slots[shuffled[position]]


def enrol(
    connection: Connection,
    study: Study,
    wave: Wave,
    *,
    token: str,
    device: str,
    is_test: bool,
    condition: str | None = None,
) -> int:
    """Add a participant and return their ID. The caller holds the wave's lock."""
    order = (connection.scalar(_LATEST_ORDER, {"wave": wave.name, "is_test": is_test}) or 0) + 1
    moment = now()
    person = {
        "pseudonym": "p-" + _letters(10).lower(),
        "token": token,
        "seed": secrets.randbelow(SEEDS),
        "completion_code": _letters(8),
        "study_version": study.version,
        "wave": wave.name,
        "condition": condition or _assign(connection, study, wave, order, is_test),
        "assignment_order": order,
        "is_test": is_test,
        "device": device,
        "consent_version": study.consent_version,
        "stage": Stage.INSTRUCTIONS.value,
        "consented_at": moment,
        "last_seen_at": moment,
    }
    person_id: int = connection.execute(_ENROL, person).scalar_one()
    return person_id


def _assign(connection: Connection, study: Study, wave: Wave, order: int, is_test: bool) -> str:
    conditions = open_conditions(study, wave) or study.conditions
    if study.assignment.method == "blocks":
        pool = f"{wave.name}/{'test' if is_test else 'real'}"
        return from_blocks(conditions, study.assignment.seed or 0, pool, order)
    return least_filled(conditions, places_taken(connection, study, is_test=is_test))


def _letters(length: int) -> str:
    return "".join(secrets.SystemRandom().choices(CODE_LETTERS, k=length))
