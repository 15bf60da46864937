"""What a machine teacher achieves on a task: exactly if that is known, and otherwise simulated."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from itertools import accumulate
from typing import TypeVar

from teaching.feedback.garden import Garden
from teaching.feedback.optimum.navigator import STYLES, steering_teacher
from teaching.feedback.optimum.solver import MAX_STATES, count_states, solve
from teaching.feedback.optimum.teacher import Teacher, planning_teacher, why_not_exact
from teaching.feedback.published import published_steps
from teaching.feedback.simulation import (
    Estimate,
    estimate_mean,
    estimate_share,
    limited_mean,
    train_many,
)
from teaching.feedback.training import DogTask

BUDGET = 12_000
"""The steps that a simulated baseline spends."""
TRYOUT = 1000
"""The steps that each style of navigating gets to show its worth."""
PATIENCE = 1000
"""The steps after which a simulated baseline gives up on a dog."""
OFTEN = 0.1
"""The share of failed dogs above which a step limit is too tight."""


@dataclass(frozen=True)
class Baseline:
    steps: float | None
    """The mean steps to train a dog with no step limit; `None` if some are never trained."""
    trained_by_step: tuple[float, ...]
    """The share of dogs trained after 1, 2, ... `max_steps` steps."""
    published_steps: float | None = None
    reason: str | None = None
    """Why this baseline is simulated, and regret is left out. `None` if it is exact."""
    steps_interval: tuple[float, float] | None = None
    success_interval: tuple[float, float] | None = None
    limited_interval: tuple[float, float] | None = None
    dogs: int | None = None
    """How many dogs were simulated. The intervals are 95%."""

    @property
    def exact(self) -> bool:
        return self.reason is None

    @property
    def teacher(self) -> str:
        return "optimal teacher" if self.exact else "navigating teacher"

    @property
    def success(self) -> float:
        """The share of dogs trained within `max_steps`."""
        return self.trained_by_step[-1]

    @property
    def limited_steps(self) -> float:
        """The mean steps over all dogs, a failed one at `max_steps`, as people are counted."""
        return len(self.trained_by_step) - sum(self.trained_by_step[:-1])

    @property
    def figure(self) -> str:
        if self.steps is None:
            steps = f"does not train every dog even in {PATIENCE:,} steps"
        elif self.steps_interval is None:
            steps = f"{self.steps:.2f} steps"
        else:
            low, high = self.steps_interval
            steps = f"{self.steps:.1f} steps, 95% interval {low:.1f} to {high:.1f}"
        method = "exact" if self.exact else f"simulated, {self.dogs:,} dogs"
        return f"{steps} ({method})"

    @property
    def summary(self) -> str:
        published = f"published {self.published_steps} steps; " if self.published_steps else ""
        return f"{published}{self.teacher} {self.figure}"

    @property
    def warning(self) -> str | None:
        if self.success >= 1 - OFTEN:
            return None
        return (
            f"Even the {self.teacher} fails on {1 - self.success:.0%} of dogs within "
            f"{len(self.trained_by_step)} steps. Raise `max_steps`, or make the task easier."
        )


Result = TypeVar("Result")


def per_task(compute: Callable[[DogTask], Result]) -> Callable[[DogTask], Result]:
    """Remember recent results, even for a researcher's learner that cannot be hashed."""

    class Identity:
        def __init__(self, task: DogTask) -> None:
            self.task = task

        def __hash__(self) -> int:
            return hash((self.task.garden, type(self.task.learner)))

        def __eq__(self, other: object) -> bool:
            return isinstance(other, Identity) and self.task == other.task

    remembered = lru_cache(maxsize=128)(lambda identity: compute(identity.task))

    @wraps(compute)
    def look_up(task: DogTask) -> Result:
        result: Result = remembered(Identity(task))
        return result

    return look_up


@per_task
def baseline(task: DogTask) -> Baseline:
    reason = why_not_exact(task)
    if reason is None:
        return exact_baseline(task)
    outcomes = train_many(replace(task, max_steps=PATIENCE), best_teacher(task), BUDGET)
    finished = [steps for steps in outcomes if steps is not None]
    counts = Counter(finished)
    trained = list(accumulate(counts[step + 1] for step in range(task.max_steps)))
    mean: Estimate | None = estimate_mean(finished) if len(finished) == len(outcomes) else None
    return Baseline(
        steps=mean.value if mean else None,
        trained_by_step=tuple(count / len(outcomes) for count in trained),
        reason=reason,
        steps_interval=mean[1:] if mean else None,
        success_interval=estimate_share(trained[-1], len(outcomes))[1:],
        limited_interval=limited_mean(outcomes, task.max_steps)[1:],
        dogs=len(outcomes),
    )


def exact_baseline(task: DogTask) -> Baseline:
    """The optimal teacher's figures, however long they take. The task must meet Theorem 1."""
    steps = solve(task.garden, task.epsilon).expected_steps
    curve = _exact_curve(task.garden, task.epsilon, task.max_steps)
    return Baseline(steps, curve, published_steps(task))


@per_task
def best_teacher(task: DogTask) -> Teacher:
    """The optimal teacher, or else the navigating teacher: the best of a few in a tryout."""
    if not why_not_exact(task):
        return planning_teacher(task)
    candidates = [steering_teacher(task, *style) for style in STYLES]
    if count_states(task.garden) <= MAX_STATES:
        candidates.append(planning_teacher(task))

    def dogs_per_step(teacher: Teacher) -> float:
        # On other dogs than the baseline's, so that choosing the best does not flatter it.
        outcomes = train_many(replace(task, max_steps=PATIENCE), teacher, TRYOUT, seed=1, fewest=1)
        return (len(outcomes) - outcomes.count(None)) / sum(steps or PATIENCE for steps in outcomes)

    return max(candidates, key=dogs_per_step)


@lru_cache(maxsize=16)
def _exact_curve(garden: Garden, epsilon: float, max_steps: int) -> tuple[float, ...]:
    return tuple(solve(garden, epsilon).trained_by_step(max_steps))
