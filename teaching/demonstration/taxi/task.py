"""A person drives the taxi, and a robot watches until it knows when an action works."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from teaching.demonstration.mdp import Curriculum, Items
from teaching.demonstration.taxi.curriculum import Teacher, action_names
from teaching.demonstration.taxi.domain import ACTIONS, BUTTONS, Taxi, TaxiAction, TaxiState
from teaching.demonstration.taxi.notation import parse_action, with_objects
from teaching.demonstration.taxi.questions import question_curriculum, questions_about
from teaching.errors import InputError
from teaching.tasks.interface import Cells, Summary, Task, View

LearnerName = Literal["literal", "cooperative"]
TEACHER_OF: dict[LearnerName, Teacher] = {"literal": "td", "cooperative": "std"}
SPELLINGS = {str(action): position for position, action in enumerate(ACTIONS)}
CHOICES = tuple(map(str, BUTTONS))


class Lesson(NamedTuple):
    """A round so far."""

    place: TaxiState
    untaught: Items
    """The IDs of the questions whose answers the robot still needs to see."""
    action: str | None = None
    """The last one, which the next two fields describe."""
    worked: bool = False
    settled: Items = frozenset()
    failures: int = 0


@dataclass(frozen=True)
class TaxiTask(Task[Lesson, str]):
    size: int = 5
    actions: str = "pickup"
    learner: LearnerName = "literal"
    scanner: str = "live"
    max_steps: int = 100

    @property
    def taxi(self) -> Taxi:
        return Taxi(self.size)

    @cached_property
    def curriculum(self) -> Curriculum[TaxiState, TaxiAction]:
        return question_curriculum(self.size, self.actions, TEACHER_OF[self.learner])

    def start(self, seed: int, round: int) -> Lesson:
        return Lesson(self.taxi.start, self.curriculum.items)

    def choices(self, state: Lesson) -> Sequence[str]:
        return CHOICES

    def read(self, state: Lesson, value: object) -> str:
        """Any action of a lesson file, also those that have no button."""
        if not isinstance(value, str) or len(value) > 40:
            raise InputError(
                f"{value!r:.60} is not an action. Send one such as up or pickup(P,L0)."
            )
        if value in SPELLINGS:
            return value
        return str(with_objects(self.taxi, state.place, parse_action(value)))

    def step(self, state: Lesson, answer: str) -> Lesson:
        mdp, action = self.curriculum.mdp, SPELLINGS[answer]
        here = mdp.position[state.place]
        [(there, _)] = mdp.outcomes[here][action]
        settled = state.untaught & self.curriculum.shows[here][action]
        # Every action that works changes the state.
        worked = there != here
        untaught = state.untaught - settled if settled else state.untaught
        failures = state.failures + (not worked)
        return Lesson(mdp.states[there], untaught, answer, worked, settled, failures)

    def is_over(self, state: Lesson) -> bool:
        return not state.untaught

    def summary(self, state: Lesson, answers: Sequence[str]) -> Summary:
        cells = {"failures": state.failures, "untaught": len(state.untaught)}
        return Summary(not state.untaught, cells=cells)

    def cells(self, before: Lesson, answer: str, after: Lesson) -> Cells:
        (x, y), passenger = before.place
        outcome = {"worked": after.worked, "settled": len(after.settled)}
        return {"action": answer, "x": x, "y": y, "passenger": passenger, **outcome}

    def view(self, state: Lesson) -> View:
        cell, passenger = state.place
        mind = self.mind(state) if self.scanner == "live" else None
        last = {"action": state.action, "worked": state.worked}
        return {"taxi": cell, "passenger": passenger, **last, "mind": mind}

    def mind(self, state: Lesson) -> View:
        """The questions that are open, that the last step settled, and that one button would."""
        here = self._within_reach[state.place] & state.untaught
        return {
            "open": sorted(state.untaught),
            "settled": sorted(state.settled),
            "here": sorted(here),
        }

    @cached_property
    def _within_reach(self) -> dict[TaxiState, Items]:
        rows = zip(self.curriculum.mdp.states, self.curriculum.shows, strict=True)
        return {
            place: frozenset().union(*(shown[SPELLINGS[name]] for name in CHOICES))
            for place, shown in rows
        }

    def scene(self) -> View:
        return {"size": self.size, "robot": self.robot() if self.scanner == "live" else None}

    def robot(self) -> View:
        """Its questions, and whether it assumes that an action fails until it has seen it work."""
        questions = [{"id": each.id, "works": each.works} for each in questions_about(self.actions)]
        return {"questions": questions, "assumes": self.learner == "cooperative"}

    def facts(self) -> Mapping[str, object]:
        names = action_names(self.actions)
        return {
            "size": self.size,
            "learner": self.learner,
            "scanner": self.scanner,
            "actions": self.actions,
            "teaches_pickup": "pickup" in names,
            "teaches_dropoff": "dropoff" in names,
            "teaches_driving": "up" in names,
        }
