"""The paper's model of steps: the formula steps ~ condition, on the trained dogs."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.models.dogs import CONDITION, checked_dogs
from analysis.models.effects import Fitted, pair_weights, pairs_family
from analysis.models.explanation import method, singular_notes
from analysis.models.formula import Formula
from analysis.models.inference import finite, quoted
from analysis.models.model import fit_observations, term_test
from analysis.models.table import Observations, level_names, observe

FORMULA = Formula.one_way("steps", CONDITION)


@dataclass(frozen=True)
class Anova:
    F: float
    df1: int
    df2: float
    p: float


@dataclass(frozen=True)
class Mean:
    condition: str
    estimate: float
    se: float | None = None
    df: float | None = None


@dataclass(frozen=True)
class MeanPair:
    """`a` minus `b` in steps, with Tukey's adjusted p and 95% interval."""

    a: str
    b: str
    estimate: float
    se: float
    df: float
    t: float
    p: float
    low: float
    high: float


@dataclass(frozen=True)
class StepsModel:
    """What cannot be estimated is None, and `notes` says why."""

    participant_var: float | None = None
    residual_var: float | None = None
    anova: Anova | None = None
    conditions: list[Mean] = field(default_factory=list)
    pairwise: list[MeanPair] = field(default_factory=list)
    singular: bool = False
    mixed: bool = False
    method: str = ""
    notes: list[str] = field(default_factory=list)


def fit_steps(
    dogs: pd.DataFrame, *, within: bool = False, noun: str = "dog", successful: str = "trained"
) -> StepsModel:
    """Fit steps ~ condition + (1 | participant) to the trained dogs among `dogs`.

    `within` lets a person be in several conditions. `noun` and `successful` word the notes.
    """
    dogs = checked_dogs(dogs, within, "steps")
    trained = dogs[dogs["success"] == 1]
    if trained.empty:
        return StepsModel(notes=[f"No {noun} was {successful}, so there are no steps to model."])
    names = level_names(trained["condition"])
    notes = []
    if len(names) == 1:
        notes.append("Only one condition has any success, so there are no conditions to compare.")
    elif missing := [name for name in level_names(dogs["condition"]) if name not in names]:
        notes.append(
            f"No {noun} was {successful} in {quoted(missing)}, which leaves no steps to compare."
        )

    seen = replace(observe(trained, FORMULA), binary=False)
    fitted = fit_observations(seen)
    means = _means(fitted, names)
    if obstacle := _obstacle(seen, means):
        plain = [Mean(each.condition, each.estimate) for each in means]
        return StepsModel(conditions=plain, notes=[*notes, obstacle])

    fit, mixed = fitted.inference.fit, seen.sample.layouts.repeated
    if not mixed:
        why = (
            "Each participant's successes took equally long"
            if seen.merged
            else "Nobody succeeded twice"
        )
        notes.append(
            f"{why}, so variation within and between participants cannot be told apart. Each "
            "participant counts once, in an ordinary analysis of variance."
        )
    else:
        notes += singular_notes(fitted, "variance of steps")
    anova, pairwise = _anova(fitted), _pairs(fitted, names)
    if len(names) > 1 and (anova is None or len(pairwise) < len(names) * (len(names) - 1) // 2):
        notes.append("Too few participants succeeded for some of the tests.")
    return StepsModel(
        participant_var=float(fit.participant_sd[0] ** 2) if mixed else None,
        residual_var=None if fit.residual_sd is None else float(fit.residual_sd[0] ** 2),
        anova=anova,
        conditions=means,
        pairwise=pairwise,
        singular=mixed and bool(fitted.inference.is_singular[0]),
        mixed=mixed,
        method=method(fitted) if anova else "",
        notes=notes,
    )


def _obstacle(seen: Observations, means: list[Mean]) -> str | None:
    if seen.sample.layouts.between_df <= 0:
        return (
            "No condition has two participants who succeeded, so a condition cannot be told "
            "apart from its participant, and there are no standard errors or tests."
        )
    if not seen.sample.layouts.repeated and all(each.se is None for each in means):
        return "Steps do not vary within any condition, so there are no standard errors or tests."
    return None


def _means(fitted: Fitted, names: list[str]) -> list[Mean]:
    rows = fitted.coding.grid({CONDITION: np.arange(len(names), dtype=float)})[:, 0]
    found = fitted.inference.estimate(rows)
    return [
        Mean(name, float(value), finite(se), finite(df))
        for name, value, se, df in zip(names, *(each[0] for each in found), strict=True)
    ]


def _anova(fitted: Fitted) -> Anova | None:
    test = term_test(fitted, (CONDITION,))
    if test.F is None or test.df1 is None or test.df2 is None or test.p is None:
        return None
    return Anova(test.F, test.df1, test.df2, test.p)


def _pairs(fitted: Fitted, names: list[str]) -> list[MeanPair]:
    if len(names) < 2:
        return []
    points = {CONDITION: np.arange(len(names), dtype=float)}
    found = fitted.differences(points, pair_weights(len(names)), pairs_family([len(names)]))
    gap, se, df = found.model
    numbers = np.column_stack([gap, se, df, gap / se, found.p, found.low, found.high])
    return [
        MeanPair(a, b, *row.tolist())
        for (a, b), row in zip(combinations(names, 2), numbers, strict=True)
        if np.isfinite(row).all()
    ]
