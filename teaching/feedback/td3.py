"""The paper's own method: TD3 with the settings of its Table 1. It needs the `td3` extra."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch
from stable_baselines3 import TD3
from stable_baselines3.common.noise import NormalActionNoise

from teaching.feedback.environment import TeachingEnv, observe
from teaching.feedback.garden import Move
from teaching.feedback.simulation import Estimate, estimate_mean, train
from teaching.feedback.training import Dog, Task

TABLE_1: dict[str, Any] = {
    "batch_size": 100,
    "gamma": 0.99,
    "target_policy_noise": 0.2,
    "target_noise_clip": 0.5,
    "buffer_size": 10**7,
    "learning_rate": 1e-3,
    "tau": 0.002,
    "policy_delay": 2,
}
EXPLORATION_NOISE = 0.5
NOT_HONOURED = (
    "action L2 weight 50: Stable-Baselines3's actor loss has no penalty term",
    "actor learning rate (printed as 5^-4): it uses one rate, here the critic's 0.001, for both",
)
EVALUATE_EVERY = 50
"""Episodes, as in the paper."""
SELECTION_DOGS = 100
FINAL_DOGS = 1000


@dataclass(frozen=True)
class Run:
    steps: Estimate
    """The best policy's mean steps on fresh dogs. An untrained dog counts as `max_steps`."""
    success: float
    trained_steps: int
    trained_episodes: int
    history: list[tuple[int, float]]
    """The training steps so far and the mean steps, at each evaluation."""


def train_td3(task: Task, seed: int, keep_going: Callable[[int, int], bool]) -> Run:
    """Train while `keep_going(episodes, steps)`, then test the best policy found on new dogs."""
    torch.set_num_threads(1)
    env = TeachingEnv(task)
    noise = NormalActionNoise(np.zeros(1), np.full(1, EXPLORATION_NOISE))
    model = TD3("MlpPolicy", env, action_noise=noise, seed=seed, device="cpu", **TABLE_1)
    history: list[tuple[int, float]] = []
    best: dict[str, Any] = {}
    episodes = 0

    def teach(mind: Any, move: Move) -> float:
        action, _ = model.predict(observe(task, mind, move), deterministic=True)
        return env.feedback_for(action)

    def train_dogs(first: int, count: int) -> list[Dog]:
        return [train(task, teach, seed, number) for number in range(first, first + count)]

    def evaluate() -> None:
        steps = fmean(dog.steps for dog in train_dogs(1, SELECTION_DOGS))
        if all(steps < earlier for _, earlier in history):
            best.update(deepcopy(model.policy.state_dict()))
        history.append((model.num_timesteps, steps))

    def after_step(rollout: dict[str, Any], _: dict[str, Any]) -> bool:
        nonlocal episodes
        if rollout["dones"][0]:
            episodes += 1
            if episodes % EVALUATE_EVERY == 0:
                evaluate()
        return keep_going(episodes, model.num_timesteps)

    model.learn(TABLE_1["buffer_size"], callback=after_step)
    if not history or history[-1][0] < model.num_timesteps:
        evaluate()
    model.policy.load_state_dict(best)
    # Not the dogs that chose the policy, whose luck would flatter it.
    dogs = train_dogs(SELECTION_DOGS + 1, FINAL_DOGS)
    steps = estimate_mean([dog.steps for dog in dogs])
    return Run(steps, fmean(dog.trained for dog in dogs), model.num_timesteps, episodes, history)
