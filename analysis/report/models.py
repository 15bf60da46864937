"""Models of a formula, with their contrasts and equivalence tests: as tables and figures."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from analysis.figures import effects
from analysis.models.model import Model
from analysis.models.planned import CORRECTIONS, Comparison
from analysis.report import apa
from analysis.report.apa import amounts, italic, number, percent, whole
from analysis.report.blocks import Block, Figure, Notice, Section, Table, paragraph
from analysis.report.tables import difference, p_value, show, table
from analysis.results.planning import plan_of
from analysis.results.record import Results


def outcome_name(results: Results, outcome: str) -> str:
    """What to call an outcome in a sentence."""
    if outcome == "steps" and results.has_all_steps:
        return f"steps per {results.words.one}"
    is_answer = any(answers.question == outcome for answers in results.survey)
    return f"the “{outcome}” answer" if is_answer else outcome.replace("_", " ")


def opening_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def variable_name(results: Results, name: str) -> str:
    return f"{results.words.one} number" if name == results.keys.round else name


def term_name(results: Results, term: str) -> str:
    return " × ".join(variable_name(results, name) for name in term.split(":"))


def effect_label(results: Results, term: str, label: str) -> str:
    if term == results.keys.round:
        return f"per {results.words.one}"
    if "condition" not in term.split(":"):
        return label
    labels = results.labels
    parts = [labels.get(part, part) for part in label.split(" − ")]
    # "γ = 0 − γ = 0.9" would read as an equation.
    return " − ".join(f"({part})" if " = " in part else part for part in parts)


def shown_models(results: Results) -> list[Model]:
    """The main models, without any that the comparison of conditions shows in full."""
    models = results.analyses.main.models
    if results.analyses.planned or not results.is_one_way:
        return models
    covered = ["success", *["steps"] * bool(results.rounds["success"].all())]
    return [model for model in models if model.outcome not in covered]


def main_section(results: Results) -> Section:
    found, planned = results.analyses.main, results.analyses.planned
    blocks = [
        Notice("Departures from the plan", results.departures),
        *(block for model in shown_models(results) for block in _blocks(results, model)),
        _comparisons("contrasts", found.contrasts, results),
        _comparisons("equivalence", found.equivalence, results),
    ]
    if not planned:
        intro = (
            "No analysis plan was declared at launch. These are the models that the design implies."
        )
        return Section("models", "Models", [intro * results.replayed, *blocks])
    intro = f"As declared in study version {results.analyses.version}."
    intro += " Nothing departs from that plan." * (results.replayed and not results.departures)
    return Section("planned", "Planned analyses", [intro, *blocks], tag="Planned")


def exploratory_section(results: Results) -> Section:
    blocks = [block for x in results.analyses.exploratory for block in _blocks(results, x)]
    return Section("exploratory", "Further models", blocks, tag="Exploratory")


def _blocks(results: Results, model: Model) -> Iterator[Block]:
    place = 1 + [each for _, each in results.analyses.models].index(model)
    name = f"model{place}_" + re.sub(r"\W+", "_", model.outcome, flags=re.ASCII).strip("_")[:40]
    outcome = opening_case(outcome_name(results, model.outcome))
    yield _tests(name, outcome, model, results)
    yield Notice(f"What limits “{model.formula}”", [*map(results.labelled, model.notes)])
    # With so little data that nothing can be tested, adjusted means are arbitrary.
    if all(test.p is None for test in model.tests):
        return
    # The report's first figure has these already.
    whole_conditions = [each.name for each in results.factors] or ["condition"]
    repeats = list(model.means) == whole_conditions[:1] and results.is_one_way
    repeats &= model.outcome in ("success", "steps")
    axis = results.words.success if model.outcome == "success" else outcome
    yield Figure(
        name,
        f"{outcome}: fitted means" if len(model.means) > 1 else outcome,
        partial(effects.means, model, axis.removeprefix("The ")),
        "Fitted means, with panels for the model’s terms. The next table has the "
        "differences between them.",
        "Fitted means with 95% confidence intervals."
        + " The levels of other factors are weighted equally, and other numbers are at their means."
        * (len(model.means) > 1),
        shown=bool(effects.drawn_terms(model)) and not repeats,
        any_size=True,
    )
    yield _effects(name, outcome, model, results)


def _tests(name: str, outcome: str, model: Model, results: Results) -> Table:
    rows = [
        [term_name(results, each.term), each.test or apa.MISSING, apa.result(each)]
        for each in model.tests
        if any(test.p is not None for test in model.tests)
    ]
    note = [
        f"{model.formula}, on {whole(model.rows)} rows from {whole(model.people)} participants.",
        "Each term is tested with all the others in the model (Type III)." * (len(rows) > 1),
    ]
    head = ["Term", "Test", "Result"]
    return Table(f"{name}_tests", f"{outcome}: tests", head, rows, paragraph(note), words=2)


def bounds(limits: tuple[float, float] | None, binary: bool) -> str:
    return amounts(*limits, binary) if limits else apa.MISSING


def level(value: Any, binary: bool) -> str:
    return percent(value, 0) if binary else number(value)


def _effects(name: str, outcome: str, model: Model, results: Results) -> Table:
    columns = {
        **({"Term": show("term", partial(term_name, results))} if len(model.tests) > 1 else {}),
        "Comparison": lambda row: effect_label(results, row["term"], row["label"]),
        "Difference": difference(model.binary),
        italic("p"): p_value,
    }
    intervals = ", with 95% confidence intervals" * any(x.low is not None for x in model.effects)
    several = len(model.effects) > len(model.tests)
    note = [
        f"Differences{' in percentage points' * model.binary}{intervals}.",
        "Those of one term are adjusted together, in p and in interval." * several,
        "An interaction is a difference between differences."
        * any(":" in each.term for each in model.effects),
    ]
    rows = map(vars, model.effects)
    return table(
        f"{name}_effects", f"{outcome}: effects", rows, columns, paragraph(note), len(columns) - 2
    )


def _adjustment(results: Results, contrasts: int) -> str:
    if contrasts < 2:
        return "With 95% confidence intervals."
    correction = CORRECTIONS[plan_of(results.studies[0]).correction]
    return f"With unadjusted 95% confidence intervals. The p values are {correction}."


def _comparisons(name: str, comparisons: Sequence[Comparison], results: Results) -> Table:
    columns = {
        "Comparison": show("name", str),
        "Levels": show("compares", str),
        "Outcome": lambda row: outcome_name(results, row["outcome"]),
        "Bounds": lambda row: bounds(row["bounds"], row["binary"]),
        "Difference": lambda row: difference(row["binary"])(row),
        italic("p"): p_value,
    }
    title, note = {
        "contrasts": ("Planned contrasts", _adjustment(results, len(comparisons))),
        "equivalence": (
            "Equivalence tests",
            "With 90% confidence intervals. A small p shows a difference within the bounds.",
        ),
    }[name]
    notes = [
        note * any(each.p is not None for each in comparisons),
        "A difference of rates is in percentage points." * any(x.binary for x in comparisons),
        *(f"“{each.name}”: {each.note}" for each in comparisons if each.note),
    ]
    return table(name, title, map(vars, comparisons), columns, paragraph(notes), words=3)
