"""The trend of success over the discount factor: the formula success ~ gamma."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from analysis.models.dogs import checked_dogs
from analysis.models.explanation import TESTS, model_of, why_rates
from analysis.models.formula import Formula, Variable
from analysis.models.inference import Family, finite
from analysis.models.model import Term, fit_observations, term_test
from analysis.models.success import ChiSquare, likelihood_ratio
from analysis.models.table import level_names, observe

GAMMA = Variable("gamma")


@dataclass(frozen=True)
class Trend:
    """`slope` is the change in the log odds of success as the discount factor goes from 0 to 1."""

    conditions: list[str] = field(default_factory=list)
    slope: float | None = None
    se: float | None = None
    z: float | None = None
    p: float | None = None
    lrt: ChiSquare | None = None
    test: Term | None = None
    difference: float | None = None
    """The fitted rate at the highest discount factor, minus that at the lowest."""
    low: float | None = None
    high: float | None = None
    method: str = ""
    notes: list[str] = field(default_factory=list)


def fit_trend(dogs: pd.DataFrame, gammas: Mapping[str, float], *, within: bool = False) -> Trend:
    """Fit success ~ gamma + (1 | participant) to the conditions that `gammas` names."""
    dogs = checked_dogs(dogs, within)
    dogs = dogs[dogs["condition"].isin(list(gammas))]
    names = level_names(dogs["condition"])
    gamma = dogs["condition"].astype(str).map(gammas).astype(float)
    if gamma.nunique() < 3:
        return Trend(names, notes=["A trend needs data at three or more discount factors."])
    if dogs["participant"].nunique() <= len(names):
        return Trend(names, notes=["With one participant a condition, no trend can be tested."])
    seen = observe(dogs.assign(gamma=gamma), Formula.one_way("success", GAMMA))
    if seen.constant:
        which = "Every" if dogs["success"].any() else "No"
        return Trend(names, notes=[f"{which} Q-learner was trained, so there is no trend over γ."])
    fitted = fit_observations(seen)
    if (test := term_test(fitted, (GAMMA,))).p is None:
        return Trend(names, notes=["Too few participants, or too alike, remain to test a trend."])
    ends = np.array([gamma.min(), gamma.max()])
    found = fitted.differences({GAMMA: ends}, np.array([[-1.0, 1.0]]), Family())
    difference, low, high = (finite(each[0]) for each in found[:3])
    model = model_of(fitted, "γ as a number")
    how = f"For a trend, we analysed success with {model}, and used {TESTS[str(test.test)]}."
    trend = Trend(names, p=test.p, test=test, difference=difference, low=low, high=high, method=how)
    if (loglik := fitted.inference.fit.loglik) is None:
        return replace(trend, notes=[f"In the trend over γ: {why_rates(fitted)}"])
    slope, se = (float(each[0] / np.ptp(ends)) for each in found.model[:2])
    lrt = likelihood_ratio(loglik[0], seen.sample) if test.chi2 is not None else None
    return replace(trend, slope=slope, se=se, z=slope / se, lrt=lrt)
