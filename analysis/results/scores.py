"""Score each step, dog and person as their log is replayed."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.dataset.replay import Replayed
from teaching.feedback.accounts import ACCOUNTS, fit_accounts
from teaching.feedback.decisions import Decision, review
from teaching.feedback.optimal import why_not_exact
from teaching.feedback.regret import StepScore, score_steps
from teaching.feedback.strategies import led_away_first, rewarded_positive_cycle

DOG_SCORES = {
    "regret": float,
    "out_of_reach": float,
    "led_away": "boolean",
    "positive_cycle": "boolean",
}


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

    def steps(self) -> pd.DataFrame:
        """A row for each row of the trials table."""
        return pd.DataFrame(self._steps, columns=list(StepScore._fields))

    def dogs(self) -> pd.DataFrame:
        types = {"participant": str, "dog": int, **DOG_SCORES}
        return pd.DataFrame(self._dogs, columns=list(types)).astype(types)

    def people(self) -> pd.DataFrame:
        types = {"participant": str, "account": object} | {f"p_{name}": float for name in ACCOUNTS}
        return pd.DataFrame(self._people, columns=list(types)).astype(types)


def account_table(people: pd.DataFrame) -> pd.DataFrame:
    """How many participants each account fits best. One that was not offered has no row."""
    rows = []
    for condition, own in people[people["account"].notna()].groupby("condition", observed=True):
        for account in ACCOUNTS:
            if (chances := own[f"p_{account}"]).notna().any():
                best = own["account"] == account
                rows.append((condition, account, best.sum(), best.mean(), chances.mean()))
    columns = ["condition", "account", "participants", "share", "mean_probability"]
    return pd.DataFrame(rows, columns=columns)
