"""Places, cells and orders. Consenting takes them all, in one transaction."""

import random
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import Connection, and_, bindparam, func, or_, select

from app.storage.people import (
    BEFORE_THE_TASK,
    NOT_EXCLUDED,
    PARTICIPANTS,
    PRESENT,
    Participant,
    Stage,
)
from app.storage.studies import Wave
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.study import pauses
from app.study.schema import Study
from teaching.chance import SEEDS, shuffled
from teaching.tasks.design import Cell

# No vowels and no look-alikes: a code spells no word, reads as no number, and can be dictated.
CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
READING_MINUTES = 3
"""How long a place outlasts the last sign of life before the task. Pages give one a minute."""

Taken = dict[tuple[str, str | None], int]
"""Places, by cell and order."""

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
    select(participants.c.condition, participants.c.block_order, func.count())
    .where(_IN_POOL, _HAS_NOT_LAPSED)
    .group_by(participants.c.condition, participants.c.block_order)
)
_EVER_IN_CELL = select(func.count()).where(_IN_POOL, participants.c.condition == bindparam("cell"))
_USABLE = _ASSIGNED.where(
    PRESENT,
    NOT_EXCLUDED,
    or_(
        participants.c.task_finished_at.is_not(None),
        participants.c.last_seen_at > bindparam("recently"),
    ),
)
_ENROL = participants.insert().returning(*PARTICIPANTS.selected_columns)


def places_taken(connection: Connection, study: Study, *, is_test: bool = False) -> dict[str, int]:
    """How many count towards the target and the balance, in each cell of the study's wave."""
    return _by_cell(orders_taken(connection, study, is_test=is_test))


def orders_taken(connection: Connection, study: Study, *, is_test: bool = False) -> Taken:
    query = _ASSIGNED if study.assignment.method == "blocks" else _USABLE
    recently = now() - timedelta(minutes=study.assignment.idle_minutes)
    pool = {"wave": study.wave, "is_test": is_test, "recently": recently}
    pool["just_now"] = now() - timedelta(minutes=READING_MINUTES)
    return {(cell, order): count for cell, order, count in connection.execute(query, pool)}


def has_room(connection: Connection, study: Study, wave: Wave) -> bool:
    if not open_conditions(study, wave):
        return False
    # Places need counting only once as many people have come as there are places.
    if wave.target is None or _enrolled(connection, wave, is_test=False) < wave.target:
        return True
    return sum(places_taken(connection, study).values()) < wave.target


def _enrolled(connection: Connection, wave: Wave, *, is_test: bool) -> int:
    return connection.scalar(_LATEST_ORDER, {"wave": wave.name, "is_test": is_test}) or 0


def open_conditions(study: Study, wave: Wave) -> list[Cell]:
    return [cell for cell in study.cells if cell.name not in wave.retired]


def least_filled(cells: Sequence[Cell], taken: Mapping[str, int]) -> str:
    """The cell that is furthest behind its weight, with ties broken at random."""
    return min(
        cells, key=lambda cell: (taken.get(cell.name, 0) / cell.weight, random.random())
    ).name


def from_blocks(cells: Sequence[Cell], seed: int, pool: str, order: int) -> str:
    """The cell of arrival number `order` (from 1) in seeded permuted blocks."""
    slots = [cell.name for cell in cells for _ in range(cell.weight)]
    block, position = divmod(order - 1, len(slots))
    return shuffled(slots, seed, block, pool)[position]


def enrol(
    connection: Connection,
    study: Study,
    wave: Wave,
    *,
    token: str,
    device: str,
    is_test: bool,
    condition: str | None = None,
) -> Participant:
    """Add a participant. The caller holds the wave's lock."""
    order = _enrolled(connection, wave, is_test=is_test) + 1
    cell, block_order = _assign(connection, study, wave, order, is_test, condition)
    moment = now()
    person = {
        "pseudonym": "p-" + _letters(10).lower(),
        "token": token,
        "seed": secrets.randbelow(SEEDS),
        "completion_code": _letters(8),
        "study_version": study.version,
        "wave": wave.name,
        "condition": cell,
        "block_order": block_order,
        "assignment_order": order,
        "is_test": is_test,
        "device": device,
        "consent_version": study.consent_version,
        "stage": Stage.INSTRUCTIONS.value,
        "pauses": pauses.dump(pauses.before_the_task(study, study.schedule(cell, block_order)[0])),
        "consented_at": moment,
        "last_seen_at": moment,
    }
    return Participant(*connection.execute(_ENROL, person).one())


def _assign(
    connection: Connection, study: Study, wave: Wave, arrival: int, is_test: bool, cell: str | None
) -> tuple[str, str | None]:
    """A cell, unless it is given, and then an order within that cell by the same method."""
    cells = open_conditions(study, wave) or study.cells
    orders = [Cell(name, 1, {}) for name in study.orders if name]
    if study.assignment.method == "blocks":
        seed, pool = study.assignment.seed or 0, f"{wave.name}/{'test' if is_test else 'real'}"
        cell = cell or from_blocks(cells, seed, pool, arrival)
        if not orders:
            return cell, None
        theirs = {"wave": wave.name, "is_test": is_test, "cell": cell}
        before = connection.execute(_EVER_IN_CELL, theirs).scalar_one()
        return cell, from_blocks(orders, seed, f"{pool}/{cell}", before + 1)
    taken = orders_taken(connection, study, is_test=is_test) if orders or not cell else {}
    cell = cell or least_filled(cells, _by_cell(taken))
    in_cell = {order.name: taken.get((cell, order.name), 0) for order in orders}
    return cell, least_filled(orders, in_cell) if orders else None


def _by_cell(taken: Taken) -> dict[str, int]:
    places = Counter[str]()
    for (cell, _), count in taken.items():
        places[cell] += count
    return dict(places)


def _letters(length: int) -> str:
    return "".join(secrets.SystemRandom().choices(CODE_LETTERS, k=length))
