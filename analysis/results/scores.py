"""Score each step, dog and person as their log is replayed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.model import Dataset
from analysis.dataset.replay import Replayed
from analysis.dataset.verify import Verification, verify_dataset
from teaching.feedback.accounts import ACCOUNTS, TIE, fit_accounts
from teaching.feedback.decisions import Decision, review
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.regret import StepScore, score_steps
from teaching.feedback.strategies import led_away_first, rewarded_positive_cycle

DOG_SCORES = {
    "regret": float,
    "out_of_reach": float,
    "led_away": "boolean",
    "positive_cycle": "boolean",
}
TRIAL_COLUMNS = ["participant", "dog", "step", "tile", "action", "feedback", "do_nothing"]
PEOPLE_PER_JOB = 100


@dataclass(frozen=True)
class Scores:
    replay: Verification
    trials: pd.DataFrame
    dogs: pd.DataFrame
    people: pd.DataFrame


def scoring_jobs(dataset: Dataset, learners: Sequence[Path]) -> list[Callable[[], Scores]]:
    """The replay, in parts that can run side by side."""
    if dataset.trials is None:
        return []
    people = dataset.participants
    batches = pd.Series(np.arange(len(people)) // PEOPLE_PER_JOB, people["participant"])
    tables = {"participants": people, "dogs": dataset.dogs, "trials": dataset.trials}
    owners = {name: table["participant"].map(batches).to_numpy() for name, table in tables.items()}
    jobs: list[Callable[[], Scores]] = []
    for batch in batches.unique():
        own, dogs, trials = (table[owners[name] == batch] for name, table in tables.items())
        part = replace(dataset, participants=own, dogs=dogs, trials=None, survey=None, quiz=None)
        jobs.append(partial(_score, part, trials.reset_index(drop=True), learners))
    return jobs


def _score(dataset: Dataset, trials: pd.DataFrame, learners: Sequence[Path]) -> Scores:
    people = dataset.participants
    scorer = Scorer(set(people.loc[people["exclusion_reason"] == "", "participant"]), len(trials))
    replay = verify_dataset(replace(dataset, trials=trials), learners, scorer.visit)
    return scorer.scores(replay, trials)


def combine(parts: Sequence[Scores]) -> Scores:
    """With no parts, as for a table of dogs, the tables have their columns and no rows."""
    if not parts:
        nothing = Verification([], frozenset(), {}, [], 0)
        return Scorer((), 0).scores(nothing, pd.DataFrame(columns=TRIAL_COLUMNS))
    replays = [part.replay for part in parts]
    replay = Verification(
        problems=[problem for each in replays for problem in each.problems],
        failed=frozenset(name for each in replays for name in each.failed),
        unchecked={name: why for each in replays for name, why in each.unchecked.items()},
        notes=list(dict.fromkeys(note for each in replays for note in each.notes)),
        trials=sum(each.trials for each in replays),
    )
    trials, dogs, people = (
        pd.concat([getattr(part, name) for part in parts], ignore_index=True)
        for name in ("trials", "dogs", "people")
    )
    return Scores(replay, trials, dogs, people)


class Scorer:
    """Pass `visit` to the replay. Regret stays empty where there is no exact optimum."""

    def __init__(self, wanted: Collection[str], trials: int) -> None:
        self._wanted = wanted
        self._steps = np.full((trials, len(StepScore._fields)), np.nan)
        self._dogs: list[tuple[object, ...]] = []
        self._people: list[dict[str, object]] = []

    def visit(self, person: Replayed) -> None:
        if person.participant not in self._wanted:
            return
        task, exact = person.task, not why_not_exact(person.task)
        everything: list[Decision] = []
        for log in person.dogs:
            moves = [state.move for state in log.states if state.move]
            steps = list(zip(moves, log.feedbacks, strict=False))
            decisions = review(task, steps)
            everything += decisions
            scores = self._steps[log.rows.start : log.rows.stop]
            if exact:
                scores[:] = score_steps(task, decisions)
            _, regret, out_of_reach = scores.sum(axis=0)
            marks = led_away_first(task.garden, steps), rewarded_positive_cycle(steps)
            self._dogs.append((person.participant, log.number, regret, out_of_reach, *marks))
        fit = fit_accounts(task, everything)
        chances = {f"p_{name}": chance for name, chance in fit.probabilities.items()}
        self._people.append({"participant": person.participant, "account": fit.best, **chances})

    def scores(self, replay: Verification, trials: pd.DataFrame) -> Scores:
        steps = pd.DataFrame(self._steps, columns=list(StepScore._fields))
        dog: dict[str, Any] = {"participant": str, "dog": int, **DOG_SCORES}
        person = {"participant": str, "account": object} | {f"p_{name}": float for name in ACCOUNTS}
        return Scores(
            replay,
            trials[TRIAL_COLUMNS].join(steps),
            pd.DataFrame(self._dogs, columns=list(dog)).astype(dog),
            pd.DataFrame(self._people, columns=list(person)).astype(person),
        )


def account_table(people: pd.DataFrame) -> pd.DataFrame:
    """How many participants each account fits best. One that was not offered has no row."""
    rows = []
    for condition, own in people[people["account"].notna()].groupby("condition", observed=True):
        for account in ACCOUNTS:
            if (chances := own[f"p_{account}"]).notna().any():
                best = own["account"] == account
                rows.append((condition, account, best.sum(), best.mean(), chances.mean()))
        if (tied := own["account"] == TIE).any():
            rows.append((condition, TIE, tied.sum(), tied.mean(), np.nan))
    columns = ["condition", "account", "participants", "share", "mean_probability"]
    return pd.DataFrame(rows, columns=columns)
