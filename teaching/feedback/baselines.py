"""What a machine teacher achieves on a task: exactly if that is known, and otherwise simulated."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from itertools import accumulate
from typing import Any, Concatenate, ParamSpec, TypeVar

from teaching.feedback.days import DaysTask
from teaching.feedback.garden import Garden
from teaching.feedback.optimum.navigator import (
    STYLES,
    fixing_teacher,
    praising_teacher,
    steering_teacher,
)
from teaching.feedback.optimum.solver import MAX_STATES, count_states, solve
from teaching.feedback.optimum.teacher import Teacher, planning_teacher, why_not_exact
from teaching.feedback.published import published_steps
from teaching.feedback.scripted import ScriptedTask
from teaching.feedback.simulation import (
    Estimate,
    estimate_mean,
    estimate_share,
    limited_mean,
    train_dogs,
    train_many,
)
from teaching.feedback.training import DogTask
from teaching.tasks.machines import limit_warning

BUDGET = 12_000
"""The steps that a simulated baseline spends."""
TRYOUT = 1000
"""The steps that each style of navigating gets to show its worth."""
PATIENCE = 1000
"""The steps after which a simulated baseline gives up on a dog."""
SCRIPTED = "The dog ignores feedback, so no teacher can train it."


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
    mean_in_days: float | None = None
    """The mean steps of all the days together, if training is in days. `steps` is then `None`."""

    @property
    def exact(self) -> bool:
        return self.reason is None

    @property
    def teacher(self) -> str:
        if self.mean_in_days:
            return "best simple teacher"
        return "optimal teacher" if self.exact else "navigating teacher"

    @property
    def success(self) -> float:
        """The share of dogs trained within `max_steps`."""
        return self.trained_by_step[-1]

    @property
    def limited_steps(self) -> float:
        """The mean steps over all dogs, a failed one at `max_steps`, as people are counted."""
        return self.mean_in_days or len(self.trained_by_step) - sum(self.trained_by_step[:-1])

    @property
    def figure(self) -> str:
        if self.mean_in_days:
            steps = f"trains {self.success:.0%} of dogs"
        elif self.steps is None:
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
        if self.reason == SCRIPTED:
            return "none: the dog ignores feedback"
        published = f"published {self.published_steps} steps; " if self.published_steps else ""
        return f"{published}{self.teacher} {self.figure}"

    @property
    def warning(self) -> str | None:
        if self.reason == SCRIPTED:
            return None
        return limit_warning(self.teacher, self.success, "dogs", len(self.trained_by_step))


More = ParamSpec("More")
Result = TypeVar("Result")


def per_task(
    compute: Callable[Concatenate[DogTask, More], Result],
) -> Callable[Concatenate[DogTask, More], Result]:
    """Remember recent results, even for a researcher's learner that cannot be hashed."""

    class Identity:
        def __init__(self, task: DogTask) -> None:
            self.task = task

        def __hash__(self) -> int:
            return hash((self.task.garden, type(self.task.learner)))

        def __eq__(self, other: object) -> bool:
            return isinstance(other, Identity) and self.task == other.task

    @lru_cache(maxsize=128)
    def remembered(identity: Identity, *more: Any, **named: Any) -> Result:
        return compute(identity.task, *more, **named)

    @wraps(compute)
    def look_up(task: DogTask, /, *more: Any, **named: Any) -> Result:
        return remembered(Identity(task), *more, **named)

    return look_up


@per_task
def baseline(task: DogTask) -> Baseline:
    reason = why_not_exact(task)
    if reason is None:
        return exact_baseline(task)
    if isinstance(task, DaysTask):
        return _baseline_in_days(task, SCRIPTED if isinstance(task, ScriptedTask) else reason)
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


def _baseline_in_days(task: DaysTask, reason: str) -> Baseline:
    dogs = train_dogs(task, best_teacher(task), 0 if reason == SCRIPTED else BUDGET // 2)
    counts = Counter(dog.steps for dog in dogs if dog.trained)
    trained = list(accumulate(counts[step + 1] for step in range(task.max_steps)))
    mean = estimate_mean([dog.steps for dog in dogs])
    return Baseline(
        steps=None,
        trained_by_step=tuple(count / len(dogs) for count in trained),
        reason=reason,
        success_interval=estimate_share(trained[-1], len(dogs))[1:],
        limited_interval=mean[1:],
        dogs=len(dogs),
        mean_in_days=mean.value,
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
    if isinstance(task, ScriptedTask):
        return praising_teacher(task)
    if isinstance(task, DaysTask):
        # The dog is judged only on its way home, so there is no remote tile to lead it to.
        candidates = [fixing_teacher(task), praising_teacher(task), praising_teacher(task, False)]
        trial: DogTask = task
    else:
        candidates = [steering_teacher(task, *style) for style in STYLES]
        trial = replace(task, max_steps=PATIENCE)
        if task.garden.bumps and count_states(task.garden) <= MAX_STATES:
            candidates.append(planning_teacher(task))

    def dogs_per_step(teacher: Teacher) -> float:
        # On other dogs than the baseline's, so that choosing the best does not flatter it.
        dogs = train_dogs(trial, teacher, TRYOUT, seed=1, fewest=1)
        return sum(dog.trained for dog in dogs) / sum(dog.steps for dog in dogs)

    return max(candidates, key=dogs_per_step)


@lru_cache(maxsize=16)
def _exact_curve(garden: Garden, epsilon: float, max_steps: int) -> tuple[float, ...]:
    return tuple(solve(garden, epsilon).trained_by_step(max_steps))
