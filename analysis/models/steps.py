"""The linear mixed model of the steps that a successful training took."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from analysis.models.inference import quoted, tukey_p
from analysis.models.people import by_person, condition_names, require_dogs
from analysis.models.reml import LinearFit, People, fit_reml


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
    """`a` minus `b` in steps, with Tukey's adjusted p."""

    a: str
    b: str
    estimate: float
    se: float
    df: float
    t: float
    p: float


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
    notes: list[str] = field(default_factory=list)


def fit_steps(dogs: pd.DataFrame) -> StepsModel:
    """Fit steps ~ condition + (1 | participant) to the trained dogs among `dogs`."""
    require_dogs(dogs, "steps")
    trained = dogs[dogs["success"] == 1]
    if trained.empty:
        return StepsModel(notes=["No dog was trained, so there are no steps to model."])
    names = condition_names(trained)
    notes = []
    if missing := [name for name in condition_names(dogs) if name not in names]:
        notes.append(f"No dog was trained in {quoted(missing)}, so the model leaves that out.")
    if len(names) == 1:
        notes.append("Only one condition has trained dogs, so there are no conditions to compare.")

    people, merged = _people(trained)
    means = people.total(people.mean) / people.total(np.ones_like(people.mean))
    if obstacle := _obstacle(people, np.allclose(people.mean, means[people.code])):
        plain = [Mean(name, float(mean)) for name, mean in zip(names, means, strict=True)]
        return StepsModel(conditions=plain, notes=[*notes, obstacle])

    fit = fit_reml(people)
    mixed = people.within > 0
    if not mixed:
        why = "Each participant's dogs took equally long" if merged else "Nobody trained two dogs"
        notes.append(
            f"{why}, so variation within and between participants cannot be told apart. Each "
            "participant counts once, in an ordinary analysis of variance."
        )
    elif fit.participant_var == 0:
        notes.append(
            "The variance of steps between participants was estimated as zero (a singular fit)."
        )
    anova, pairwise = _anova(fit), _pairs(fit, names)
    if len(names) > 1 and (anova is None or len(pairwise) < len(names) * (len(names) - 1) // 2):
        notes.append("Too few participants trained a dog for some of the Kenward-Roger tests.")
    return StepsModel(
        participant_var=fit.participant_var if mixed else None,
        residual_var=fit.residual_var,
        anova=anova,
        conditions=[
            Mean(name, *fit.contrast(row))
            for name, row in zip(names, np.eye(len(names)), strict=True)
        ],
        pairwise=pairwise,
        singular=mixed and fit.participant_var == 0,
        mixed=mixed,
        notes=notes,
    )


def _people(trained: pd.DataFrame) -> tuple[People, bool]:
    """Per-person sums, and whether repeats were merged because none of them differ."""
    sums = by_person(trained, "steps")
    n = sums["n"].to_numpy(dtype=float)
    within = float(sums["var"].to_numpy() @ (n - 1))
    code, mean = sums["code"].to_numpy(dtype=np.intp), sums["total"].to_numpy() / n
    if within > 0:
        return People(code, n, mean, within), False
    return People(code, np.ones_like(n), mean, 0.0), bool(n.max() > 1)


def _obstacle(people: People, equal_means: bool) -> str | None:
    if len(people.n) == people.code.max() + 1:
        return (
            "No condition has two participants with a trained dog, so a condition cannot be told "
            "apart from its participant, and there are no standard errors or tests."
        )
    if equal_means and people.within == 0:
        return "Steps do not vary within any condition, so there are no standard errors or tests."
    return None


def _anova(fit: LinearFit) -> Anova | None:
    if len(fit.means) < 2:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic, df = fit.equal_means()
    # The approximation matches two moments, which a handful of people may not supply.
    if not (statistic >= 0 and 1 <= round(df, 6) < np.inf):
        return None
    df1 = len(fit.means) - 1
    return Anova(statistic, df1, df, float(fdtrc(df1, df, statistic)))


def _pairs(fit: LinearFit, names: list[str]) -> list[MeanPair]:
    pairs = []
    for (a, row_a), (b, row_b) in combinations(zip(names, np.eye(len(names)), strict=True), 2):
        gap, se, df = fit.contrast(row_a - row_b)
        if round(df, 6) >= 1:
            pairs.append(MeanPair(a, b, gap, se, df, gap / se, tukey_p(gap / se, len(names), df)))
    return pairs
