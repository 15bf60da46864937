"""Simulated participants who go through a study with no server."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from random import Random
from typing import Any

from analysis.dataset.cells import outcome_cells, schedule_cells
from analysis.dataset.columns import PARTICIPANTS
from analysis.dataset.exclusion import exclusion_reason
from analysis.dataset.model import StudySettings
from analysis.dataset.writing import MILLISECOND, Contents, Record, Row
from app.study.asking import lay_out, simulated_replies
from app.study.pauses import after_step
from app.study.questions import SurveyQuestion
from app.study.rendering import pages
from app.study.schema import Study
from teaching.chance import SEEDS
from teaching.tasks.design import Round
from teaching.tasks.play import Outcome, Play, Teacher, begin, is_idle, outcome, taught, trial_cells
from teaching.tasks.simulated import OwnTeacher, SimulatedPerson

# A fixed clock, long before any real study, gives the same bytes for the same seed.
LAUNCH = datetime(2000, 1, 1, tzinfo=UTC)
ARRIVAL_GAP = timedelta(minutes=1)
READING_MS = 120_000
MOVE_MS = 800


def simulate_study(
    study: Study,
    participants: int,
    teacher: str | OwnTeacher = "mixed",
    seed: int = 0,
    dropout: float = 0.0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Contents:
    """A data set to write. Its participants are simulated one at a time, as they are written."""

    def records() -> Iterator[Record]:
        places = islice(_permuted_blocks(study, Random(f"{seed}/blocks")), participants)
        for number, place in enumerate(places, 1):
            yield _Person(study, *place, number, Random(f"{seed}/{number}")).take_part(
                teacher, dropout
            )
            progress(number, participants)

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


def _permuted_blocks(study: Study, rng: Random) -> Iterator[tuple[str, str | None]]:
    """A cell and an order for each person in turn."""
    block = [
        (c.name, order) for c in study.cells for order in study.orders for _ in range(c.weight)
    ]
    while True:
        yield from rng.sample(block, len(block))


class _Person:
    def __init__(
        self, study: Study, cell: str, order: str | None, number: int, rng: Random
    ) -> None:
        self.study, self.cell, self.order, self.number, self.rng = study, cell, order, number, rng
        self.schedule = study.schedule(cell, order)
        self.seed = rng.randrange(SEEDS)
        self.consented_at = LAUNCH + number * ARRIVAL_GAP
        self.elapsed_ms = READING_MS + rng.randrange(READING_MS)
        self.outcomes: list[Outcome] = []
        self.rounds: list[Row] = []
        self.trials: list[Row] = []
        self.ratings: list[tuple[int, Row]] = []
        """Each with the number of trials before it."""

    @property
    def finished(self) -> bool:
        return len(self.rounds) == len(self.schedule)

    def take_part(self, teacher: str | OwnTeacher, dropout: float) -> Record:
        shown = pages(self.study, self.schedule[0].condition)
        survey = self._answers(shown.intake)
        quiz: list[Row] = [
            {"attempt": 1, "question": each.id, "answer": each.answer, "correct": True}
            | {"shown": order.record, **self._clock()}
            for each, order in zip(shown.quiz, lay_out(shown.quiz, self.seed), strict=True)
        ]
        leaves = self.rng.random() < dropout
        player = SimulatedPerson(self.study, teacher, self.rng)
        ends = []
        for round in self.schedule:
            self._play(round, player.teacher(round))
            ends.append(len(self.trials))
        if leaves:
            # Leaving comes before the last step, so at least one round is unfinished.
            del self.trials[self.rng.randrange(len(self.trials)) :]
            del self.rounds[bisect_right(ends, len(self.trials)) :]
        survey += self._answers(shown.survey) if self.finished else []
        ratings = [row for after, row in self.ratings if after <= len(self.trials)]
        row = self._row() | {"quiz_attempts": int(bool(quiz)), "teacher": player.name}
        rows = {"rounds": self.rounds, "trials": self.trials, "survey": survey, "quiz": quiz}
        return Record(row, rows | {"ratings": ratings})

    def _answers(self, questions: Sequence[SurveyQuestion]) -> list[Row]:
        return [
            reply._asdict() | {"correct": reply.correct and 1}
            for reply in simulated_replies(questions, self.seed, self.rng)
        ]

    def _rate(self, play: Play, success: bool | None) -> None:
        for pause in after_step(self.study, self.schedule, play, success):
            place = {"condition": pause.condition, self.study.kind.keys.round: pause.round}
            for answer in self._answers(pause.questions(self.study)):
                row = {**place, "step": pause.step, **answer, **self._clock()}
                self.ratings.append((len(self.trials), row))

    def _clock(self) -> dict[str, Any]:
        now = self.consented_at + self.elapsed_ms * MILLISECOND
        return {"elapsed_ms": self.elapsed_ms, "recorded_at": now}

    def _play(self, round: Round, teacher: Teacher) -> None:
        kind, times = self.study.kind, []
        placed = schedule_cells(self.study, round) | {kind.keys.round: round.number}
        play = begin(self.study.build(round.condition, round.practice), self.seed, round.number)
        for before, after in pairwise(taught(play, teacher)):
            times.append(400 + int(self.rng.expovariate(1 / 1500)))
            self.elapsed_ms += MOVE_MS + times[-1]
            step = {"step": len(times), "response_ms": times[-1], **self._clock()}
            self.trials.append({**placed, **trial_cells(before, after), **step})
            if self.study.ratings and not after.is_over:
                self._rate(after, None)
        self.outcomes.append(outcome(after, times))
        self.rounds.append(placed | outcome_cells(kind, self.outcomes[-1]) | self._clock())
        self._rate(after, self.outcomes[-1].success)

    def _row(self) -> dict[str, Any]:
        real = self.outcomes[self.study.practice_rounds :]
        idle = self.finished and is_idle(
            sum(o.idle_steps for o in real), sum(o.steps for o in real)
        )
        reason = exclusion_reason(
            departure=None, erased=False, finished_task=self.finished, decision=None, idle=idle
        )
        now = self._clock()["recorded_at"]
        ended_ms, ended_at = (self.elapsed_ms, now) if self.finished else (None, None)
        counted = ("flag", "whole")
        return {each.name: 0 if each.kind in counted else None for each in PARTICIPANTS.columns} | {
            "participant": f"simulated{self.number:06}",
            "condition": self.cell,
            "block_order": self.order,
            "status": "complete" if self.finished else "task",
            "excluded": bool(reason),
            "exclusion_reason": reason,
            "finished_task": self.finished,
            "idle": idle,
            "attention_misses": 0,
            "inattentive": False,
            "seed": self.seed,
            "study_version": self.study.version,
            "wave": self.study.wave,
            "assignment_order": self.number,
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
