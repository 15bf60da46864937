"""Showing a robot when a taxi's actions work, as a kind of task."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from teaching.demonstration.taxi.domain import LANDMARKS, MAX_SIZE, MIN_SIZE
from teaching.demonstration.taxi.task import SPELLINGS, LearnerName, TaxiTask
from teaching.tasks import kinds
from teaching.tasks.columns import Column
from teaching.tasks.interface import Nouns


class Condition(kinds.Condition):
    size: Annotated[int, Field(ge=MIN_SIZE, le=MAX_SIZE)] = 5
    actions: Literal["pickup", "pickup-dropoff", "movement", "all"] = "pickup"
    learner: LearnerName = "literal"
    scanner: Literal["live", "hidden"] = "live"
    max_steps: kinds.StepLimit = 100

    def build(self, code: Mapping[str, str] | None = None) -> TaxiTask:
        return TaxiTask(self.size, self.actions, self.learner, self.scanner, self.max_steps)

    def describe(self) -> dict[str, str]:
        town = f"{self.size}×{self.size} town"
        return {
            "learner": self.learner,
            "task": f"teach {self.actions}, {town}, {self.max_steps} steps, scanner {self.scanner}",
        }


TRIAL_COLUMNS = (
    Column(
        "action",
        "choice",
        "The action that was tried. P is the passenger, L0 the café and L1 the park.",
        choices=tuple(SPELLINGS),
    ),
    Column("x", "whole", "The taxi's column before the action, from 0 at the left."),
    Column("y", "whole", "The taxi's row before the action, from 0 at the bottom."),
    Column("passenger", "choice", "Where the passenger then was.", choices=(*LANDMARKS, "taxi")),
    Column("worked", "flag", "The action worked. One that fails changes nothing."),
    Column("settled", "whole", "How many of the robot's open questions the step answered."),
)
ROUND_COLUMNS = (
    Column("failures", "whole", "How many of the lesson's actions failed."),
    Column("untaught", "whole", "How many of the robot's questions were open at the end."),
)

KIND = kinds.Kind(
    id="taxi-v1",
    title="Teach a robot to drive a taxi",
    nouns=Nouns("lesson", "lessons"),
    condition=Condition,
    trial_columns=TRIAL_COLUMNS,
    round_columns=ROUND_COLUMNS,
    pitch="Drive a cartoon taxi to show a watching robot how it works.",
    paid_for=(
        "each robot that you teach",
        "each step that you have left when a robot has learned",
    ),
    machines="teaching.demonstration.taxi.machines",
)
