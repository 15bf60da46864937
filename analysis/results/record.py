"""Everything that an analysis finds, and its form as `results.json`."""

import re
from dataclasses import dataclass, field, is_dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.dataset.model import StudySettings
from analysis.models.steps import StepsModel
from analysis.models.success import SuccessModel
from analysis.results.conditions import ConditionFacts
from analysis.results.planning import Analyses
from analysis.results.survey import Answers, survey_table, typed_table
from teaching.tasks.factors import Factor
from teaching.tasks.kinds import Keys

FORMAT = 1
PERSONAL = ("participants", "rounds", "trials", "changes", "replay_problems")
"""The tables with rows for single people, which stay out of `results.json`."""


@dataclass(frozen=True)
class Words:
    """How a task speaks of its rounds."""

    one: str = "round"
    many: str = "rounds"
    achieved: str = "succeeded in {} of the rounds"
    """Follows "Participants", with a percentage or a count in the gap."""
    success: str = "Success rate"
    """Names the success rate, on an axis or a tile."""
    succeeded: str = "Succeeded"
    """Heads a column of yes and no."""
    idle: str = "declined to teach on more than 90% of their steps"
    """Follows "who", for those that the task's own rule excludes."""
    successful: str = "successful"
    """Follows "No round was"."""


@dataclass(frozen=True, eq=False)
class Results:
    """A table that the data cannot supply is empty."""

    name: str
    kind: str
    keys: Keys
    """What the tables call the rounds, and the column that numbers them."""
    words: Words
    simulated: bool
    test_runs: bool
    """Whether previews or bots are among the participants analysed."""
    studies: list[StudySettings]
    """The versions that those analysed took part in, or the one named for a CSV."""
    factors: tuple[Factor, ...]
    conditions: list[ConditionFacts]
    notes: list[str]
    """What limits the analysis, such as a log that fails replay."""
    selection: list[str]
    """Those of the notes that say which waves, versions or tests were left out."""
    passed_over: int
    """How many real participants of the waves analysed that selection left out."""
    history: list[str]
    """Pooled versions and waves, unblinding, and changes after launch."""
    software: dict[str, str]
    replayed: bool
    put_back: dict[str, int]
    """For each rule of exclusion, how many whom it caught the researchers chose to keep."""

    success: SuccessModel
    steps: StepsModel
    survey: list[Answers]

    participants: pd.DataFrame
    rounds: pd.DataFrame
    trials: pd.DataFrame
    flow: pd.DataFrame
    bounds: pd.DataFrame
    overall: pd.DataFrame
    outcomes: pd.DataFrame
    benchmarks: pd.DataFrame
    learning: pd.DataFrame
    scales: pd.DataFrame
    versions: pd.DataFrame
    changes: pd.DataFrame
    replay_problems: pd.DataFrame

    steps_matter: bool = True
    """False where fewer steps is no aim of the task, so that they are neither tested nor drawn."""
    analyses: Analyses = field(default_factory=Analyses)
    departures: list[str] = field(default_factory=list)
    """From the plan, if the study declared one."""
    own: Any = None
    """The task's findings: a dataclass, with no row for any one person. Each field is a key of
    `results.json` and an attribute of the results, and each DataFrame is a table too."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            # Unpickling asks for attributes before there are any fields.
            if "keys" not in vars(self):
                raise AttributeError(name)
            if name == self.keys.rounds:
                return self.rounds
            if hasattr(self.own, name):
                return getattr(self.own, name)
            raise AttributeError(f"These results have no {name!r}.")

    @property
    def caveat(self) -> str | None:
        """What every page and figure must say when the data are not from real participants."""
        return "Simulated data" if self.simulated else "Test runs" if self.test_runs else None

    @property
    def labels(self) -> dict[str, str]:
        return {each.name: each.label for each in self.conditions}

    @property
    def is_within(self) -> bool:
        """Whether people meet more than one condition."""
        return not set(self.flow["condition"]) <= set(self.labels)

    @property
    def is_one_way(self) -> bool:
        """Whether comparing whole conditions, between people, says all that the design asks."""
        return len(self.factors) <= 1 and not self.is_within

    @property
    def has_all_steps(self) -> bool:
        """A bare table may omit the steps of its failures."""
        return bool(self.rounds["steps"].notna().all())

    def labelled(self, note: str) -> str:
        """A model's note, with the conditions that it quotes called what the report calls them."""
        labels = self.labels
        return re.sub("“(.+?)”", lambda name: f"“{labels.get(name[1], name[1])}”", note)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its CSV file."""
        found = {name: value for name, value in vars(self).items() if _is_table(value)}
        found[self.keys.rounds] = found.pop("rounds")
        found |= {
            "success_estimates": pd.DataFrame(map(vars, self.success.conditions)),
            "success_pairs": pd.DataFrame(map(vars, self.success.pairwise)),
            "steps_estimates": pd.DataFrame(map(vars, self.steps.conditions)),
            "steps_pairs": pd.DataFrame(map(vars, self.steps.pairwise)),
            "tests": self._tests(),
            **self.analyses.tables(),
            "survey": survey_table(self.survey),
            "typed_answers": typed_table(self.survey),
        }
        for name, table in self._own().items():
            if _is_table(table):
                parts = [each for each in (found.get(name, table[:0]), table) if len(each)]
                found[name] = pd.concat(parts, ignore_index=True) if parts else table
        return found

    def to_json(self) -> dict[str, Any]:
        """The numbers as plain data. It has no row for any one person, and no typed text."""
        summaries = {k: v for k, v in vars(self).items() if _is_table(v) and k not in PERSONAL}
        found = {
            "pawlab_results": FORMAT,
            "name": self.name,
            "task": self.kind,
            "simulated": self.simulated,
            "test_runs": self.test_runs,
            "notes": self.notes,
            "history": self.history,
            "counts": self.outcomes[["condition", "participants", self.keys.rounds, "successes"]],
            "success": self.success,
            "steps": self.steps,
            "models": [x.to_json() | {"standing": how} for how, x in self.analyses.models],
            "contrasts": self.analyses.main.contrasts,
            "equivalence": self.analyses.main.equivalence,
            "departures": self.departures,
            **summaries,
            **self._own(),
            "tests": self.tables()["tests"],
            "survey": survey_table(self.survey),
            "changes": self.changes.filter(["change", "kind", "action", "enrolled"]),
            "software": self.software,
        }
        return {name: _plain(value) for name, value in found.items()}

    def _own(self) -> dict[str, Any]:
        return vars(self.own) if self.own else {}

    def _tests(self) -> pd.DataFrame:
        rows: list[tuple[object, ...]] = []
        if test := self.success.test:
            rows.append(("success", test.test, test.chi2 or test.F, test.df1, test.df2, test.p))
        if wald := self.success.laplace and self.success.laplace.wald:
            rows.append(("success", "Wald, Laplace", wald.chi2, wald.df, None, wald.p))
        if anova := self.steps.anova:
            rows.append(("steps", "F", anova.F, anova.df1, anova.df2, anova.p))
        return statistics_table(rows)


def statistics_table(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    numbers = dict.fromkeys(["statistic", "df", "df2", "p"], float)
    return pd.DataFrame(rows, columns=["outcome", "test", *numbers]).astype(numbers)


def _is_table(value: object) -> bool:
    return isinstance(value, pd.DataFrame)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    if is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
