"""Training in days, as tables: each day of each dog, and by condition."""

import math
from collections.abc import Sequence

import pandas as pd

from analysis.results.conditions import ConditionFacts
from analysis.results.summaries import estimate

KEYS = ["participant", "condition", "dog", "day"]
MEASURES = {
    "solo": None,
    "went_home": None,
    "on_path": (0, 1),
    "went_in": (0, 1),
    "steps": (1, math.inf),
    "feedback": (-math.inf, math.inf),
}
"""Each measure of a day, with its limits if it is not a flag."""


def day_table(trials: pd.DataFrame, conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """A row for each day of each dog."""
    gardens = {x.name: x.settings.garden.build() for x in conditions if x.settings}
    if "solo" not in trials or trials["day"].isna().all():
        return pd.DataFrame(columns=[*KEYS, *MEASURES])
    trials = trials.dropna(subset="day")
    flowers = [(name, tile) for name, garden in gardens.items() for tile in garden.flowers]
    doorsteps = [(name, tile) for name, garden in gardens.items() for tile in garden.doorsteps]

    def among(column: str, places: list[tuple[str, int]]) -> "pd.Series[bool]":
        return pd.Series(trials.set_index(["condition", column]).index.isin(places), trials.index)

    home = trials["went_home"].astype(bool)
    marked = trials.assign(
        on_path=home | ~among("next_tile", flowers),
        went_in=home.astype(float).where(among("tile", doorsteps) & ~among("tile", flowers)),
    )
    days = marked.groupby(KEYS, observed=True).agg(
        solo=("solo", "max"),
        went_home=("went_home", "max"),
        on_path=("on_path", "mean"),
        went_in=("went_in", "mean"),
        steps=("step", "size"),
        feedback=("feedback", "sum"),
    )
    return days.reset_index().astype({"day": int})


def by_day_table(days: pd.DataFrame) -> pd.DataFrame:
    if days.empty:
        return pd.DataFrame(columns=["condition", "day"])
    by = ["condition", "day"]
    found = days.groupby(by, observed=True).agg(participants=("participant", "nunique"))
    for name, limits in MEASURES.items():
        found = found.join(estimate(days, name, by, limits))
    return found.reset_index()


def circling_table(dogs: pd.DataFrame) -> pd.DataFrame:
    """The share of people whose feedback would keep a maximising dog walking in circles."""
    people = dogs.dropna(subset="pays_to_circle").drop_duplicates(["participant", "condition"])
    return estimate(people, "pays_to_circle").reset_index()
