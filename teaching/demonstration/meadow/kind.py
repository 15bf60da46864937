"""The meadow as a kind of task: its settings and its columns."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field

from teaching.demonstration.meadow.observer import likelihoods
from teaching.demonstration.meadow.task import Aim, MeadowTask
from teaching.demonstration.meadow.world import DANGER_POINTS, GOAL_POINTS, GROUNDS, LETTERS, RULES
from teaching.tasks.columns import Column
from teaching.tasks.interface import Nouns
from teaching.tasks.kinds import Condition, Kind

MOST_STEPS = 60
AIMS = {"do": "earn points", "show": "earn points, and show a partner which colours are safe"}


class MeadowCondition(Condition):
    aim: Aim = "do"
    partner_points: Annotated[int, Field(ge=0, le=100)] = 0
    """Added to the score of each round that a partner is said to watch."""
    training: bool = False
    """Rounds come in pairs, and the rule is learned from the points of the first."""
    max_steps: Annotated[int, Field(ge=1, le=MOST_STEPS)] = 50

    def build(self, code: Mapping[str, str] | None = None) -> MeadowTask:
        likelihoods()  # Now, so that no participant's step waits for it.
        return MeadowTask(self.aim, self.training, self.partner_points, self.max_steps)

    def describe(self) -> dict[str, str]:
        partner = f", with {self.partner_points} points a round for the partner"
        return {
            "aim": AIMS[self.aim] + partner * bool(self.partner_points and self.aim == "show"),
            "limit": f"{self.max_steps} steps",
        }

    def checks(self, task: MeadowTask) -> Iterator[str | None]:
        if self.name.lower() == "show" and self.aim != "show":
            yield 'Nobody is asked to show anything. Set aim = "show".'


RULE = Column(
    "rule", "choice", "For orange, purple and blue: o if safe, x if dangerous.", choices=RULES
)
TRIAL_COLUMNS = (
    Column("action", "choice", "The move.", choices=tuple(LETTERS)),
    Column("tile", "whole", "Where it began: tiles count from 0, row by row, six to a row."),
    Column("next_tile", "whole", "The tile entered."),
    Column("ground", "choice", "That tile's colour.", choices=(*dict.fromkeys(GROUNDS.values()),)),
    Column("step_points", "whole", "The points for entering it.", DANGER_POINTS, GOAL_POINTS),
)
ROUND_COLUMNS = (
    RULE,
    Column("moves", "name", "The route, with U, D, L or R for each move."),
    Column("points", "whole", "The walker's own points.", DANGER_POINTS * MOST_STEPS, GOAL_POINTS),
    Column(
        "belief",
        "number",
        "The literal observer's final belief in the rule. Empty in training.",
        high=1,
        blank=True,
    ),
)

KIND = Kind(
    id="meadow-v1",
    title="Cross the meadow",
    nouns=Nouns("round", "rounds", "completed"),
    condition=MeadowCondition,
    trial_columns=TRIAL_COLUMNS,
    round_columns=ROUND_COLUMNS,
    rounds=len(RULES),
    conditions=tuple({"name": aim, "aim": aim} for aim in AIMS),
    practice_only=("training",),
    fastest_step_ms=80,
    pitch="Walk a rabbit across a meadow of safe and dangerous colours.",
    machines="teaching.demonstration.meadow.machines",
)
