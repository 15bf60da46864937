"""Models of a formula, with their contrasts and equivalence tests: in sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from analysis.models.effects import Effect
from analysis.models.inference import listed
from analysis.models.model import Model, Term
from analysis.models.planned import Comparison
from analysis.report import apa
from analysis.report.apa import ALPHA, p_is
from analysis.report.models import (
    bounds,
    effect_label,
    level,
    opening_case,
    outcome_name,
    shown_models,
    term_name,
    variable_name,
)
from analysis.results.record import Results

MOST_QUOTED = 3
"""Of a term's effects, or of the plan's comparisons in the opening. The tables have them all."""


def paragraphs(results: Results, models: Sequence[Model]) -> dict[str, list[str]]:
    """A paragraph for each model, named by its outcome or, if that will not do, its formula."""
    outcomes = Counter(model.outcome for _, model in results.analyses.models)
    return {
        f"Model of {outcome_name(results, model.outcome)}"
        + f" ({model.formula})" * (outcomes[model.outcome] > 1): [
            *(_term_sentence(results, model, test) for test in model.tests if test.p is not None),
            *map(results.labelled, model.notes),
        ]
        for model in models
    }


def _significant(test: Term | Effect | Comparison) -> bool:
    return test.p is not None and test.p < ALPHA


def _term_sentence(results: Results, model: Model, test: Term) -> str:
    subject = (
        f"The {term_name(results, test.term)} interaction"
        if ":" in test.term
        else f"The effect of {term_name(results, test.term)}"
    )
    verdict = "was significant" if _significant(test) else "was not significant"
    effects = [each for each in model.effects if each.term == test.term]
    alone = len(effects) == 1
    quoted = effects if alone else list(filter(_significant, effects))
    sizes = [_size(results, model, each, alone) for each in quoted if len(quoted) <= MOST_QUOTED]
    text = Markup("{} {}, {}").format(subject, verdict, apa.result(test))
    return Markup("; ").join([text, *sizes]) + "."


def _size(results: Results, model: Model, effect: Effect, alone: bool) -> Markup:
    label = effect_label(results, effect.term, effect.label)
    what = "the difference between the differences" if alone and ":" in effect.term else label
    what = f"the change {what}" if what.startswith("per ") else what
    text = Markup("{} was {}").format(what, _measured(effect, model.binary))
    return text if alone or effect.p is None else Markup("{}, {}").format(text, p_is(effect.p))


def _measured(found: Effect | Comparison, binary: bool, confidence: int = 95) -> str:
    return apa.difference(found.estimate, found.low, found.high, binary, confidence)


def comparison_paragraphs(results: Results) -> dict[str, list[str]]:
    found = results.analyses.main
    return {
        "Planned contrasts": [_comparison(results, each) for each in found.contrasts],
        "Equivalence": [_comparison(results, each) for each in found.equivalence],
    }


def _comparison(results: Results, found: Comparison) -> str:
    if found.p is None:
        return f"“{found.name}” could not be tested. {found.note}"
    size = _measured(found, found.binary, 90 if found.bounds else 95)
    outcome = outcome_name(results, found.outcome)
    text = f"For “{found.name}”, the difference in {outcome} ({found.compares}) was {size}"
    if found.bounds:
        verdict = "so it lay" if _significant(found) else "which does not show that it lay"
        text += f", {verdict} within the bounds {bounds(found.bounds, found.binary)}"
    return Markup("{}, {}.").format(text, p_is(found.p))


def plain(results: Results, models: Sequence[Model]) -> Iterator[str]:
    """For the report's opening: what the first few models found, without statistics."""
    quiet, untested = [], []
    for place, model in enumerate(models[:MOST_QUOTED]):
        outcome = outcome_name(results, model.outcome)
        tested = [test for test in model.tests if test.p is not None]
        clear = [test.term for test in tested if _significant(test)]
        others = [term_name(results, test.term) for test in tested if not _significant(test)]
        yield from (opening_case(_finding(results, model, term, outcome)) for term in clear)
        if not tested:
            untested.append(outcome)
        elif not place and others:
            yield f"There was no clear effect on {outcome} of {listed(others, 'or')}."
        elif not clear:
            quiet.append(outcome)
    if quiet:
        yield f"Nothing had a clear effect on {listed(dict.fromkeys(quiet), 'or')}."
    if untested:
        yield f"The data do not allow a test of {listed(dict.fromkeys(untested), 'or')}."


