"""Each route's scores, and their means by condition, by rule and by person."""

from dataclasses import dataclass, replace
from functools import cache
from math import inf, log2

import pandas as pd

from analysis.results.kinds import Measures
from analysis.results.record import Results, Words
from analysis.results.summaries import estimate
from analysis.tasks.meadow.reading import read_routes
from teaching.demonstration.meadow.scoring import Scores, score_route
from teaching.demonstration.meadow.world import COLOURS, GOAL_POINTS

LIMITS = {
    "belief": (0, 1),
    "best_belief": (0, 1),
    "shortfall": (-1, 1),
    "steps": (1, inf),
    "revisits": (0, inf),
    "colours": (0, len(COLOURS)),
    "colour_share": (0, 1),
    "colour_entropy": (0, log2(len(COLOURS))),
    "points": (-inf, GOAL_POINTS),
}


@dataclass(frozen=True, eq=False)
class RouteFindings:
    measures: pd.DataFrame
    rules: pd.DataFrame


def summarise(results: Results) -> Results:
    rounds = results.rounds
    if rounds.empty:
        return replace(results, own=RouteFindings(pd.DataFrame(), pd.DataFrame()))
    scores = pd.DataFrame(map(cache(score_route), rounds["rule"], rounds["moves"]), rounds.index)
    rounds = rounds.join(scores.astype({"best_belief": float, "shortfall": float}))
    means = rounds.groupby("participant")[["belief", "shortfall"]].mean().add_prefix("mean_")
    return replace(
        results,
        rounds=rounds,
        participants=results.participants.join(means, on="participant"),
        own=RouteFindings(_means(rounds, ["condition"]), _means(rounds, ["rule", "condition"])),
    )


def _means(rounds: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    table = rounds.groupby(by, observed=True).size().to_frame("rounds")
    for column, limits in LIMITS.items():
        table = table.join(estimate(rounds, column, by, limits))
    return table.reset_index()


MEASURES = Measures(
    words=Words(
        achieved="reached the goal in {} of the rounds",
        success="Reached the goal",
        succeeded="Reached the goal",
        successful="completed",
    ),
    summarise=summarise,
    outcomes=("belief", "shortfall", "steps", "revisits", "colours"),
    columns=(*Scores._fields, "mean_belief", "mean_shortfall"),
    read_csv=read_routes,
)
