"""How training went and how people taught, by condition."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.results.conditions import ConditionFacts
from analysis.results.summaries import estimate
from analysis.tasks.feedback.scores import ASSUMPTION_CHANCES
from teaching.feedback.accounts import ACCOUNTS, ASSUMPTIONS, TIE, UNCLEAR
from teaching.feedback.shares import estimate_shares

LONGEST_CURVE = 1000
EVERYONE = "(all)"
"""No condition can have this name."""


def curve_table(dogs: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The share of dogs trained by each step, beside the machine teacher's."""
    parts = []
    longest = int(dogs["steps"].fillna(1).max()) if len(dogs) else 1
    for facts in conditions:
        own = dogs[dogs["condition"] == facts.name]
        if own.empty or (facts.settings and facts.settings.in_days):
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


def strongest(conditions: Sequence[ConditionFacts]) -> float:
    """The largest reward or punishment that any control gives."""
    return float(
        max([1, *(abs(f) for x in conditions if x.settings for f in x.settings.feedbacks)])
    )


def feedback_table(trials: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The feedback given to each action on each tile. "Do nothing" counts as zero."""
    by, most = ["condition", "tile", "action"], strongest(conditions)
    kinds = trials.assign(rewarded=trials["feedback"] > 0, punished=trials["feedback"] < 0)
    shares = kinds.groupby(by, observed=True).agg(
        steps=("feedback", "size"),
        rewarded=("rewarded", "mean"),
        punished=("punished", "mean"),
        do_nothing=("do_nothing", "mean"),
    )
    table = estimate(trials, "feedback", by, (-most, most)).join(shares).reset_index()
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
    cycles = estimate(dogs, "positive_cycle")
    return estimate(dogs, "led_away").reindex(cycles.index).join(cycles).reset_index()


def account_table(people: pd.DataFrame) -> pd.DataFrame:
    """How many participants each account fits best. One that was not offered has no row."""
    rows = []
    fitted = people[people["account"].notna()]
    for condition, own in fitted.groupby("condition", observed=True):
        for account in ACCOUNTS:
            if (chances := own[f"p_{account}"]).notna().any():
                best = own["account"] == account
                rows.append((condition, account, best.sum(), best.mean(), chances.mean()))
        if (tied := own["account"] == TIE).any():
            rows.append((condition, TIE, tied.sum(), tied.mean(), np.nan))
    columns = ["condition", "account", "participants", "share", "mean_probability"]
    return pd.DataFrame(rows, columns=columns)


def share_table(people: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    """Each assumption's share of the whole sample, and of each condition that is between people."""
    # The sampler's draws follow the rows, whose order a public export does not keep.
    fitted = people[people["assumed"].notna()].sort_values(
        [*ASSUMPTION_CHANCES.values(), "condition"]
    )
    apart = fitted[fitted["condition"].isin(conditions)]
    names = [name for name in conditions if name in set(apart["condition"])]
    rows = [fitted.assign(condition=EVERYONE), *[apart] * (len(names) > 1)]
    both = pd.concat([each.astype({"condition": str}) for each in rows])
    order = [EVERYONE, *names * (len(names) > 1)]
    columns = ["condition", "assumed", "participants", "share", "share_low", "share_high"]
    if fitted.empty:
        return pd.DataFrame(columns=columns)
    groups = pd.Categorical(both["condition"], order).codes.astype(np.intp)
    shares = estimate_shares(both[list(ASSUMPTION_CHANCES.values())].to_numpy(float), groups)
    counts = both.groupby(["condition", "assumed"]).size().to_dict()
    found = [
        (condition, name, counts.get((condition, name), 0), *share)
        for condition, own in zip(order, shares, strict=True)
        for name, share in zip([*ASSUMPTIONS, UNCLEAR], [*own, [np.nan] * 3], strict=True)
        if name == UNCLEAR or not np.isnan(share[0])
    ]
    return pd.DataFrame(found, columns=columns)
