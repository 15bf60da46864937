"""The Taxi grid: its states, actions, predicates and true preconditions.

The paper fixes only the grid, the centre start and two corner landmarks. The predicates and
preconditions here are one encoding that fits its text.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from typing import NamedTuple

from teaching.demonstration.limits import require_between
from teaching.demonstration.mdp import Mdp

MIN_SIZE, MAX_SIZE = 3, 15

Cell = tuple[int, int]

PASSENGER = "P"
LANDMARKS = ("L0", "L1")
OBJECTS = (PASSENGER, *LANDMARKS)
MOVES = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
SIDES = {"up": "North", "down": "South", "left": "West", "right": "East"}
PRECONDITIONS = {
    **{move: frozenset({f"Clear{side}(taxi)"}) for move, side in SIDES.items()},
    "pickup": frozenset({"Waiting(Y)", "SameCell(taxi,Y)", "SameCell(taxi,Z)"}),
    "dropoff": frozenset({"InTaxi(Y)", "SameCell(taxi,Z)"}),
}
ACTION_SETS = {
    "pickup": ("pickup",),
    "pickup-dropoff": ("pickup", "dropoff"),
    "movement": tuple(MOVES),
    "all": tuple(PRECONDITIONS),
}


class TaxiState(NamedTuple):
    cell: Cell  # (x, y) from the bottom left.
    passenger: str  # The landmark where she waits, or "taxi".


class TaxiAction(NamedTuple):
    name: str
    arguments: tuple[str, ...] = ()  # The objects Y and Z of a pickup or dropoff.

    def __str__(self) -> str:
        return f"{self.name}({','.join(self.arguments)})" if self.arguments else self.name


ACTIONS = (
    *(TaxiAction(move) for move in MOVES),
    *(
        TaxiAction(name, arguments)
        for name in ("pickup", "dropoff")
        for arguments in permutations(OBJECTS, 2)
    ),
)
BUTTONS = tuple(action for action in ACTIONS if action.arguments[:1] in ((), (PASSENGER,)))
"""Those that a person is offered: nobody would pick up a landmark, and no lesson is shorter so."""


def predicates(action_name: str) -> frozenset[str]:
    """Everything that the action's precondition might mention."""
    roles = ("taxi",) if action_name in MOVES else ("taxi", "Y", "Z")
    return frozenset(
        [
            f"{kind}{side}({r})"
            for kind in ("Wall", "Clear")
            for side in SIDES.values()
            for r in roles
        ]
        + [f"SameCell({one},{other})" for one, other in combinations(roles, 2)]
        + [f"{kind}({role})" for kind in ("InTaxi", "Waiting") for role in roles[1:]]
    )


@dataclass(frozen=True)
class Taxi:
    size: int = 5

    def __post_init__(self) -> None:
        require_between("The grid's size", self.size, MIN_SIZE, MAX_SIZE)

    @property
    def start(self) -> TaxiState:
        return TaxiState((self.size // 2, self.size // 2), "L0")

    @property
    def landmarks(self) -> dict[str, Cell]:
        return {"L0": (0, 0), "L1": (self.size - 1, self.size - 1)}

    @cached_property
    def mdp(self) -> Mdp[TaxiState, TaxiAction]:
        return Mdp(self.start, ACTIONS, lambda state, action: {self.move(state, action): 1.0})

    @cached_property
    def _surroundings(self) -> dict[tuple[str, Cell], list[str]]:
        span = range(self.size)
        return {
            (role, (x, y)): [
                f"{'Clear' if x + dx in span and y + dy in span else 'Wall'}{SIDES[move]}({role})"
                for move, (dx, dy) in MOVES.items()
            ]
            for role in ("taxi", "Y", "Z")
            for x in span
            for y in span
        }

    def facts(self, state: TaxiState, action: TaxiAction) -> frozenset[str]:
        """The predicates that are true of the action's arguments."""
        places = {"taxi": state.cell, **self.landmarks}
        places[PASSENGER] = places[state.passenger]
        roles = dict(zip(("taxi", "Y", "Z"), ("taxi", *action.arguments), strict=False))
        facts = []
        for role, thing in roles.items():
            facts += self._surroundings[role, places[thing]]
            if thing == PASSENGER:
                facts.append(f"{'InTaxi' if state.passenger == 'taxi' else 'Waiting'}({role})")
        for one, other in combinations(roles, 2):
            if places[roles[one]] == places[roles[other]]:
                facts.append(f"SameCell({one},{other})")
        return frozenset(facts)

    def succeeds(self, state: TaxiState, action: TaxiAction) -> bool:
        return PRECONDITIONS[action.name] <= self.facts(state, action)

    def move(self, state: TaxiState, action: TaxiAction) -> TaxiState:
        """The next state. A failed action changes nothing."""
        if not self.succeeds(state, action):
            return state
        if action.name in MOVES:
            (x, y), (dx, dy) = state.cell, MOVES[action.name]
            return state._replace(cell=(x + dx, y + dy))
        return state._replace(passenger="taxi" if action.name == "pickup" else action.arguments[1])

    @cached_property
    def situations(self) -> dict[str, dict[frozenset[str], bool]]:
        """For each action name, every reachable set of facts, and whether the action works."""
        found: dict[str, dict[frozenset[str], bool]] = {name: {} for name in PRECONDITIONS}
        for state in self.mdp.states:
            for action in ACTIONS:
                facts = self.facts(state, action)
                found[action.name][facts] = PRECONDITIONS[action.name] <= facts
        return found
