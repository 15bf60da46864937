"""What a Taxi lesson must show for a precondition to count as taught.

Some predicates imply others, so a precondition is taught once every conjunction that fits the
lesson agrees on every reachable situation. The predicates true in all of an action's successes
are its *constants*. Each other predicate needs a success without it. A literal learner (TD) also
needs a failure for each smallest set of constants that can be false together.
"""

from typing import Literal, NamedTuple

from teaching.demonstration.mdp import Curriculum
from teaching.demonstration.taxi.domain import ACTION_SETS, Taxi, TaxiAction, TaxiState, predicates
from teaching.errors import InputError

Teacher = Literal["td", "std"]
TEACHERS: tuple[Teacher, ...] = ("td", "std")


class Evidence(NamedTuple):
    """An action seen to succeed, or to fail, while these predicates are false."""

    action: str
    succeeds: bool
    false: tuple[str, ...]

    @property
    def claim(self) -> str:
        return f"{self.action} {'can work' if self.succeeds else 'fails'} without"

    @property
    def condition(self) -> str:
        return " and ".join(self.false)

    def __str__(self) -> str:
        return f"{self.claim} {self.condition}"


def action_names(actions: str) -> tuple[str, ...]:
    if actions not in ACTION_SETS:
        raise InputError(f"Unknown action set {actions!r}. Choose from {', '.join(ACTION_SETS)}.")
    return ACTION_SETS[actions]


def taxi_curriculum(
    taxi: Taxi, actions: str = "all", teacher: Teacher = "td"
) -> Curriculum[TaxiState, TaxiAction]:
    if teacher not in TEACHERS:
        raise InputError(f"Unknown teacher {teacher!r}. Choose from {', '.join(TEACHERS)}.")
    evidence = {name: _evidence(taxi, name, teacher) for name in action_names(actions)}

    def shows(state: TaxiState, action: TaxiAction) -> list[Evidence]:
        return evidence[action.name][taxi.facts(state, action)] if action.name in evidence else []

    return Curriculum(taxi.mdp, shows)


def _evidence(taxi: Taxi, name: str, teacher: Teacher) -> dict[frozenset[str], list[Evidence]]:
    """The needed evidence that each situation gives."""
    situations, every = taxi.situations[name], predicates(name)
    constants = every.intersection(*(facts for facts, works in situations.items() if works))
    causes = {constants - facts for facts, works in situations.items() if not works}
    smallest = {cause for cause in causes if not any(other < cause for other in causes)}

    def given_by(facts: frozenset[str]) -> list[Evidence]:
        if situations[facts]:
            return [Evidence(name, True, (predicate,)) for predicate in every - facts]
        if teacher == "td" and constants - facts in smallest:
            return [Evidence(name, False, tuple(sorted(constants - facts)))]
        return []

    return {facts: given_by(facts) for facts in situations}
