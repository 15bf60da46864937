"""The machine teachers' Taxi lessons: exact, and by both readings of Algorithm 1."""

from dataclasses import dataclass
from statistics import median

from teaching.demonstration.exact import ExactSolver
from teaching.demonstration.heuristic import READINGS, HeuristicTeacher, Reading
from teaching.demonstration.limits import no_progress, require_between
from teaching.demonstration.taxi.curriculum import TEACHERS, Teacher, taxi_curriculum
from teaching.demonstration.taxi.domain import Taxi
from teaching.demonstration.taxi.learners import LEARNERS, Exam, TaxiStep, examine
from teaching.progress import Progress

TIE_BREAKS = 200
MAX_TIE_BREAKS = 2_000


@dataclass(frozen=True)
class Spread:
    """Lesson lengths over random tie-breaks."""

    median: float
    least: int
    most: int

    def __str__(self) -> str:
        span = "" if self.least == self.most else f" ({self.least}–{self.most})"
        return f"{self.median:g}{span}"


@dataclass(frozen=True)
class Baseline:
    exact: list[TaxiStep]
    exam: Exam  # Of a learner that was shown the exact lesson.
    greedy: dict[Reading, Spread]


def exact_lesson(taxi: Taxi, actions: str = "all", teacher: Teacher = "td") -> list[TaxiStep]:
    return ExactSolver(taxi_curriculum(taxi, actions, teacher)).lesson()


def baselines(
    taxi: Taxi,
    actions: str = "all",
    *,
    tie_breaks: int = TIE_BREAKS,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[Teacher, Baseline]:
    """One action set's rows of Table 1."""
    require_between("The number of tie-breaks", tie_breaks, 1, MAX_TIE_BREAKS)
    seeds = range(seed * MAX_TIE_BREAKS, seed * MAX_TIE_BREAKS + tie_breaks)
    done, total = 0, len(TEACHERS) * len(READINGS) * tie_breaks
    found = {}
    for teacher in TEACHERS:
        curriculum = taxi_curriculum(taxi, actions, teacher)
        greedy = {}
        for reading in READINGS:
            heuristic, lengths = HeuristicTeacher(curriculum, reading), []
            for tie_break in seeds:
                lengths.append(len(heuristic.lesson(seed=tie_break)))
                progress(done := done + 1, total)
            greedy[reading] = Spread(float(median(lengths)), min(lengths), max(lengths))
        exact = ExactSolver(curriculum).lesson()
        found[teacher] = Baseline(exact, examine(LEARNERS[teacher], taxi, exact, actions), greedy)
    return found
