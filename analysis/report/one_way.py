"""The comparison of conditions, in success and in steps: its tile, tables and sentences."""

import math
from collections.abc import Iterator

from markupsafe import Markup

from analysis.report import apa
from analysis.report.apa import ALPHA, italic, number, p_is, stat
from analysis.report.blocks import Block, Notice, Table, Tile, paragraph
from analysis.report.outcomes import spread
from analysis.report.tables import Columns, label, p_value, show, table
from analysis.results.record import Results

MOST_PAIRS = 10


def tiles(results: Results) -> Iterator[Tile]:
    model = results.success
    if test := (model.lrt if model.separated else model.wald):
        yield Tile("Success by condition", p_is(test.p), f"χ²({test.df}) = {number(test.chi2)}")
    elif len(results.outcomes) > 1:
        yield Tile("Success by condition", apa.MISSING, "cannot be tested")


def plain(results: Results) -> Iterator[str]:
    """For the report's opening."""
    model = results.success
    test = model.lrt if model.separated else model.wald
    if not (ranged := spread(results, results.outcomes, "success", rate=True)):
        return
    if test is None:
        yield f"Success ranged {ranged}, but the data do not allow a test of that difference."
    elif test.p < ALPHA:
        yield f"Success differed between the conditions, {ranged}."
    else:
        yield f"Success ranged {ranged}, a spread that chance alone could have given."


def blocks(results: Results) -> Iterator[Block]:
    success, steps = results.success, results.steps
    yield Notice("What limits the tests", [*map(results.labelled, [*success.notes, *steps.notes])])
    tests: list[list[str]] = [
        [name, apa.chi_square(test)]
        for name, test in (
            ("Success: Wald test", success.wald),
            ("Success: likelihood-ratio test", success.lrt),
        )
        if test
    ]
    if steps.anova:
        tests.append(["Steps when successful", apa.f_test(steps.anova)])
    yield Table("tests", "Tests", ["Effect of condition", "Result"], tests)

    first, second = label(results, "a"), label(results, "b")
    pair: Columns = {"Pair": lambda row: f"{first(row)} vs {second(row)}"}
    se: Columns = {italic("SE"): show("se")}
    p: Columns = {italic("p"): p_value}
    note = "The first condition minus the second, with Tukey’s adjustment."
    columns = {**pair, "Log odds": show("estimate"), **se, italic("z"): show("z"), **p}
    yield table("success_pairs", "Pairs: success", map(vars, success.pairwise), columns, note)
    t: Columns = {italic("df"): show("df"), italic("t"): show("t")}
    columns = {**pair, "Steps": show("estimate"), **se, **t, **p}
    title = "Pairs: steps when successful"
    yield table("steps_pairs", title, map(vars, steps.pairwise), columns, note)
    yield _estimates(results)


def _estimates(results: Results) -> Table:
    success, steps = results.success, results.steps
    means = {each.condition: vars(each) for each in steps.conditions if each.se is not None}
    rows = [
        {"condition": each.condition, "logit": each.estimate, "logit_se": each.se}
        | means.get(each.condition, {})
        for each in success.conditions
    ]
    columns = {
        "Condition": label(results),
        "Log odds of success": show("logit"),
        italic("SE") + " of log odds": show("logit_se"),
        "Steps when successful": show("estimate"),
        italic("SE") + " of steps": show("se"),
    }
    note = [
        Markup("Log odds are for a typical participant; between participants, {}.").format(
            stat("SD", number(success.participant_sd))
        )
        * (success.participant_sd is not None),
        f"The variance of steps is {number(steps.participant_var)} between participants and "
        f"{number(steps.residual_var)} within." * (steps.participant_var is not None),
    ]
    return table("estimates", "Model estimates", rows, columns, paragraph(note))


def _differed(p: float) -> str:
    return "differed" if p < ALPHA else "did not differ significantly"


def success_sentences(results: Results) -> Iterator[str]:
    model = results.success
    if test := (model.lrt if model.separated else model.wald):
        text = Markup("Success {} between conditions, {} {}.")
        name = "likelihood-ratio" if model.separated else "Wald"
        yield text.format(_differed(test.p), name, apa.chi_square(test))
    yield from map(results.labelled, model.notes)
    clauses = []
    for pair in model.pairwise:
        if pair.p < ALPHA:
            higher, lower = _ordered(results, pair.a, pair.b, pair.estimate)
            odds, z = stat("OR", number(math.exp(abs(pair.estimate)))), number(abs(pair.z))
            text = Markup("higher for {} than for {}, {}, {}, {}")
            clauses.append(text.format(higher, lower, odds, stat("z", z), p_is(pair.p)))
    yield from _pairs("Success was", clauses, len(model.pairwise), len(results.outcomes))


def steps_sentences(results: Results) -> Iterator[str]:
    model = results.steps
    if model.anova:
        text = Markup("The number of steps {} between conditions, {}.")
        yield text.format(_differed(model.anova.p), apa.f_test(model.anova))
    yield from map(results.labelled, model.notes)
    clauses = []
    for pair in model.pairwise:
        if pair.p < ALPHA:
            more, fewer = _ordered(results, pair.a, pair.b, pair.estimate)
            text = Markup("{} steps longer for {} than for {}, <i>t</i>({})&nbsp;=&nbsp;{}, {}")
            gap, t = number(abs(pair.estimate)), number(abs(pair.t))
            clauses.append(text.format(gap, more, fewer, apa.degrees(pair.df), t, p_is(pair.p)))
    yield from _pairs("A success took", clauses, len(model.pairwise), len(results.outcomes))


def _ordered(results: Results, a: str, b: str, difference: float) -> list[str]:
    """The labels of a pair, the greater first."""
    return [results.labels[name] for name in ((a, b) if difference > 0 else (b, a))]


def _pairs(opening: str, clauses: list[Markup], pairs: int, conditions: int) -> Iterator[str]:
    # A condition with no estimate is in no pair, and may differ most of all.
    which = "" if pairs == math.comb(conditions, 2) else " that could be tested"
    if len(clauses) > MOST_PAIRS:
        yield f"Of the {pairs} pairs of conditions{which}, {len(clauses)} differed (see the table)."
    elif clauses:
        yield Markup("{} {}.").format(opening, Markup("; ").join(clauses))
        if len(clauses) < pairs:
            yield f"No other pair{which} differed significantly."
    elif pairs > 1:
        yield f"No pair of conditions{which} differed significantly."


def analysis_sentences(results: Results) -> Iterator[str]:
    success, steps = results.success, results.steps
    if success.wald or success.lrt:
        how = "numerical integration" if success.quadrature else "Laplace approximation"
        model = (
            "a mixed-effects logistic regression with condition as a fixed effect and a random "
            f"intercept for each participant ({how})"
            if success.mixed
            else "a logistic regression on condition, with one outcome for each participant"
        )
        yield f"We modelled success with {model}."
    if steps.anova:
        model = (
            "a linear mixed-effects model with condition as a fixed effect and a random intercept "
            "for each participant (REML, with Kenward–Roger degrees of freedom)"
            if steps.mixed
            else "an analysis of variance on each participant’s mean"
        )
        yield f"We modelled the steps of successful {results.words.many} with {model}."
    if max(len(success.pairwise), len(steps.pairwise)) > 1:
        yield "Pairwise comparisons used Tukey’s adjustment."
