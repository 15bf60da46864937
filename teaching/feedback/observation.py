"""The paper's teaching MDP in numbers: what a machine teacher sees, and what its action gives."""

from bisect import bisect
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teaching.feedback.garden import Move, corridor
from teaching.feedback.learners import QLearner
from teaching.feedback.training import DogTask

Vector = NDArray[np.float32]

EPISODE_STEPS = 200
PAPER_TASK = DogTask(corridor(), QLearner(alpha=0.9, gamma=0.9), max_steps=EPISODE_STEPS)
"""The configuration that the paper trained its teacher on."""
LARGEST = 1000.0
"""No value of the paper's learners can pass this within the longest step limit."""


def observe(task: DogTask, mind: Any, move: Move | None) -> Vector:
    """One-hot tile, action and landing (home last), then the scanner's values, tile by tile."""
    tiles, actions = len(task.garden.tiles), len(task.garden.actions)
    marks = [0.0] * (2 * tiles + actions + 1)
    if move:
        landing = tiles if move.went_home else move.landed
        marks[move.tile] = marks[tiles + move.action] = marks[tiles + actions + landing] = 1.0
    values = [value for row in task.learner.values(mind) for value in task.learner.shown(row)]
    return np.array(marks + values).clip(-LARGEST, LARGEST).astype(np.float32)


def nearest_feedback(task: DogTask, action: float) -> float:
    """The nearest that the task's control offers, with "Do nothing" as 0."""
    above = bisect(task.feedbacks, action)
    nearby = (0.0, *task.feedbacks[max(above - 1, 0) : above + 1])
    return min(nearby, key=lambda feedback: abs(feedback - action))
