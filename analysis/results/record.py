"""Everything that an analysis finds, and its form as `results.json`."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from analysis.models.steps import StepsModel
from analysis.models.success import SuccessModel, Trend
from analysis.results.conditions import ConditionFacts
from analysis.results.survey import Answers, survey_table
from teaching.feedback.settings import QLearning

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Results:
    """A table that the data cannot supply is empty."""

    name: str
    simulated: bool
    test_runs: bool
    """Whether previews or bots are among the participants analysed."""
    conditions: list[ConditionFacts]
    notes: list[str]
    """What limits the analysis, such as a log that fails replay."""
    selection: list[str]
    """Those of the notes that say which waves, versions or tests were left out."""
    history: list[str]
    """Pooled versions and waves, unblinding, and changes after launch."""
    software: dict[str, str]
    replayed: bool

    success: SuccessModel
    steps: StepsModel
    trends: list[Trend]
    survey: list[Answers]

    participants: pd.DataFrame
    dogs: pd.DataFrame
    trials: pd.DataFrame
    flow: pd.DataFrame
    bounds: pd.DataFrame
    overall: pd.DataFrame
    outcomes: pd.DataFrame
    baselines: pd.DataFrame
    published: pd.DataFrame
    no_model: pd.DataFrame
    trained_by_step: pd.DataFrame
    learning: pd.DataFrame
    feedback: pd.DataFrame
    regret: pd.DataFrame
    strategies: pd.DataFrame
    accounts: pd.DataFrame
    versions: pd.DataFrame
    changes: pd.DataFrame
    replay_problems: pd.DataFrame

    @property
    def caveat(self) -> str | None:
        """What every page and figure must say when the data are not from real participants."""
        return "Simulated data" if self.simulated else "Test runs" if self.test_runs else None

    @property
    def labels(self) -> dict[str, str]:
        return {each.name: each.label for each in self.conditions}

    def covers_all_q_learners(self, trend: Trend) -> bool:
        learners = (each.settings.learner for each in self.conditions if each.settings)
        return len(trend.conditions) == sum(isinstance(each, QLearning) for each in learners)

    @property
    def published_steps(self) -> float | None:
        """The published baseline, if it holds for every condition."""
        return _shared(self.baselines["published_steps"])

    @property
    def exact_steps(self) -> float | None:
        """The optimal teacher's expected steps, if they are the same in every condition."""
        return _shared(self.baselines["steps"].where(self.baselines["exact"]))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its CSV file."""
        own = {name: value for name, value in vars(self).items() if isinstance(value, pd.DataFrame)}
        return own | {
            "success_estimates": pd.DataFrame(map(asdict, self.success.conditions)),
            "success_pairs": pd.DataFrame(map(asdict, self.success.pairwise)),
            "steps_estimates": pd.DataFrame(map(asdict, self.steps.conditions)),
            "steps_pairs": pd.DataFrame(map(asdict, self.steps.pairwise)),
            "tests": self._tests(),
            "survey": survey_table(self.survey),
        }

    def to_json(self) -> dict[str, Any]:
        """The numbers as plain data. It has no row for any one person, and no typed text."""
        counts = self.outcomes[["condition", "participants", "dogs", "successes"]]
        return {
            "pawlab_results": FORMAT,
            "name": self.name,
            "simulated": self.simulated,
            "test_runs": self.test_runs,
            "notes": self.notes,
            "history": self.history,
            "baseline": {
                "published_steps": self.published_steps,
                "exact_steps": self.exact_steps,
                "conditions": _records(self.baselines),
            },
            "counts": _records(counts),
            "success": asdict(self.success),
            "steps": asdict(self.steps),
            "trends": [asdict(trend) for trend in self.trends],
            **{name: _records(getattr(self, name)) for name in _SUMMARIES},
            "survey": _records(survey_table(self.survey)),
            "changes": _records(self.changes.filter(["change", "kind", "action", "enrolled"])),
            "software": self.software,
        }

    def _tests(self) -> pd.DataFrame:
        rows: list[tuple[object, ...]] = [
            (outcome, name, test.chi2, test.df, None, test.p)
            for outcome, name, test in (
                ("success", "Wald", self.success.wald),
                ("success", "likelihood ratio", self.success.lrt),
                ("success", "Wald, by quadrature", self.success.wald_quadrature),
                *(("success", "gamma trend, likelihood ratio", each.lrt) for each in self.trends),
            )
            if test
        ]
        if anova := self.steps.anova:
            rows.append(("steps", "F", anova.F, anova.df1, anova.df2, anova.p))
        return pd.DataFrame(rows, columns=["outcome", "test", "statistic", "df", "df2", "p"])


_SUMMARIES = (
    "flow",
    "bounds",
    "overall",
    "outcomes",
    "published",
    "no_model",
    "trained_by_step",
    "learning",
    "feedback",
    "regret",
    "strategies",
    "accounts",
    "versions",
)


def _shared(values: "pd.Series[float]") -> float | None:
    return float(values.iloc[0]) if values.notna().all() and values.nunique() == 1 else None


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
