"""Monotone conjunctions: an example is positive when all the relevant variables are on."""

from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

from teaching.demonstration.limits import require_between
from teaching.errors import InputError

MAX_VARIABLES = 1_000

Variable = TypeVar("Variable", bound=Hashable)


class Example(NamedTuple):
    on: frozenset[int]  # The variables that are 1, counted from 0.
    positive: bool


def std_lesson(variables: int, relevant: Iterable[int]) -> list[Example]:
    """One positive example, with only the relevant variables on."""
    require_between("The number of variables", variables, 1, MAX_VARIABLES)
    on = frozenset(relevant)
    if strays := on.difference(range(variables)):
        raise InputError(f"There is no variable {min(strays)}: they run from 0 to {variables - 1}.")
    return [Example(on, True)]


def td_lesson(variables: int, relevant: Iterable[int]) -> list[Example]:
    """That positive example, and a negative one for each relevant variable."""
    (positive,) = std_lesson(variables, relevant)
    negatives = [Example(positive.on - {variable}, False) for variable in sorted(positive.on)]
    # With every variable relevant, the positive example rules out nothing.
    return negatives if len(negatives) == variables else [positive, *negatives]


class CooperativeLearner(Generic[Variable]):
    """Trusts the teacher to have shown each irrelevant variable off in a positive example."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.relevant = frozenset(variables)

    def observe(self, on: frozenset[Variable], positive: bool) -> None:
        if positive:
            self.relevant &= on

    def predict(self, on: frozenset[Variable]) -> bool:
        return self.relevant <= on


class LiteralLearner(Generic[Variable]):
    """Keeps every conjunction that fits the examples, and answers only where they all agree."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self._candidates = frozenset(variables)
        self._negatives: set[frozenset[Variable]] = set()

    def observe(self, on: frozenset[Variable], positive: bool) -> None:
        if positive:
            self._candidates &= on
        else:
            self._negatives.add(on)

    def predict(self, on: frozenset[Variable]) -> bool | None:
        if self._candidates <= on:
            return True
        # The strictest conjunction that accepts this example; if it is ruled out, all are.
        strictest = self._candidates & on
        return False if any(strictest <= negative for negative in self._negatives) else None
