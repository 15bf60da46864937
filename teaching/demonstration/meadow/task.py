"""A walk to the goal, to earn points or also to show a partner which colours are safe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from teaching.chance import shuffled
from teaching.demonstration.meadow import world
from teaching.demonstration.meadow.observer import beliefs
from teaching.demonstration.meadow.world import COLOURS, LETTERS, MOVES, RULES, Meadow
from teaching.errors import InputError
from teaching.tasks.interface import Cells, Summary, Task, View

Aim = Literal["do", "show"]
Part = Literal["told", "explore", "recall"]
"""How a walker knows the rule: by being told, from the points of each step, or from before."""


class Walk(NamedTuple):
    meadow: Meadow
    rule: str
    part: Part
    tile: int
    route: str = ""


@dataclass(frozen=True)
class MeadowTask(Task[Walk, str]):
    aim: Aim = "do"
    training: bool = False
    partner_points: int = 0
    max_steps: int = 50

    def start(self, seed: int, round: int) -> Walk:
        """Any eight rounds in a row, or eight pairs in training, have each rule once."""
        if not self.training:
            rule = shuffled(RULES, seed, 0, "rules")[(round - 1) % len(RULES)]
            return Walk(world.PUBLISHED, rule, "told", world.PUBLISHED.start)
        pair, is_second = divmod(round - 1, 2)
        rule = shuffled(RULES, seed, 0, "training")[pair % len(RULES)]
        colours = "".join(shuffled(list(COLOURS), seed, round, "colours"))
        meadow = world.recoloured(world.LANES if is_second else world.BANDS, colours)
        return Walk(meadow, rule, "recall" if is_second else "explore", meadow.start)

    def choices(self, state: Walk) -> Sequence[str]:
        return [MOVES[move] for move in state.meadow.exits[state.tile]]

    def read(self, state: Walk, value: object) -> str:
        if not isinstance(value, str) or value not in LETTERS:
            raise InputError(f"{value!r:.60} is not a move. Give up, down, left or right.")
        if LETTERS[value] not in state.meadow.exits[state.tile]:
            raise InputError(f"A move {value} would leave the meadow.")
        return value

    def step(self, state: Walk, answer: str) -> Walk:
        meadow, rule, part, tile, route = state
        move = LETTERS[answer]
        return Walk(meadow, rule, part, meadow.exits[tile][move], route + move)

    def is_over(self, state: Walk) -> bool:
        return state.tile == state.meadow.goal

    def summary(self, state: Walk, answers: Sequence[str]) -> Summary:
        meadow, rule, _, _, route = state
        points = meadow.earned(rule, route)
        belief = None if self.training else beliefs(rule, route)[-1]
        cells = {"rule": rule, "moves": route, "points": points, "belief": belief}
        return Summary(self.is_over(state), points + self.partner_points * self.is_watched, cells)

    def cells(self, before: Walk, answer: str, after: Walk) -> Cells:
        return {
            "action": answer,
            "tile": before.tile,
            "next_tile": after.tile,
            "ground": after.meadow.grounds[after.tile],
            "step_points": after.meadow.points(after.rule, after.tile),
        }

    def view(self, state: Walk) -> View:
        meadow, rule, part, tile, route = state
        view: View = {"part": part, "rows": meadow.rows, "route": route}
        if part == "told":
            view["dangerous"] = world.dangerous(rule)
        elif part == "explore":
            view |= {"gained": meadow.points(rule, tile), "points": meadow.earned(rule, route)}
        return view

    @property
    def is_watched(self) -> bool:
        return self.aim == "show" and not self.training

    def scene(self) -> View:
        return {"watched": self.is_watched}

    def facts(self) -> Mapping[str, object]:
        return {"aim": self.aim, "partner_points": self.partner_points, "training": self.training}
