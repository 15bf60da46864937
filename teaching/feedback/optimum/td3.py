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
from teaching.feedback.training import Dog, DogTask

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
ACTOR_LEARNING_RATE = 5e-4
ACTION_L2_WEIGHT = 50
DIFFERENCES = (
    "Stable-Baselines3 has no setting for the action L2 weight or for the actor's own learning "
    "rate, so both are added through PyTorch hooks.",
    "Table 1 prints the actor's learning rate as 5^-4, read here as 0.0005.",
    "The paper gives no network or input coding: this uses layers of 400 and 300, and one-hots.",
    "Feedback is what the slider can give, where the paper's MDP allows any real number.",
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


def train_td3(task: DogTask, seed: int, keep_going: Callable[[int, int], bool]) -> Run:
    """Train while `keep_going(episodes, steps)`, then test the best policy found on new dogs."""
    torch.set_num_threads(1)
    env = TeachingEnv(task)
    noise = NormalActionNoise(np.zeros(1), np.full(1, EXPLORATION_NOISE))
    model = TD3("MlpPolicy", env, action_noise=noise, seed=seed, device="cpu", **TABLE_1)
    _complete_table_1(model)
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


def _complete_table_1(model: Any) -> None:
    def set_rate(optimizer: Any, *_: object) -> None:
        for group in optimizer.param_groups:
            group["lr"] = ACTOR_LEARNING_RATE

    def penalise(_actor: object, _inputs: object, actions: Any) -> None:
        if actions.requires_grad:
            # The gradient that `weight * mean(actions ** 2)` in the loss would add.
            pull = 2 * ACTION_L2_WEIGHT * actions.detach() / actions.numel()
            actions.register_hook(lambda gradient: gradient + pull)

    model.actor.optimizer.register_step_pre_hook(set_rate)
    model.actor.register_forward_hook(penalise)
