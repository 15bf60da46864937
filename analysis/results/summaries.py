"""Descriptive tables. Each estimate has a 95% interval with the participant as the unit."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from analysis.models.intervals import mean_interval, rate_interval
from analysis.results.conditions import ConditionFacts

LONGEST_CURVE = 1000


def estimate(
    rows: pd.DataFrame,
    column: str,
    by: Sequence[str] = ("condition",),
    limits: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """The rate of a flag, or with `limits` the mean of a number that lies within them.

    The result is indexed by `by`, with the columns `column`, `column_low` and `column_high`.
    """
    groups = rows.groupby(list(by), observed=True)
    values = rows[column].to_numpy(dtype=float, na_value=np.nan)
    group, person = groups.ngroup().to_numpy(), pd.factorize(rows["participant"])[0]
    interval = rate_interval if limits is None else mean_interval
    found = np.full((groups.ngroups, 3), np.nan)
    for number in range(groups.ngroups):
        own = (group == number) & ~np.isnan(values)
        totals, counts = np.bincount(person[own], values[own]), np.bincount(person[own])
        found[number] = astuple(interval(totals, counts))
    columns = [column, f"{column}_low", f"{column}_high"]
    table = pd.DataFrame(found.clip(*limits or (0, 1)), groups.size().index, columns)
    return table.dropna(subset=column)


def outcome_table(
    dogs: pd.DataFrame, conditions: Sequence[ConditionFacts], by: Sequence[str] = ("condition",)
) -> pd.DataFrame:
    """The success rate, and the steps when successful, whose interval ends at the step limit."""
    limits = {x.name: x.settings.max_steps if x.settings else math.inf for x in conditions}
    longest = max([1, *limits.values()])
    counts = dogs.groupby(list(by), observed=True).agg(
        participants=("participant", "nunique"),
        dogs=("success", "size"),
        successes=("success", "sum"),
    )
    steps = estimate(dogs[dogs["success"] == 1], "steps", by, (1, longest))
    table = counts.join(estimate(dogs, "success", by)).join(steps).reset_index()
    own_limits = [limits.get(name, longest) for name in table["condition"]]
    return table.assign(steps_high=np.minimum(table["steps_high"], own_limits))


def curve_table(dogs: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The share of dogs trained by each step, beside the machine teacher's."""
    parts = []
    longest = int(dogs["steps"].fillna(1).max()) if len(dogs) else 1
    for facts in conditions:
        own = dogs[dogs["condition"] == facts.name]
        if own.empty:
            continue
        finishes = np.sort(own.loc[own["success"], "steps"].to_numpy(dtype=int))
        last = facts.settings.max_steps if facts.settings else longest
        steps = np.arange(1, last + 1) if last <= LONGEST_CURVE else np.union1d(finishes, [last])
        part = {
            "condition": facts.name,
            "step": steps,
            "trained": np.searchsorted(finishes, steps, side="right") / len(own),
            "baseline": facts.baseline.trained_by_step if facts.baseline else np.nan,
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
