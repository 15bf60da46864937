"""Figures cited from Chuang et al. (2021), offered only for the task they were measured on."""

from typing import NamedTuple

from teaching.feedback.garden import corridor
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.settings import PAPER_CONDITIONS, Condition
from teaching.feedback.training import DogTask

CITATION = "Chuang et al. (2021)"
PUBLISHED_STEPS = 11.0
"""The mean of the paper's TD3 teacher over 1,000 dogs."""
PUBLISHED_PARTICIPANTS = 305


class HumanResult(NamedTuple):
    success: float
    """The share of dogs trained."""
    steps: float
    """The mean steps when successful."""
    participants: int
    """Inferred from the percentages: the paper prints only the total."""


HUMAN_RESULTS = {
    "q0": HumanResult(0.5614, 18.28, 57),
    "q0.1": HumanResult(0.5146, 18.89, 57),
    "q0.45": HumanResult(0.4211, 18.49, 57),
    "q0.9": HumanResult(0.2843, 17.19, 68),
    "as": HumanResult(0.3535, 17.57, 66),
}


def published_steps(task: DogTask) -> float | None:
    """The paper's baseline. By Theorem 1 it holds for any settings of the paper's learners.

    The paper sets it beside a limit of 40 steps, and gives no figure for a tighter one.
    """
    is_papers = task.garden == corridor() and task.epsilon == 0.1 and task.max_steps >= 40
    return PUBLISHED_STEPS if is_papers and not why_not_exact(task) else None


def human_result(condition: Condition) -> HumanResult | None:
    """What the paper's participants achieved in this very condition, whatever it is named."""
    if condition.garden.build() != corridor():
        return None
    labels = {"name", "weight", "garden"}
    for paper in PAPER_CONDITIONS:
        if condition.model_dump(exclude=labels) == paper.model_dump(exclude=labels):
            return HUMAN_RESULTS[paper.name]
    return None
