"""How training went and how people taught, by condition."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.results.conditions import ConditionFacts
from analysis.results.summaries import estimate
from teaching.feedback.accounts import ACCOUNTS, TIE

LONGEST_CURVE = 1000


def curve_table(dogs: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The share of dogs trained by each step, beside the machine teacher's."""
    parts = []
    longest = int(dogs["steps"].fillna(1).max()) if len(dogs) else 1
    for facts in conditions:
        own = dogs[dogs["condition"] == facts.name]
        if own.empty:
            continue
        finishes = np.sort(own.loc[own["success"], "steps"].to_numpy(dtype=int))
        last = facts.step_limit or longest
        steps = np.arange(1, last + 1) if last <= LONGEST_CURVE else np.union1d(finishes, [last])
        part = {
            "condition": facts.name,
            "step": steps,
            "trained": np.searchsorted(finishes, steps, side="right") / len(own),
            "baseline": facts.own.baseline.trained_by_step if facts.own else np.nan,
        }
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def feedback_table(trials: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The feedback given to each action on each tile. "Do nothing" counts as zero."""
    by = ["condition", "tile", "action"]
    kinds = trials.assign(rewarded=trials["feedback"] > 0, punished=trials["feedback"] < 0)
    shares = kinds.groupby(by, observed=True).agg(
        steps=("feedback", "size"),
        rewarded=("rewarded", "mean"),
        punished=("punished", "mean"),
        do_nothing=("do_nothing", "mean"),
    )
    table = estimate(trials, "feedback", by, (-1, 1)).join(shares).reset_index()
    gardens = {each.name: each.settings.garden.build() for each in conditions if each.settings}
    targets = {
        (name, tile, garden.actions[action])
        for name, garden in gardens.items()
        for tile in garden.tiles
        for action in garden.targets[tile]
    }
    table.insert(3, "target", [key in targets for key in table[by].itertuples(False, None)])
    return table


def regret_table(dogs: pd.DataFrame) -> pd.DataFrame:
    """Mean regret and out-of-reach cost per dog, failed dogs included."""
    regret, out_of_reach = (
        estimate(dogs, column, limits=(0, math.inf)) for column in ("regret", "out_of_reach")
    )
    return regret.join(out_of_reach).reset_index()


def strategy_table(dogs: pd.DataFrame) -> pd.DataFrame:
    """The share of dogs led away from home first, and rewarded round a cycle."""
    return estimate(dogs, "led_away").join(estimate(dogs, "positive_cycle")).reset_index()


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
