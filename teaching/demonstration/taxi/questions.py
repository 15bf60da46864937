"""A Taxi curriculum as a few questions that a person can read: does this action work if ...?

Most of the evidence in `curriculum.py` comes along with other evidence. A question stands for one
piece that does not, so a learner is taught exactly when it has seen the answer to each.
"""

from functools import lru_cache
from typing import NamedTuple

from teaching.demonstration.mdp import Curriculum, Mdp
from teaching.demonstration.taxi.curriculum import Evidence, Teacher, action_names, taxi_curriculum
from teaching.demonstration.taxi.domain import ACTIONS, SIDES, Taxi, TaxiAction, TaxiState

STOPS = {"L0": "café", "L1": "park"}
_BEHIND = {"up": "down", "down": "up", "left": "right", "right": "left"}
_BESIDE = {"up": "above", "down": "below", "left": "to the left", "right": "to the right"}
_TAXI_AT_PASSENGER, _TAXI_AT_STOP, _PASSENGER_AT_STOP = (
    "SameCell(taxi,Y)",
    "SameCell(taxi,Z)",
    "SameCell(Y,Z)",
)


class Question(NamedTuple):
    action: str
    case: str
    situation: str
    """In a researcher's words. The browser has the participant's."""
    works: bool
    false: tuple[str, ...]

    @property
    def id(self) -> str:
        return f"{self.action}:{self.case}"

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.action, self.works, tuple(sorted(self.false)))

    def __str__(self) -> str:
        return f"{self.action} {'works' if self.works else 'fails'} {self.situation}"


def _about_a_move(move: str) -> list[Question]:
    behind = _BEHIND[move]
    walls = [
        Question(move, f"wall-{way}", f"with a wall {words}", way != move, (f"Clear{side}(taxi)",))
        for (way, side), words in zip(SIDES.items(), _BESIDE.values(), strict=True)
    ]
    clear = f"clear-{behind}", f"with no wall {_BESIDE[behind]}"
    return [Question(move, *clear, True, (f"Wall{SIDES[behind]}(taxi)",)), *walls]


def _at_each_stop(action: str) -> list[Question]:
    return [
        Question(action, stop, f"at the {name}", True, (f"Wall{side}(taxi)",))
        for (stop, name), side in zip(STOPS.items(), ("East", "West"), strict=True)
    ]


def _failure(action: str, case: str, situation: str, *false: str) -> Question:
    return Question(action, case, situation, False, false)


QUESTIONS = (
    *_at_each_stop("pickup"),
    _failure("pickup", "taxi-away", "with the taxi elsewhere", _TAXI_AT_PASSENGER, _TAXI_AT_STOP),
    _failure(
        "pickup",
        "passenger-away",
        "with the passenger at the other stop",
        _TAXI_AT_PASSENGER,
        _PASSENGER_AT_STOP,
    ),
    _failure(
        "pickup", "both-away", "with both at the other stop", _TAXI_AT_STOP, _PASSENGER_AT_STOP
    ),
    _failure("pickup", "aboard", "with the passenger aboard", "Waiting(Y)"),
    *_at_each_stop("dropoff"),
    _failure("dropoff", "elsewhere", "away from the stop", _TAXI_AT_STOP, _PASSENGER_AT_STOP),
    _failure("dropoff", "waiting", "with the passenger waiting", "InTaxi(Y)"),
    *(question for move in SIDES for question in _about_a_move(move)),
)
BY_ID = {question.id: question for question in QUESTIONS}


def questions_about(actions: str) -> list[Question]:
    return [question for question in QUESTIONS if question.action in action_names(actions)]


@lru_cache(maxsize=64)
def question_curriculum(
    size: int, actions: str, teacher: Teacher, offered: tuple[TaxiAction, ...] = ACTIONS
) -> Curriculum[TaxiState, TaxiAction]:
    """Its items are the IDs of the questions that this teacher must answer."""
    taxi = Taxi(size)
    whole = taxi_curriculum(taxi, actions, teacher)
    ids = {question.evidence: question.id for question in QUESTIONS}

    def shows(state: TaxiState, action: TaxiAction) -> list[str]:
        shown = whole.shows[taxi.mdp.position[state]][ACTIONS.index(action)]
        return [name for evidence, name in ids.items() if evidence in shown]

    mdp = Mdp(taxi.start, offered, lambda state, action: {taxi.move(state, action): 1.0})
    return Curriculum(mdp, shows)
