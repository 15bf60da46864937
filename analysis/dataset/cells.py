"""The cells of a round's row: the one source for the export, the simulation and `verify`."""

from functools import cache
from typing import Any

from analysis.dataset.wording import wording_of
from teaching.tasks.design import Design, Round
from teaching.tasks.kinds import Kind
from teaching.tasks.play import Outcome


def schedule_cells(design: Design, round: Round) -> dict[str, Any]:
    """Where a round stands in the design."""
    placed = {"condition": round.condition, "block": round.block, "practice": round.practice}
    return design.levels[round.condition] | placed


def outcome_cells(kind: Kind, outcome: Outcome) -> dict[str, Any]:
    return dict(zip(_outcome_names(kind), outcome, strict=False), **outcome.cells)


@cache
def _outcome_names(kind: Kind) -> tuple[str, ...]:
    return (kind.keys.round, *map(wording_of(kind).name, Outcome._fields[1:-1]))
