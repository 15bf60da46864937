"""Simulated participants who go through a study with no server."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from random import Random
from typing import Any

from analysis.dataset.columns import PARTICIPANTS
from analysis.dataset.exclusion import exclusion_reason
from analysis.dataset.model import StudySettings
from analysis.dataset.replay import move_cells
from analysis.dataset.writing import MILLISECOND, Contents, Record, Row, Trial, stamp
from app.study.questions import SurveyQuestion
from app.study.rendering import pages
from app.study.schema import Study
from teaching.chance import SEEDS
from teaching.feedback.exclusion import is_idle
from teaching.feedback.outcome import outcome
from teaching.feedback.teachers import Teacher, make_teacher
from teaching.feedback.training import Dog, new_dog

# A fixed clock, long before any real study, gives the same bytes for the same seed.
LAUNCH = datetime(2000, 1, 1, tzinfo=UTC)
ARRIVAL_GAP = timedelta(minutes=1)
READING_MS = 120_000
MOVE_MS = 800


def simulate_study(
    study: Study,
    participants: int,
    teacher: str = "mixed",
    seed: int = 0,
    dropout: float = 0.0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Contents:
    """A data set to write. Its participants are simulated one at a time, as they are written."""
    shown = {each.name: pages(study, each.name) for each in study.conditions}

    def records() -> Iterator[Record]:
        conditions = islice(_permuted_blocks(study, Random(f"{seed}/blocks")), participants)
        for order, condition in enumerate(conditions, 1):
            person = _Person(study, condition, order, Random(f"{seed}/{order}"))
            quiz = [
                {"attempt": 1, "question": each.id, "answer": each.answer, "correct": True}
                | person.clock()
                for each in shown[condition].quiz
            ]
            person.train(teacher, leaves=person.rng.random() < dropout)
            survey = [
                {"question": each.id, "answer": _answer(each, person.rng)}
                for each in shown[condition].survey
                if person.finished
            ]
            row = person.row() | {"quiz_attempts": int(bool(quiz))}
            yield Record(row, person.dogs, person.trials, survey, quiz)
            progress(order, participants)

    wave = {
        "wave": study.wave,
        "study_version": study.version,
        "entry": "closed",
        "target": study.participants,
        "retired": "",
        "unblinded": False,
        "arrivals": participants,
        "declined": 0,
        "turned_away": 0,
    }
    origin = f"Simulated with teacher {teacher}, seed {seed} and dropout {dropout:g}."
    settings = StudySettings.parse(study.version, study.document)
    return Contents([settings], origin, records(), [wave], simulated=True)


def _permuted_blocks(study: Study, rng: Random) -> Iterator[str]:
    block = [each.name for each in study.conditions for _ in range(each.weight)]
    while True:
        yield from rng.sample(block, len(block))


def _answer(question: SurveyQuestion, rng: Random) -> str:
    if question.kind == "choice":
        return rng.choice(question.options)
    if question.kind == "number":
        return str(rng.randint(question.min, question.max))
    return "A simulated answer."


def _joined(cells: Iterable[object]) -> str:
    return ",".join(map(str, cells))


class _Person:
    def __init__(self, study: Study, condition: str, order: int, rng: Random) -> None:
        self.study, self.condition, self.order, self.rng = study, condition, order, rng
        self.seed = rng.randrange(SEEDS)
        self.consented_at = LAUNCH + order * ARRIVAL_GAP
        self.elapsed_ms = READING_MS + rng.randrange(READING_MS)
        self.dogs: list[Row] = []
        self.trials: list[Trial] = []

    @property
    def finished(self) -> bool:
        return len(self.dogs) == self.study.dogs

    def clock(self) -> dict[str, Any]:
        now = self.consented_at + self.elapsed_ms * MILLISECOND
        return {"elapsed_ms": self.elapsed_ms, "recorded_at": now}

    def train(self, teacher_name: str, leaves: bool) -> None:
        task = self.study.tasks[self.condition]
        teacher = make_teacher(teacher_name, task, self.rng)
        ends = []
        for number in range(1, self.study.dogs + 1):
            self._train(new_dog(task, self.seed, number), teacher)
            ends.append(len(self.trials))
        if leaves:
            # Leaving comes before the last step, so at least one dog is unfinished.
            del self.trials[self.rng.randrange(len(self.trials)) :]
            del self.dogs[bisect_right(ends, len(self.trials)) :]

    def _train(self, dog: Dog, teacher: Teacher) -> None:
        feedbacks, times = [], []
        while (move := dog.move) is not None:
            feedback = teacher(dog.mind, move)
            response_ms = 400 + int(self.rng.expovariate(1 / 1500))
            self.elapsed_ms += MOVE_MS + response_ms
            now = stamp(self.consented_at + self.elapsed_ms * MILLISECOND)
            cells = *move_cells(dog, move), feedback or 0.0, int(feedback is None), response_ms
            dog = dog.respond(feedback)
            self.trials.append(
                (_joined(cells), self.elapsed_ms, now, _joined(dog.shown(move.tile)))
            )
            feedbacks.append(feedback)
            times.append(response_ms)
        self.dogs.append(outcome(dog, feedbacks, times)._asdict() | self.clock())

    def row(self) -> dict[str, Any]:
        totals = (sum(dog[name] for dog in self.dogs) for name in ("do_nothing_steps", "steps"))
        idle = self.finished and is_idle(*totals)
        reason = exclusion_reason(
            departure=None, erased=False, finished_task=self.finished, decision=None, idle=idle
        )
        now = self.clock()["recorded_at"]
        ended_ms, ended_at = (self.elapsed_ms, now) if self.finished else (None, None)
        counted = ("flag", "whole")
        return {each.name: 0 if each.kind in counted else None for each in PARTICIPANTS.columns} | {
            "participant": f"simulated{self.order:06}",
            "condition": self.condition,
            "status": "complete" if self.finished else "task",
            "excluded": bool(reason),
            "exclusion_reason": reason,
            "finished_task": self.finished,
            "idle": idle,
            "seed": self.seed,
            "study_version": self.study.version,
            "wave": self.study.wave,
            "assignment_order": self.order,
            "device": "desktop",
            "simulated": True,
            "consent_version": self.study.consent_version,
            "consented_at": self.consented_at,
            "last_seen_at": now,
            "task_finished_at": ended_at,
            "completed_at": ended_at,
            "task_finished_ms": ended_ms,
            "completed_ms": ended_ms,
        }
