"""Decide which models to fit, and which of them were planned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from analysis.dataset.model import StudySettings
from analysis.models.formula import parse_formula
from analysis.models.model import Model, fit_model
from analysis.models.plan import AnalysisPlan
from analysis.models.planned import Comparison, Findings, carry_out, table_for

Standing = Literal["planned", "default", "exploratory"]


@dataclass(frozen=True, eq=False)
class Analyses:
    standing: Standing = "default"
    """Of `main`: planned if the study declared it, and otherwise what the design calls for."""
    main: Findings = field(default_factory=Findings)
    exploratory: list[Model] = field(default_factory=list)
    """Those asked for at the analysis, or added to the plan once people had taken part."""
    version: str | None = None
    """The study version whose plan this is."""

    @property
    def planned(self) -> bool:
        return self.standing == "planned"

    @property
    def models(self) -> list[tuple[Standing, Model]]:
        extra: list[tuple[Standing, Model]] = [("exploratory", x) for x in self.exploratory]
        return [*((self.standing, model) for model in self.main.models), *extra]

    def tables(self) -> dict[str, pd.DataFrame]:
        def rows(of: Callable[[Model], Iterable[dict[str, Any]]]) -> pd.DataFrame:
            return pd.DataFrame(
                {"model": model.formula, "standing": standing, **row}
                for standing, model in self.models
                for row in of(model)
            )

        return {
            "model_terms": rows(lambda model: map(vars, model.tests)),
            "model_effects": rows(lambda model: map(vars, model.effects)),
            "model_means": rows(_means),
            **{f"model_{n}_data": model.data for n, (_, model) in enumerate(self.models, 1)},
            "contrasts": pd.DataFrame(map(_flat, self.main.contrasts)),
            "equivalence": pd.DataFrame(map(_flat, self.main.equivalence)),
        }


def _flat(comparison: Comparison) -> dict[str, Any]:
    row = dict(vars(comparison))
    bounds = row.pop("bounds") or ()
    return row | dict(zip(("lower_bound", "upper_bound"), bounds, strict=False))


def _means(model: Model) -> list[dict[str, Any]]:
    return [
        {"term": term, "at": ":".join(map(str, at)), "estimate": mean, "low": low, "high": high}
        for term, table in model.means.items()
        for *at, mean, low, high in table.itertuples(index=False)
    ]


def plan_of(study: StudySettings) -> AnalysisPlan:
    return AnalysisPlan.model_validate(study.document.get("analysis") or {})


def is_declared(plan: AnalysisPlan) -> bool:
    return bool(plan.models or plan.contrasts or plan.equivalence)


def later_plan_notes(studies: Sequence[StudySettings]) -> list[str]:
    """A pilot that is pooled with the main wave would otherwise hide the main wave's plan."""
    plans = [plan_of(study) for study in studies]
    if not plans or plans[-1] == plans[0] or not is_declared(plans[-1]):
        return []
    version = studies[-1].version
    return [
        f"The analysis plan of version {version} is not carried out, because some of these "
        "participants took part before it was written. To carry it out on that version’s "
        f"participants, add --study-version {version}."
    ]


def analyse(
    studies: Sequence[StudySettings],
    defaults: Sequence[str],
    asked: Sequence[str],
    tables: Sequence[pd.DataFrame],
    barred: Mapping[str, str],
) -> Analyses:
    """The plan is that of the oldest version, since any later one could have followed the data.

    A model that was `asked` for and cannot be fitted is an error. Any other says why in its notes.
    """
    first, *later = [plan_of(study) for study in studies] or [AnalysisPlan()]
    # Someone who names a model, and declared none, has no use for the obvious ones.
    plan = first.or_models(defaults) if is_declared(first) or not asked else first
    main = carry_out(plan, tables, barred)
    added = dict.fromkeys(x for each in later for x in each.models if x not in plan.models)
    exploratory = carry_out(AnalysisPlan().or_models(list(added)), tables, barred).models
    asked_for = [
        fit_model(table_for(parse_formula(x), tables, barred), x) for x in dict.fromkeys(asked)
    ]
    standing: Standing = "planned" if is_declared(first) else "default"
    version = studies[0].version if is_declared(first) else None
    return Analyses(standing, main, [*asked_for, *exploratory], version)
