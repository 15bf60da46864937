"""Recompute every trial, outcome and exclusion of an export, and check each person's schedule."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.answers import answer_faults
from analysis.dataset.cells import outcome_cells, schedule_cells
from analysis.dataset.columns import file_of
from analysis.dataset.exclusion import WITHDRAWN, exclusion_reason
from analysis.dataset.manifest import code_folder
from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.own_code import Tasks, trusting
from analysis.dataset.replay import (
    Logged,
    MismatchError,
    Replayed,
    RoundLog,
    differs,
    replay_trials,
    require_cells,
)
from analysis.wording import counted
from teaching.errors import InputError
from teaching.plugins import running
from teaching.tasks.design import Round
from teaching.tasks.play import is_idle, outcome


@dataclass(frozen=True)
class Problem:
    table: str
    row: int
    participant: str
    fault: str

    def __str__(self) -> str:
        where = f"{file_of(self.table)}, row {self.row}"
        return f"{where} (participant {self.participant}): {self.fault}."


@dataclass(frozen=True)
class Verification:
    problems: list[Problem]
    """Each person's first, in the order of the files."""
    failed: frozenset[str]
    """The people whose log does not replay, which is an experiment error."""
    unchecked: dict[str, str]
    """Why each of these conditions could not be replayed."""
    substitutions: list[str]
    """How a file that was named differs from the stored one."""
    untimed: int
    """How many took part while the server's clock was set back."""
    trials: int
    """How many trials were recomputed and found to follow."""

    @property
    def notes(self) -> list[str]:
        clock = (
            f"The server's clock was set back while {counted(self.untimed, 'person', 'people')} "
            "took part, so their durations are empty."
        )
        notes = [f"{each} The replay used your file." for each in self.substitutions]
        return notes + [clock] * bool(self.untimed)


def merged(parts: Sequence[Verification]) -> Verification:
    return Verification(
        problems=sorted((problem for each in parts for problem in each.problems), key=_place),
        failed=frozenset(name for each in parts for name in each.failed),
        unchecked={name: why for each in parts for name, why in each.unchecked.items()},
        substitutions=list(dict.fromkeys(note for each in parts for note in each.substitutions)),
        untimed=sum(each.untimed for each in parts),
        trials=sum(each.trials for each in parts),
    )


def _place(problem: Problem) -> tuple[int, int]:
    # Second comes the table of rounds, under whatever name its kind gives it.
    ranks = {"trials": 0, "ratings": 2, "survey": 3, "participants": 4}
    return ranks.get(problem.table, 1), problem.row


def verify_dataset(
    dataset: Dataset,
    learners: Sequence[Path] = (),
    visit: Callable[[Replayed], object] | None = None,
) -> Verification:
    """Replay everyone, running no code but that in the files `learners`.

    `visit` gets each log that follows, so that no caller replays it again.
    """
    if dataset.trials is None:
        raise InputError(f"{dataset.path} has no trials to recompute. Name an export's folder.")
    if dataset.lacks_answers:
        raise InputError(
            f"{dataset.path} is a public export, which leaves out what people typed, so its "
            "trials cannot be recomputed. Verify the private export."
        )
    tasks = trusting(learners)
    checker = _Checker(dataset, dataset.trials, tasks)
    problems, failed, followed = [], set(), 0
    people: Iterator[Any] = dataset.participants.itertuples()
    for person in people:
        try:
            logs = checker.follow(person)
        except MismatchError as mismatch:
            problem = Problem(mismatch.table, mismatch.row, person.participant, str(mismatch))
            _require_stored_code(dataset.studies[person.study_version], person, tasks, problem)
            failed.add(person.participant)
            problems.append(problem)
        else:
            followed += sum(len(log.rows) for log in logs or ())
            real = None if logs is None else [log for log in logs if not log.round.practice]
            if visit and real is not None:
                visit(Replayed(person.participant, person.condition, real))
            if fault := _wrong_exclusion(person, real) or _wrong_time(person):
                problems.append(Problem("participants", person.row, person.participant, fault))
    problems += (Problem(*fault) for fault in answer_faults(dataset))
    problems.sort(key=_place)
    substitutions = list(dict.fromkeys(tasks.substitutes.values()))
    untimed = _count_untimed(dataset.participants)
    return Verification(
        problems, frozenset(failed), tasks.unchecked, substitutions, untimed, followed
    )


def _schedule(study: StudySettings, person: Any) -> tuple[Round, ...]:
    return study.design.schedule(person.condition, getattr(person, "block_order", "") or None)


class _Rows:
    """A table that is sorted by participant, ready to be taken a person at a time."""

    def __init__(self, table: pd.DataFrame) -> None:
        places = table.groupby("participant", sort=False).indices
        self.spans = {name: slice(int(at[0]), int(at[-1]) + 1) for name, at in places.items()}
        unchecked = ("participant", "elapsed_ms", "recorded_at")
        self._columns = {name: table[name].to_numpy() for name in table if name not in unchecked}

    def of(self, participant: str) -> list[Logged]:
        span = self.spans.get(participant, slice(0))
        rows = zip(*(each[span].tolist() for each in self._columns.values()), strict=True)
        names: list[Any] = list(self._columns)
        return [dict(zip(names, row, strict=False)) for row in rows]


