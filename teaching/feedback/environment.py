"""The paper's teaching MDP as a Gymnasium environment. It needs the `gym` extra."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from teaching.chance import SEEDS
from teaching.errors import InputError
from teaching.feedback.observation import LARGEST, PAPER_TASK, Vector, nearest_feedback, observe
from teaching.feedback.training import Dog, DogTask, new_dog


class TeachingEnv(gymnasium.Env[Vector, Vector]):
    """The agent is the teacher. It sees the dog's move and values, and gives the feedback.

    Each step earns -1. An episode terminates when the dog is trained, and is truncated at the
    task's `max_steps`. Feedback is rounded to the nearest that the task's control offers.
    """

    def __init__(self, task: DogTask = PAPER_TASK) -> None:
        self.task = task
        self._dog: Dog | None = None
        tiles, actions = len(task.garden.tiles), len(task.garden.actions)
        sizes = [2 * tiles + actions + 1, tiles * actions]
        low, high = (
            np.repeat(ends, sizes).astype(np.float32) for ends in ([0, -LARGEST], [1, LARGEST])
        )
        self.observation_space = Box(low, high)
        self.action_space = Box(-1, 1, shape=(1,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        # One step to spare, so that a truncated episode still shows the move that comes next.
        unhurried = replace(self.task, max_steps=self.task.max_steps + 1)
        dog = self._dog = new_dog(unhurried, int(self.np_random.integers(SEEDS)))
        return observe(self.task, dog.mind, dog.move), {"seed": dog.seed}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        if self._dog is None:
            raise gymnasium.error.ResetNeeded("No dog is in training. Call reset() first.")
        feedback = self.feedback_for(action)
        dog = self._dog.respond(feedback)
        truncated = dog.steps == self.task.max_steps and not dog.trained
        self._dog = None if dog.trained or truncated else dog
        observation = observe(self.task, dog.mind, dog.move)
        return observation, -1.0, dog.trained, truncated, {"feedback": feedback}

    def feedback_for(self, action: Vector) -> float:
        if np.size(action) != 1 or not np.isfinite(action).all():
            raise InputError(f"An action is one finite number, the feedback, not {action!r}.")
        return nearest_feedback(self.task, float(np.ravel(action)[0]))
