"""The comparison of conditions, in success and in steps: its tile, tables and sentences."""

import math
from collections.abc import Iterator

from markupsafe import Markup

from analysis.models.permutation import PERMUTATION
from analysis.report import apa
from analysis.report.apa import ALPHA, italic, number, p_is, stat
from analysis.report.blocks import Block, Notice, Table, Tile, paragraph
from analysis.report.outcomes import spread
from analysis.report.tables import Columns, label, p_value, show, table
from analysis.results.record import Results

MOST_PAIRS = 10


def tiles(results: Results) -> Iterator[Tile]:
    if (test := results.success.test) and test.p is not None:
        statistic = f"Wald χ²({test.df1}) = {number(test.chi2)}" if test.chi2 is not None else ""
        yield Tile("Success by condition", p_is(test.p), statistic or f"{test.test} test")
    elif len(results.outcomes) > 1:
        yield Tile("Success by condition", apa.MISSING, "cannot be tested")


def plain(results: Results) -> Iterator[str]:
    """For the report's opening."""
    test = results.success.test
    if not (ranged := spread(results, results.outcomes, "success", rate=True)):
        return
    if test is None or test.p is None:
        yield f"Success ranged {ranged}, but the data do not allow a test of that difference."
    elif test.p < ALPHA:
        yield f"Success differed between the conditions, {ranged}."
    else:
        yield f"Success ranged {ranged}, a spread that chance alone could have given."


def blocks(results: Results) -> Iterator[Block]:
    success, steps = results.success, results.steps
    yield Notice("What limits the tests", [*map(results.labelled, [*success.notes, *steps.notes])])
    tests: list[list[str]] = []
    if success.test:
        tests.append([f"Success: {success.test.test} test", apa.result(success.test)])
    if success.laplace and success.laplace.wald:
        name = "Success: the paper’s method (Laplace’s approximation), which rejects too often"
        tests.append([name, apa.chi_square(success.laplace.wald)])
    if steps.anova:
        tests.append(["Steps when successful", apa.f_test(steps.anova)])
    yield Table("tests", "Tests", ["Effect of condition", "Result"], tests)

    first, second = label(results, "a"), label(results, "b")
    pair: Columns = {"Pair": lambda row: f"{first(row)} vs {second(row)}"}
    se: Columns = {italic("SE"): show("se")}
    p: Columns = {italic("p"): p_value}
    note = "The first condition minus the second, adjusted for all the pairs."
    rates: Columns = {
        "Difference": lambda row: apa.points(row["difference"], row["low"], row["high"])
    }
    columns = {**pair, **rates, "Log odds": show("estimate"), **se, italic("z"): show("z"), **p}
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
    if (test := model.test) and test.p is not None:
        text = Markup("Success {} between conditions, {}{}.")
        yield text.format(_differed(test.p), "Wald " * (test.chi2 is not None), apa.result(test))
    yield from map(results.labelled, model.notes)
    clauses = []
    for pair in model.pairwise:
        if pair.p < ALPHA:
            sign = math.copysign(1, pair.difference or 0)
            higher, lower = _ordered(results, pair.a, pair.b, sign)
            ends = (
                [None] * 2
                if pair.low is None or pair.high is None
                else sorted([sign * pair.low, sign * pair.high])
            )
            gap = apa.points(abs(pair.difference or 0), *ends)
            text = Markup("higher for {} than for {} by {}, {}")
            clauses.append(text.format(higher, lower, gap, p_is(pair.p)))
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
    if success.method:
        yield success.method
    if steps.method:
        yield steps.method.replace("steps", f"the steps of successful {results.words.many}", 1)
    if max(len(success.pairwise), len(steps.pairwise)) > 1:
        permuted = success.test and success.test.test == PERMUTATION and len(success.pairwise) > 1
        yield (
            "Pairwise comparisons and their intervals used Tukey’s adjustment"
            + ", or for success the largest t of each permutation if that was stricter"
            * bool(permuted)
            + "."
        )