class _Checker:
    def __init__(self, dataset: Dataset, trials: pd.DataFrame, tasks: Tasks) -> None:
        self._dataset, self._tasks, self._kind = dataset, tasks, dataset.kind
        self._trials, self._rounds = _Rows(trials), _Rows(dataset.rounds)

    def follow(self, person: Any) -> list[RoundLog] | None:
        """Their rounds as replayed, or `None` if there is no log or no code to replay it with."""
        study = self._dataset.studies[person.study_version]
        schedule = _schedule(study, person)
        trials, stated = self._trials.of(person.participant), self._rounds.of(person.participant)
        is_removed = self._dataset.public and person.exclusion_reason in WITHDRAWN
        if (person.erased or is_removed) and not (trials or stated):
            return None
        self._check_schedule(study, schedule, stated)
        tasks = [self._tasks.of(study, each.condition, each.practice) for each in schedule]
        if any(task is None for task in tasks):
            return None
        if trials and math.isnan(person.seed):
            raise MismatchError("participants", person.row, "seed is empty")
        own = next((file for file in study.code if file.endswith(".py")), None)
        with running(f"Replaying {person.participant} failed", own) if own else nullcontext():
            try:
                return self._replay(person, list(zip(schedule, tasks, strict=True)), trials, stated)
            except MismatchError as error:
                mismatch = error
        raise mismatch

    def _check_schedule(
        self, study: StudySettings, schedule: Sequence[Round], stated: list[Logged]
    ) -> None:
        key, table, _ = self._kind.keys
        for row in stated:
            if row[key] > len(schedule):
                fault = f"this is {key} {row[key]}, and their schedule has {len(schedule)}"
                raise MismatchError(table, row["row"], fault)
            require_cells(table, row, schedule_cells(study.design, schedule[row[key] - 1]))

    def _replay(
        self,
        person: Any,
        schedule: list[tuple[Round, Any]],
        trials: list[Logged],
        stated: list[Logged],
    ) -> list[RoundLog]:
        kind, (key, table, _) = self._kind, self._kind.keys
        start = self._trials.spans[person.participant].start if trials else 0
        logs = replay_trials(kind, schedule, int(person.seed), trials, start) if trials else []
        finished, rows = [log for log in logs if log.finished], {row[key]: row for row in stated}
        for log in finished:
            steps = trials[log.rows.start - start : log.rows.stop - start]
            if (row := rows.pop(log.round.number, None)) is None:
                fault = f"{key} {log.round.number} ends here, and has no row in the {table} table"
                raise MismatchError("trials", steps[-1]["row"], fault)
            ended = outcome(log.end, [step["response_ms"] for step in steps])
            require_cells(table, row, outcome_cells(kind, ended))
        for number, row in rows.items():
            fault = f"{key} {number} has an outcome, but its trials stop short of one"
            raise MismatchError(table, row["row"], fault)
        if person.finished_task != (len(finished) == len(schedule)):
            played = f"{len(finished)} of {len(schedule)} {kind.nouns.rounds}"
            fault = f"finished_task is {person.finished_task:d}, with {played}"
            raise MismatchError("participants", person.row, fault)
        return logs


def _require_stored_code(study: StudySettings, person: Any, tasks: Tasks, problem: Problem) -> None:
    """The fault may be in the analyst's file, which must not get anyone excluded."""
    for round in _schedule(study, person):
        if doubt := tasks.substitutes.get((study.version, round.condition)):
            raise InputError(
                f"{doubt} With it, the log does not follow: {problem} "
                f"Name the copy in {code_folder(study)} with --learner."
            ) from None


def _count_untimed(people: pd.DataFrame) -> int:
    finishers = people[people["finished_task"] & ~people["exclusion_reason"].isin(WITHDRAWN)]
    return int(finishers["task_finished_ms"].isna().sum())


def _wrong_time(person: Any) -> str | None:
    if person.task_finished_ms < 0 or person.completed_ms < max(0, person.task_finished_ms):
        return "their times run backwards, as when the server's clock is set back"
    return None


def _wrong_exclusion(person: Any, logs: list[RoundLog] | None) -> str | None:
    if logs is not None:
        idle_steps = sum(sum(map(log.task.is_idle, log.answers)) for log in logs)
        idle = person.finished_task and is_idle(idle_steps, sum(len(log.rows) for log in logs))
        if person.idle != idle:
            return differs("idle", person.idle, idle)
    reason = exclusion_reason(
        departure=person.departure,
        erased=person.erased,
        finished_task=person.finished_task,
        decision=person.decision,
        idle=person.idle,
        inattentive=getattr(person, "inattentive", False),
    )
    if person.exclusion_reason == "researcher" and not reason:
        return "excluded was set to 1 after the export"
    if person.exclusion_reason != reason:
        return differs("exclusion_reason", person.exclusion_reason, reason)
    return None
