"""Training in days: a fixed number of trips from the start, however much the dog has learned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from teaching.feedback.garden import HOME, LastMove, Move
from teaching.feedback.training import Dog, DogTask, Feedback
from teaching.tasks.interface import Cells, View


@dataclass(frozen=True)
class DaysTask(DogTask):
    """A day ends at the door or after `day_steps`. The dog is judged alone, after the last."""

    days: int = 10
    day_steps: int = 10

    def start(self, seed: int, round: int) -> Dog:
        mind = self.learner.newborn(self.garden)
        return self._moving(Dog(self, seed, round, mind, 0, False, None), self.garden.start)

    def step(self, state: Dog, answer: Feedback) -> Dog:
        _, seed, number, mind, steps, _, move, day, steps_today = state
        assert move
        mind = self.learner.learn(mind, move, answer or 0.0)
        if not move.ends_day:
            dog = Dog(self, seed, number, mind, steps + 1, False, None, day, steps_today + 1)
            return self._moving(dog, move.landed)
        dog = Dog(self, seed, number, mind, steps + 1, False, None, day + 1, 0)
        if day < self.days:
            return self._moving(dog, self.garden.start)
        return dog._replace(trained=self.walks_home_alone(dog))

    def walks_home_alone(self, dog: Dog) -> bool:
        """Whether, with no random moves, the dog would surely go home by the targets."""
        tiles = self.garden.tiles
        plans = [self.preferred(dog.mind, tile, dog.seed, dog.number) for tile in tiles]
        return self.garden.leads_home(plans)

    def next_move(self, dog: Dog, tile: int) -> Move:
        move = self.choose_move(dog.mind, tile, dog.seed, dog.number, dog.steps + 1)
        if move.landed == HOME or dog.steps_today + 1 == self.day_steps:
            return LastMove(*move)
        return move

    def pause(self, state: Dog) -> dict[str, Any] | None:
        if state.steps_today or not state.steps:
            return None
        return {"day": state.day - 1}

    def cells(self, before: Dog, answer: Feedback, after: Dog) -> Cells:
        return {**super().cells(before, answer, after), "day": before.day}

    def view(self, state: Dog) -> View:
        view = super().view(state)
        if state.move:
            view["day"], view["day_step"] = state.day, state.steps_today + 1
        return view

    def scene(self) -> View:
        return super().scene() | {"days": self.days, "day_steps": self.day_steps}

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "days": self.days, "day_steps": self.day_steps}

    def _moving(self, dog: Dog, tile: int) -> Dog:
        return Dog(*dog[:6], self.next_move(dog, tile), *dog[7:])
