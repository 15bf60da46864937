"""Say in words how a model was fitted and tested, and what limits it."""

from collections.abc import Collection
from itertools import chain

import numpy as np

from analysis.models.coding import Factor
from analysis.models.effects import Fitted, pairs_family
from analysis.models.formula import Crossing, term_name
from analysis.models.inference import listed
from analysis.models.linear import ANOVA, KENWARD_ROGER
from analysis.models.logistic import WALD, WALD_F
from analysis.models.methods import FEWEST_FOR_WITHIN, fewest_for_logistic
from analysis.models.permutation import PERMUTATION, PERMUTATIONS
from analysis.models.robust import ROBUST
from analysis.models.table import Observations

TESTS = {
    WALD: "Wald χ² tests",
    WALD_F: "Wald F tests, with degrees of freedom from the number of participants",
    KENWARD_ROGER: "F tests with Kenward–Roger degrees of freedom",
    ANOVA: "F tests",
    PERMUTATION: f"{PERMUTATIONS:,} random permutations of the participants",
    ROBUST: (
        "cluster-robust F tests (CR2 errors by participant, with Hotelling–Satterthwaite degrees "
        "of freedom), which assume no model of how participants differ"
    ),
}


def method(fitted: Fitted, untested: Collection[str] = ()) -> str:
    formula, inference = fitted.coding.formula, fitted.inference
    terms = [term for term in formula.terms if len(fitted.coding.hypothesis(term))]
    sentences = [f"We analysed {formula.outcome} with {model_of(fitted, _named(terms))}."]
    if len(terms) > 1:
        centred = " and numbers centred" * bool(fitted.coding.numeric.any())
        sentences.append(f"Tests were of Type III, with factors coded to sum to zero{centred}.")
    by_test: dict[str, list[Crossing]] = {}
    for term in (each for each in terms if term_name(each) not in untested):
        by_test.setdefault(inference.name(fitted.coding.hypothesis(term)), []).append(term)
    for test, tested in by_test.items():
        which = _named(tested) if len(tested) < len(terms) else "effects"
        sentences.append(f"We tested {which} by {TESTS[test]}.")
    if ROBUST in by_test and fitted.binary:
        sentences.append("The model’s own errors were a floor for the cluster-robust ones.")
    if len(by_test.get(PERMUTATION, ())) > 1:
        sentences.append("A cluster-robust p replaced any permutation p that was smaller.")
    if fitted.logistic:
        sentences.append("The p values are of log odds, and the intervals of rates.")
    tested_within = any(
        inference.is_within(fitted.coding.hypothesis(x)) for x in chain(*by_test.values())
    )
    if tested_within and not inference.effects_differ[0]:
        slopes = listed(v for v, scale in fitted.coding.scales.items() if scale.within)
        sentences.append(
            f"The data gave no sign (p > .2) that the slope of {slopes} differed between "
            "participants; otherwise we would have used cluster-robust tests."
        )
    return " ".join(sentences)


def adjustment(fitted: Fitted) -> str:
    scales, terms = fitted.coding.scales, fitted.coding.formula.terms
    families = (pairs_family([scales[x].width + 1 for x in term]) for term in terms)
    if not (adjusted := [each for each in families if each.comparisons > 1]):
        return ""
    other = ", or Bonferroni’s in an interaction of factors with three levels or more"
    return f"Pairs of levels had Tukey’s adjustment{other * any(not x.means for x in adjusted)}."


def model_of(fitted: Fitted, predictors: str) -> str:
    kind = "logistic" if fitted.logistic else "linear probability" if fitted.binary else "linear"
    how = "likelihood integrated numerically" if fitted.logistic else "REML"
    mixed = f", with a random intercept for each participant ({how})"
    return f"a {kind} model of {predictors}" + mixed * fitted.inference.sample.layouts.repeated


def _named(terms: list[Crossing]) -> str:
    return listed(" × ".join(map(str, term)) for term in terms)


def limits(fitted: Fitted, seen: Observations, given_rows: int, untested: list[str]) -> list[str]:
    layouts = seen.sample.layouts
    notes = []
    if missing := given_rows - seen.rows:
        notes.append(f"Rows left out for an empty value: {missing:,} of {given_rows:,}.")
    if seen.merged:
        notes.append("The outcome never varies within a participant, so each counts once.")
    if layouts.between_df <= 0:
        return [*notes, "There are too few participants for any standard error or test."]
    if fitted.binary and not fitted.logistic:
        notes.append(why_rates(fitted))
    notes += singular_notes(fitted) * layouts.repeated
    terms = (term for term in fitted.coding.formula.terms if term_name(term) in untested)
    return notes + [f"There is no test of {term_name(x)}: {_obstacle(fitted, x)}." for x in terms]


def singular_notes(fitted: Fitted, variance: str = "variance") -> list[str]:
    inference = fitted.inference
    zero = f"The {variance} between participants was estimated as zero (a singular fit)."
    alike = (
        "Their means varied less than the model expects (p < .01), as when all meet the same "
        "items, so effects between participants have cluster-robust errors."
    )
    return [zero] * bool(inference.is_singular[0]) + [alike] * bool(inference.people_are_alike[0])


def why_rates(fitted: Fitted) -> str:
    layouts = fitted.inference.sample.layouts
    fewest = fewest_for_logistic(layouts)
    cause = (
        f"With fewer than {fewest} participants in a group, tests of log odds are unreliable"
        if layouts.smallest_group < fewest
        else "The log odds have no finite estimate, because a group, or nearly every participant, "
        "has only one outcome"
    )
    return f"{cause}, so the rates themselves are compared."


def _obstacle(fitted: Fitted, term: Crossing) -> str:
    for variable in term:
        if (scale := fitted.coding.scales[variable]).width == 0:
            return f"{variable} has only one {'level' if isinstance(scale, Factor) else 'value'}"
    hypothesis = fitted.coding.hypothesis(term)
    if not fitted.inference.is_testable(hypothesis):
        return f"an effect within participants takes at least {FEWEST_FOR_WITHIN} of them"
    errors = fitted.inference.errors(hypothesis)
    df = errors.reference(fitted.inference.fit.padded(hypothesis))[0]
    if np.round(df[0], 6) >= 1:
        return "participants do not vary enough to give it a standard error"
    return "there are too few participants for its degrees of freedom"
