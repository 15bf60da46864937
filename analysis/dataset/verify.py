"""Recompute every trial, outcome and exclusion of an export."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.columns import tables
from analysis.dataset.exclusion import WITHDRAWN, exclusion_reason
from analysis.dataset.model import Dataset, actions_of
from analysis.dataset.own_code import trusting
from analysis.dataset.replay import (
    MOVE_COLUMNS,
    DogLog,
    LoggedTrial,
    MismatchError,
    Replayed,
    differs,
    replay_trials,
)
from analysis.wording import counted
from teaching.errors import InputError
from teaching.feedback.exclusion import is_idle
from teaching.feedback.outcome import outcome
from teaching.feedback.training import DogTask

_CHECKING_ORDER = ("trials", "dogs", "participants")


@dataclass(frozen=True)
class Problem:
    table: str
    row: int
    participant: str
    fault: str

    def __str__(self) -> str:
        file = tables(())[self.table].file
        return f"{file}, row {self.row} (participant {self.participant}): {self.fault}."


@dataclass(frozen=True)
class Verification:
    problems: list[Problem]
    """Each person's first, in the order of the files."""
    failed: frozenset[str]
    """The people whose log does not replay: the paper's "experiment error"."""
    unchecked: dict[str, str]
    """Why each of these conditions could not be replayed."""
    notes: list[str]
    trials: int
    """How many trials were recomputed and found to follow."""


def verify_dataset(
    dataset: Dataset,
    learners: Sequence[Path] = (),
    visit: Callable[[Replayed], object] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Verification:
    """Replay everyone. `visit` gets each log that follows, so that no caller replays it again."""
    if dataset.trials is None:
        raise InputError(f"{dataset.path} has no trials to recompute. Name an export's folder.")
    log = _Log(dataset, dataset.trials)
    tasks = trusting(learners)
    problems, failed, followed = [], set(), 0
    people: Iterator[Any] = dataset.participants.itertuples()
    for done, person in enumerate(people, 1):
        study = dataset.studies[person.study_version]
        dogs: list[DogLog] | None = None
        try:
            task = tasks.of(study, person.condition)
            if task is not None and not _has_no_log(dataset, person, log):
                dogs = log.replay(person, task, study.dogs)
                followed += sum(len(dog.rows) for dog in dogs)
                if visit:
                    visit(Replayed(person.participant, person.condition, task, dogs))
        except MismatchError as mismatch:
            problem = Problem(mismatch.table, mismatch.row, person.participant, str(mismatch))
            if doubt := tasks.substitutes.get((study.version, person.condition)):
                # The fault may be the analyst's file, which must not get anyone excluded.
                raise InputError(
                    f"{doubt} With it, the log does not follow: {problem} "
                    f"Name the copy in materials/learners/{study.version} with --learner."
                ) from None
            failed.add(person.participant)
            problems.append(problem)
        else:
            if fault := _wrong_exclusion(person, dogs) or _wrong_time(person):
                problems.append(Problem("participants", person.row, person.participant, fault))
        if progress:
            progress(done, len(dataset.participants))
    problems.sort(key=lambda problem: (_CHECKING_ORDER.index(problem.table), problem.row))
    doubts = dict.fromkeys(tasks.substitutes.values())
    notes = [f"{doubt} The replay used your file." for doubt in doubts]
    notes += _clock_notes(dataset.participants)
    return Verification(problems, frozenset(failed), tasks.unchecked, notes, followed)


def _clock_notes(people: pd.DataFrame) -> list[str]:
    notes = []
    finishers = people.query(f"finished_task and exclusion_reason not in {WITHDRAWN}")
    if untimed := int(finishers["task_finished_ms"].isna().sum()):
        notes.append(
            f"The server's clock was set back while {counted(untimed, 'person', 'people')} took "
            "part, so their durations are empty."
        )
    return notes


class _Log:
    """The trials and dogs, ready to be taken a person at a time."""

    def __init__(self, dataset: Dataset, trials: pd.DataFrame) -> None:
        places = trials.groupby("participant", sort=False).indices
        self.spans = {name: slice(int(at[0]), int(at[-1]) + 1) for name, at in places.items()}
        self.cells = {name: trials[name].to_numpy() for name in trials}
        actions = actions_of(dataset.studies.values())
        self.values = trials[[f"q_{action}" for action in actions]].to_numpy(dtype=float)
        self.outcomes: dict[Any, dict[Any, Any]] = defaultdict(dict)
        for dog in dataset.dogs.itertuples():
            self.outcomes[dog.participant][dog.dog] = dog

    def replay(self, person: Any, task: DogTask, dogs: int) -> list[DogLog]:
        span = self.spans.get(person.participant, slice(0, 0))
        if math.isnan(person.seed) and span.stop:
            raise MismatchError("participants", person.row, "seed is empty")

        def cells(name: str) -> list[Any]:
            found: list[Any] = self.cells[name][span].tolist()
            return found

        moves = zip(*map(cells, MOVE_COLUMNS), strict=True)
        values = self.values[span].tolist()
        trials = map(
            LoggedTrial, cells("row"), moves, cells("feedback"), cells("do_nothing"), values
        )
        logs = (
            replay_trials(task, int(person.seed), dogs, list(trials), span.start)
            if span.stop
            else []
        )
        finished = [log for log in logs if log.finished]
        self._check_outcomes(person.participant, finished)
        if person.finished_task != (len(finished) == dogs):
            fault = (
                f"finished_task is {person.finished_task:d}, with {len(finished)} of {dogs} dogs"
            )
            raise MismatchError("participants", person.row, fault)
        return logs

    def _check_outcomes(self, participant: str, finished: list[DogLog]) -> None:
        outcomes = dict(self.outcomes.get(participant, {}))
        for log in finished:
            if (stated := outcomes.pop(log.number, None)) is None:
                fault = f"dog {log.number} ends here, and has no row in the dogs table"
                raise MismatchError("trials", int(self.cells["row"][log.rows[-1]]), fault)
            response_ms = self.cells["response_ms"][log.rows.start : log.rows.stop].tolist()
            for name, value in (
                outcome(log.states[-1], log.feedbacks, response_ms)._asdict().items()
            ):
                if getattr(stated, name) != value:
                    raise MismatchError(
                        "dogs", stated.row, differs(name, getattr(stated, name), value)
                    )
        for stated in outcomes.values():
            fault = f"dog {stated.dog} has an outcome, but its trials stop short of one"
            raise MismatchError("dogs", stated.row, fault)


def _has_no_log(dataset: Dataset, person: Any, log: _Log) -> bool:
    """Whether this person's responses were rightly removed."""
    removed = person.erased or (dataset.public and person.exclusion_reason in WITHDRAWN)
    return removed and not (person.participant in log.spans or person.participant in log.outcomes)


def _wrong_time(person: Any) -> str | None:
    if person.task_finished_ms < 0 or person.completed_ms < max(0, person.task_finished_ms):
        return "their times run backwards, as when the server's clock is set back"
    return None


def _wrong_exclusion(person: Any, dogs: list[DogLog] | None) -> str | None:
    if dogs is not None:
        feedbacks = [feedback for dog in dogs for feedback in dog.feedbacks]
        idle = person.finished_task and is_idle(feedbacks.count(None), len(feedbacks))
        if person.idle != idle:
            return differs("idle", person.idle, idle)
    reason = exclusion_reason(
        departure=person.departure,
        erased=person.erased,
        finished_task=person.finished_task,
        decision=person.decision,
        idle=person.idle,
    )
    if person.exclusion_reason != reason:
        return differs("exclusion_reason", person.exclusion_reason, reason)
    return None
