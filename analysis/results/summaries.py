"""Descriptive tables. Each estimate has a 95% interval with the participant as the unit."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from analysis.models.intervals import mean_interval, rate_interval
from analysis.results.conditions import ConditionFacts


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
    for number, places in enumerate(pd.Series(group).groupby(group).indices.values()):
        own = places[~np.isnan(values[places])]
        totals, counts = np.bincount(person[own], values[own]), np.bincount(person[own])
        found[number] = astuple(interval(totals, counts))
    columns = [column, f"{column}_low", f"{column}_high"]
    table = pd.DataFrame(found.clip(*limits or (0, 1)), groups.size().index, columns)
    return table.dropna(subset=column)


def outcome_table(
    rounds: pd.DataFrame,
    conditions: Sequence[ConditionFacts],
    rounds_key: str,
    by: Sequence[str] = ("condition",),
) -> pd.DataFrame:
    """The success rate, `steps` when successful, `all_steps` over every round, and any score."""
    limits = {each.name: each.step_limit or math.inf for each in conditions}
    longest = max([1, *limits.values()])
    groups = rounds.groupby(list(by), observed=True)
    counts = {"participants": ("participant", "nunique"), rounds_key: ("success", "size")}
    # A mean over the rounds whose steps happen to be known would leave out failures.
    known = groups["steps"].transform("count") == groups["steps"].transform("size")
    found = [
        estimate(rounds, "success", by),
        estimate(rounds[rounds["success"] == 1], "steps", by, (1, longest)),
        estimate(
            rounds[known].rename(columns={"steps": "all_steps"}), "all_steps", by, (1, longest)
        ),
    ]
    if "score" in rounds:
        found.append(estimate(rounds, "score", by, (-math.inf, math.inf)))
    table = groups.agg(**counts, successes=("success", "sum"))
    for more in found:
        table = table.join(more)
    table = table.reset_index()
    own_limits = [limits.get(name, longest) for name in table["condition"]]
    highs = ("steps_high", "all_steps_high")
    return table.assign(**{name: np.minimum(table[name], own_limits) for name in highs})


def benchmark_table(outcomes: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """How many more steps people took than the machine teacher, both over every round."""
    teachers = [
        (each.name, first.teacher, first.source, first.success, first.steps, first.score)
        for each in conditions
        for first in each.benchmarks[:1]
    ]
    columns = [
        "condition",
        "teacher",
        "source",
        "teacher_success",
        "teacher_steps",
        "teacher_score",
    ]
    table = outcomes.filter(regex="^(condition|all_steps)").astype({"condition": str})
    machines = pd.DataFrame(teachers, columns=columns).astype(dict.fromkeys(columns[3:], float))
    table = table.merge(machines).dropna(subset="all_steps")
    return table.assign(
        **{
            f"extra_steps{end}": table[f"all_steps{end}"] - table["teacher_steps"]
            for end in ("", "_low", "_high")
        }
    )
