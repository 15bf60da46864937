"""Train a TD3 teacher on dogs, and test the best policy that it finds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from teaching.feedback.garden import Move
from teaching.feedback.observation import Vector, nearest_feedback, observe
from teaching.feedback.simulation import Estimate, estimate_mean, train
from teaching.feedback.td3.agent import Agent
from teaching.feedback.training import Dog, DogTask, new_dog

EXPLORATION_NOISE = 0.5
BATCH_SIZE = 100
EVALUATE_EVERY = 50
"""Episodes, as in the paper."""
FINAL_DOGS = 1000

RANDOM_STEPS = 1000
UPDATE_EVERY = 2
SELECTION_DOGS = 100
DIFFERENCES = (
    "The paper gives no network or input coding: this uses two layers of 64, and one-hots.",
    "It gives no schedule: this acts at random for 1,000 steps, then updates every second step.",
    "Table 1 prints the actor's learning rate as 5^-4, read here as 0.0005.",
    "The action L2 weight is read as 50 * mean(action^2) in the actor's loss.",
    "Feedback is what the slider can give, where the paper's MDP allows any real number.",
)


@dataclass(frozen=True)
class Run:
    steps: Estimate
    """The best policy's mean steps on fresh dogs. An untrained dog counts as `max_steps`."""
    success: float
    trained_steps: int
    trained_episodes: int
    history: list[tuple[int, float]]
    """The training steps so far and the mean steps, at each evaluation."""


class Practice:
    """An agent that explores, remembers every step, and learns as it goes."""

    def __init__(self, task: DogTask, seed: int) -> None:
        self.task, self.seed, self.rng = task, seed, np.random.default_rng(seed)
        self.agent = Agent(len(observe(task, task.learner.newborn(task.garden), None)), self.rng)
        self.episodes = self.steps = 0
        # Table 1's buffer never fills, so nothing is forgotten.
        self._buffer = np.empty((RANDOM_STEPS, 2 * self.agent.inputs + 2), np.float32)

    def play_episode(self) -> None:
        task = self.task
        self.episodes += 1
        # One step to spare, so that an episode cut short still shows the move that comes next.
        unhurried = replace(task, max_steps=task.max_steps + 1)
        dog = new_dog(unhurried, self.seed, SELECTION_DOGS + FINAL_DOGS + self.episodes)
        seen = observe(task, dog.mind, dog.move)
        while not dog.trained and dog.steps < task.max_steps:
            action = self._learn_and_explore(seen)
            dog = dog.respond(nearest_feedback(task, action))
            before, seen = seen, observe(task, dog.mind, dog.move)
            if self.steps == len(self._buffer):
                self._buffer = np.vstack([self._buffer, self._buffer])
            self._buffer[self.steps] = np.concatenate([before, [action], seen, [not dog.trained]])
            self.steps += 1

    def _learn_and_explore(self, seen: Vector) -> float:
        if self.steps < RANDOM_STEPS:
            return self.rng.uniform(-1, 1)
        if self.steps % UPDATE_EVERY == 0:
            self.agent.update(self._buffer[self.rng.integers(self.steps, size=BATCH_SIZE)])
        return min(max(self.rng.normal(self.agent.act(seen), EXPLORATION_NOISE), -1), 1)


def train_td3(task: DogTask, seed: int, keep_going: Callable[[int, int], bool]) -> Run:
    """Train while `keep_going(episodes, steps)`, then test the best policy found on new dogs."""
    practice = Practice(task, seed)
    agent = practice.agent
    history: list[tuple[int, float]] = []
    best = agent.actor.parameters.copy()

    def teach(mind: Any, move: Move) -> float:
        return nearest_feedback(task, agent.act(observe(task, mind, move)))

    def train_dogs(first: int, count: int) -> list[Dog]:
        return [train(task, teach, seed, number) for number in range(first, first + count)]

    def evaluate() -> None:
        mean = fmean(dog.steps for dog in train_dogs(1, SELECTION_DOGS))
        if all(mean < earlier for _, earlier in history):
            best[:] = agent.actor.parameters
        history.append((practice.steps, mean))

    while keep_going(practice.episodes, practice.steps):
        practice.play_episode()
        if practice.episodes % EVALUATE_EVERY == 0:
            evaluate()
    if not history or history[-1][0] < practice.steps:
        evaluate()
    agent.actor.parameters[:] = best
    # Not the dogs that chose the policy, whose luck would flatter it.
    dogs = train_dogs(SELECTION_DOGS + 1, FINAL_DOGS)
    steps, success = estimate_mean([dog.steps for dog in dogs]), fmean(dog.trained for dog in dogs)
    return Run(steps, success, practice.steps, practice.episodes, history)
