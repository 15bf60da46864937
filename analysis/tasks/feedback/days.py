"""What Ho et al. (2019) measure of a dog that is trained in days."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from analysis.report.apa import percent, whole
from analysis.report.blocks import Figure, Section, Table
from analysis.report.outcomes import spread
from analysis.report.tables import estimate, label, show, table
from analysis.results import summaries
from analysis.results.conditions import ConditionFacts
from analysis.results.record import Results
from analysis.tasks.feedback import days_figures as figures

REFERENCE = Markup(
    "Ho, M. K., Cushman, F., Littman, M. L., &amp; Austerweil, J. L. (2019). People teach with "
    "rewards and punishments as communication, not reinforcements. <i>Journal of Experimental "
    "Psychology: General</i>. https://doi.org/10.1037/xge0000569"
)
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
    if "day" not in trials or trials["day"].isna().all():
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
        found = found.join(summaries.estimate(days, name, by, limits))
    return found.reset_index()


def circling_table(dogs: pd.DataFrame) -> pd.DataFrame:
    """The share of people whose feedback would keep a maximising dog walking in circles."""
    people = dogs.dropna(subset="pays_to_circle").drop_duplicates(["participant", "condition"])
    return summaries.estimate(people, "pays_to_circle").reset_index()


def section(results: Results) -> Section:
    by_day = results.own.by_day
    curves = Figure(
        "days",
        "The dog, day by day",
        figures.by_day,
        "Curves over the days for each condition. The next table has the last day’s numbers.",
        "Alone, the dog makes no random moves; it succeeds if it would then surely go home by the "
        "targets. Intervals are in tables/by_day.csv.",
        shown=not by_day.empty and by_day["day"].max() > 1,
    )
    moves = Figure(
        "moves",
        "Feedback by move",
        figures.moves,
        "A map of the garden for each condition, with an arrow for each move.",
        "Each arrow is coloured and labelled by its mean feedback over all steps. Outlined arrows "
        "are the targets, shaded tiles are flowers, and a missing arrow was never seen.",
        shown=figures.can_map(results),
    )
    return Section(
        "days", "Training in days", [curves, _last_day(results), moves, _cycles(results)]
    )


def _last_days(results: Results) -> pd.DataFrame:
    """Of the dogs that learn."""
    by_day = results.own.by_day
    last = by_day.drop_duplicates("condition", keep="last")
    return last.dropna(subset="solo") if len(last) else last


def _last_day(results: Results) -> Table:
    columns = {
        "Condition": label(results),
        "Day": show("day", whole),
        "Would go home alone": estimate("solo", rate=True),
        "Got home": estimate("went_home", rate=True),
        "Steps": estimate("steps"),
        "Steps off the flowers": estimate("on_path", rate=True),
        "Went in": estimate("went_in", rate=True),
    }
    note = Markup(
        "With 95% confidence intervals. <i>Went in</i>: of a dog’s moves from the path beside the "
        "door, the share that went through it."
    )
    return table("last_day", "The last day", _last_days(results), columns, note)


def _cycles(results: Results) -> Table:
    rows = results.own.circling.merge(results.own.strategies, how="left")
    columns = {
        "Condition": label(results),
        "Participants whose feedback pays to circle": estimate("pays_to_circle", rate=True),
        "Dogs rewarded round a cycle": estimate("positive_cycle", rate=True),
    }
    note = Markup(
        "With 95% confidence intervals. <i>Pays to circle</i>: if each move earned a person’s mean "
        "feedback for it, and unseen moves 0, the best policy (γ = 0.99) would never go home. "
        "<i>Rewarded round a cycle</i>: within a day, the dog came back to a tile at a net reward."
    )
    return table("cycles", "Positive cycles", rows, columns, note)


def sentences(results: Results) -> Iterator[str]:
    last = _last_days(results)
    for column, text in (
        ("went_home", "On the last day, the share of dogs that got home was {}."),
        ("on_path", "The share of that day’s steps that kept off the flowers was {}."),
    ):
        if len(last) and (column != "on_path" or figures.has_flowers(results)):
            extent = spread(results, last, column, rate=True) or percent(last[column].iloc[0])
            yield text.format(extent)
    marked = results.rounds.dropna(subset="pays_to_circle")
    if len(marked):
        circles = marked.groupby("participant")["pays_to_circle"].any()
        yield (
            f"The feedback of {whole(circles.sum())} of {whole(len(circles))} participants "
            f"({percent(circles.mean())}) held a positive cycle: a dog that maximised it "
            "(γ = 0.99) would never go home."
        )