def _finding(results: Results, model: Model, term: str, outcome: str) -> str:
    first, *others = (variable_name(results, name) for name in term.split(":"))
    if others:
        return f"The effect of {first} on {outcome} depended on {listed(others)}."
    means = model.means[term]
    if means[term].dtype.kind in "if":
        rising = means["estimate"].iloc[-1] > means["estimate"].iloc[0]
        return f"{outcome} {'rose' if rising else 'fell'} with {first}."
    names = results.labels if term == "condition" else {}
    low, *_, high = (
        f"{level(row['estimate'], model.binary)} for {names.get(row[term], row[term])}"
        for row in means.sort_values("estimate").to_dict("records")
    )
    return f"{outcome} depended on {first}: the model gives {high}, against {low}."


def plain_comparisons(results: Results) -> Iterator[str]:
    found = results.analyses.main
    tested = [each for each in found.contrasts if each.p is not None]
    clear = list(filter(_significant, tested))
    if len(tested) > 1:
        yield f"Of {len(tested)} planned contrasts, {len(clear) or 'none'} showed a difference."
    elif tested and not clear:
        yield f"The planned contrast “{tested[0].name}” showed no clear difference."
    # A contrast is often named for a hypothesis, and may well have come out the other way.
    for each in clear * (len(clear) <= MOST_QUOTED):
        size = apa.difference(each.estimate, None, None, each.binary)
        outcome = outcome_name(results, each.outcome)
        yield f"For “{each.name}”, {each.compares} was {size} in {outcome}, a clear difference."
    for each in [x for x in found.equivalence if x.p is not None][:MOST_QUOTED]:
        yield f"For “{each.name}”, {_equivalence(each)}, by the bounds that were planned."


def _equivalence(found: Comparison) -> str:
    if _significant(found):
        return "any difference was too small to matter"
    least, most = found.bounds or (0, 0)
    if (found.high or 0) < least or (found.low or 0) > most:
        return "the difference was large enough to matter"
    return "any difference may yet be large enough to matter"


def analysis_sentences(results: Results) -> Iterator[str]:
    """For the Method."""
    analyses = results.analyses
    if analyses.planned:
        formulas = listed(f"“{model.formula}”" for model in analyses.main.models)
        yield f"The study file (version {analyses.version}) planned {formulas}."
    elif shown := [model for model in shown_models(results) if model.rows]:
        formulas = listed(f"“{model.formula}”" for model in shown)
        also = "also " * results.is_one_way
        why = "With no analysis plan in the study file at launch, we" if results.replayed else "We"
        yield f"{why} {also}fitted {formulas}."
    if explored := [f"“{model.formula}”" for model in analyses.exploratory if model.rows]:
        yield f"In exploring, we fitted {listed(explored)}."
    yield from _briefer_when_repeated(_methods([*shown_models(results), *analyses.exploratory]))
    described = (x for x in (*shown_models(results), *analyses.exploratory) if x.method)
    if any(model.outcome == "steps" for model in described):
        many = results.words.many
        if results.has_all_steps:
            yield f"A model of steps covered all {many}, failed ones included."
        else:
            yield f"A model of steps left out the failed {many} whose steps the table omits."
    yield analyses.main.method


def _methods(models: Sequence[Model]) -> Iterator[str]:
    """Outcomes that were treated alike share their sentences."""
    outcomes: dict[str, dict[str, None]] = {}
    for model in models:
        if model.method:
            outcomes.setdefault(model.method.replace(f" {model.outcome} ", " {} ", 1), {})[
                model.outcome
            ] = None
    return (method.replace("{}", listed(names), 1) for method, names in outcomes.items())


def _briefer_when_repeated(methods: Iterable[str]) -> Iterator[str]:
    """A test is explained once, and after that only named."""
    said: set[str] = set()
    for sentence in (each for text in methods for each in re.split(r"(?<=\.) (?=[A-Z])", text)):
        test = sentence.partition(" by ")[2] if sentence.startswith("We tested") else ""
        if test and test in said:
            yield re.sub(r"( \(CR2|, with degrees).*", ".", sentence)
        elif sentence not in said or test:
            yield sentence
        said |= {sentence, test}
