"""The comparison of conditions, in success and in steps: its tile, tables and sentences."""

import math
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from analysis.models.permutation import PERMUTATION
from analysis.report import apa
from analysis.report.apa import ALPHA, italic, number, p_is, stat
from analysis.report.blocks import Block, Notice, Table, Tile, paragraph
from analysis.report.outcomes import spread
from analysis.report.tables import Columns, difference, label, p_value, show, table
from analysis.results.record import Results

MOST_PAIRS = 10

Pair = tuple[str, str, Any, Any, Any, float]
"""Two conditions, their difference with its limits, and its p."""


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
    yield _tests(results)
    first, second = label(results, "a"), label(results, "b")
    pair: Columns = {"Pair": lambda row: f"{first(row)} vs {second(row)}"}
    note = "The first minus the second, with 95% confidence intervals."
    note += " These and the p values are adjusted for all pairs." * (len(results.outcomes) > 2)
    columns = {
        **pair,
        "Percentage points": difference(True, "difference"),
        "Log odds": show("estimate"),
        italic("SE"): show("se"),
        "Log odds / SE": show("z"),
        italic("p"): p_value,
    }
    yield table("success_pairs", "Pairs: success", map(vars, success.pairwise), columns, note)
    columns = {
        **pair,
        "Steps": difference(False),
        italic("SE"): show("se"),
        italic("df"): show("df"),
        italic("t"): show("t"),
        italic("p"): p_value,
    }
    title = "Pairs: steps when successful"
    yield table("steps_pairs", title, map(vars, steps.pairwise), columns, note)
    yield _estimates(results)


def _tests(results: Results) -> Table:
    success, rows, note = results.success, [], ""
    if success.test:
        rows.append([f"Success: {success.test.test} test", apa.result(success.test)])
    if results.steps.anova:
        rows.append(["Steps when successful", apa.f_test(results.steps.anova)])
    if success.test and success.laplace and (wald := success.laplace.wald):
        which = " in the conditions with a finite estimate" * bool(success.separated)
        rows.append([f"Success{which}, by the paper’s method (Laplace)", apa.chi_square(wald)])
        note = (
            "The paper’s method, Laplace’s approximation, is lme4’s default. It finds a difference "
            "where there is none more often than 5%, so it is here only for comparison."
        )
    return Table("tests", "Tests", ["Effect of condition", "Result"], rows, note)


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


def _for_the_text(results: Results, notes: list[str]) -> list[str]:
    """With one round each, it goes without saying that each person counts once."""
    single = results.rounds["participant"].is_unique
    return [results.labelled(note) for note in notes if not (single and "counts once" in note)]


def _differed(p: float) -> str:
    return "differed" if p < ALPHA else "did not differ significantly"


def success_sentences(results: Results) -> Iterator[str]:
    model = results.success
    if (test := model.test) and test.p is not None:
        text = Markup("Success {} between conditions, {}{}.")
        yield text.format(_differed(test.p), "Wald " * (test.chi2 is not None), apa.result(test))
    yield from _for_the_text(results, model.notes)
    pairs = [(x.a, x.b, x.difference, x.low, x.high, x.p) for x in model.pairwise]
    yield from _pairs(results, pairs, "Success was higher", rate=True)


def steps_sentences(results: Results) -> Iterator[str]:
    model = results.steps
    if model.anova:
        text = Markup("The steps that a success took {} between conditions, {}.")
        yield text.format(_differed(model.anova.p), apa.f_test(model.anova))
    yield from _for_the_text(results, model.notes)
    pairs = [(x.a, x.b, x.estimate, x.low, x.high, x.p) for x in model.pairwise]
    yield from _pairs(results, pairs, "A success took more steps", rate=False)


def _clause(results: Results, pair: Pair, rate: bool) -> Markup:
    """With the greater condition first."""
    a, b, gap, low, high, p = pair
    if gap < 0:
        a, b, gap, low, high = b, a, -gap, high and -high, low and -low
    size = apa.difference(gap, low, high, rate, unit=" steps")
    text = Markup("for {} than for {} by {}, {}")
    return text.format(results.labels[a], results.labels[b], size, p_is(p))


def _pairs(results: Results, pairs: list[Pair], opening: str, rate: bool) -> Iterator[str]:
    # A condition with no estimate is in no pair, and may differ most of all.
    which = "" if len(pairs) == math.comb(len(results.outcomes), 2) else " that could be tested"
    clauses = [_clause(results, pair, rate) for pair in pairs if pair[-1] < ALPHA]
    if len(clauses) > MOST_PAIRS:
        yield f"Of the {len(pairs):,} pairs of conditions{which}, {len(clauses):,} differed."
    elif clauses:
        yield Markup("{} {}.").format(opening, Markup("; ").join(clauses))
        if len(clauses) < len(pairs):
            yield f"No other pair{which} differed significantly."
    elif pairs:
        a, b, gap, low, high, _ = max(pairs, key=lambda pair: abs(pair[2]))
        largest = (
            f"No pair of conditions{which} differed significantly. The largest fitted difference"
        )
        yield (
            f"{largest if len(pairs) > 1 else 'The fitted difference'}, {results.labels[a]} minus "
            f"{results.labels[b]}, was {apa.difference(gap, low, high, rate, unit=' steps')}."
        )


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
