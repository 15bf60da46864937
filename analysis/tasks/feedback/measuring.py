"""The dog's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.models.trend import Trend, fit_trend
from analysis.results.kinds import Measures
from analysis.results.record import Results, Words, statistics_table
from analysis.tasks.feedback import baselines, day_summaries, scores, summaries
from analysis.tasks.feedback.conditions import describe, gamma_series

WORDS = Words(
    one="dog",
    many="dogs",
    achieved="trained {} of the dogs",
    success="Dogs trained",
    succeeded="Trained",
    idle="chose “Do nothing” on more than 90% of their steps",
    successful="trained",
)
TRIAL_COLUMNS = [
    "participant",
    "condition",
    "dog",
    "step",
    "tile",
    "action",
    "feedback",
    "do_nothing",
]


@dataclass(frozen=True, eq=False)
class DogFindings:
    baseline: dict[str, Any]
    trends: list[Trend]
    tests: pd.DataFrame
    baselines: pd.DataFrame
    published: pd.DataFrame
    no_model: pd.DataFrame
    trained_by_step: pd.DataFrame
    feedback: pd.DataFrame
    regret: pd.DataFrame
    strategies: pd.DataFrame
    accounts: pd.DataFrame
    assumed: pd.DataFrame
    days: pd.DataFrame
    by_day: pd.DataFrame
    circling: pd.DataFrame

    @property
    def published_steps(self) -> float | None:
        """The published baseline, if it holds for every condition."""
        return _shared(self.baselines["published_steps"])

    @property
    def exact_steps(self) -> float | None:
        """The optimal teacher's expected steps, if they are the same in every condition."""
        return _shared(self.baselines["steps"].where(self.baselines["exact"]))


def summarise(results: Results) -> Results:
    conditions = results.conditions
    machines = baselines.baseline_table(conditions)
    dogs = _having(_over_baselines(results.rounds, machines), scores.DOG_SCORES)
    costs = dogs.groupby("participant")[scores.COSTS].sum(min_count=1)
    people = _having(results.participants.join(costs, on="participant"), scores.PERSON_SCORES)
    logged = results.trials if len(results.trials.columns) else pd.DataFrame(columns=TRIAL_COLUMNS)
    trials = _having(logged, scores.TRIAL_SCORES)
    trends = [fit_trend(dogs, series, within=True) for series in gamma_series(conditions)]
    names, days = [each.name for each in conditions], day_summaries.day_table(trials, conditions)
    found = DogFindings(
        baseline={},
        trends=trends,
        tests=statistics_table(
            [
                ("success", f"gamma trend, {x.test}", x.chi2 or x.F, x.df1, x.df2, x.p)
                for each in trends
                if (x := each.test)
            ]
        ),
        baselines=machines,
        published=baselines.published_table(conditions),
        no_model=baselines.no_model_table(conditions),
        trained_by_step=summaries.curve_table(dogs, conditions),
        feedback=summaries.feedback_table(trials, conditions),
        regret=summaries.regret_table(dogs),
        strategies=summaries.strategy_table(dogs),
        accounts=summaries.account_table(people[people["condition"].isin(names)]),
        assumed=summaries.share_table(people, names),
        days=days,
        by_day=day_summaries.by_day_table(days),
        circling=day_summaries.circling_table(dogs),
    )
    shared = {"published_steps": found.published_steps, "exact_steps": found.exact_steps}
    found = replace(found, baseline=shared | {"conditions": machines})
    return replace(results, participants=people, rounds=dogs, trials=trials, own=found)


def _over_baselines(dogs: pd.DataFrame, machines: pd.DataFrame) -> pd.DataFrame:
    """Add the steps over each baseline. For a failed dog, that is a lower bound."""
    own = machines.set_index("condition").loc[dogs["condition"]]
    return dogs.assign(
        over_published=dogs["steps"] - own["published_steps"].to_numpy(),
        over_computed=dogs["steps"] - own["steps"].to_numpy(),
    )


def _having(table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """With these columns last, even if nobody could be scored."""
    others = [name for name in table if name not in columns]
    return table.reindex(columns=[*others, *columns]).astype(columns)


def _shared(values: "pd.Series[float]") -> float | None:
    return float(values.iloc[0]) if values.notna().all() and values.nunique() == 1 else None


COLUMNS = (
    *scores.TRIAL_SCORES,
    *scores.DOG_SCORES,
    *scores.PERSON_SCORES,
    "solo",
    "over_published",
    "over_computed",
)
MEASURES = Measures(
    words=WORDS,
    # Training in days has a set length.
    steps_matter=lambda settings: not (settings and settings.in_days),
    describe=describe,
    benchmark=baselines.benchmark,
    score=scores.score,
    summarise=summarise,
    columns=COLUMNS,
)
