"""A study as a preregistration: all that its file settles, and blanks for what it cannot."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from markupsafe import Markup

from analysis.dataset.model import StudySettings
from analysis.models.inference import ALPHA, listed
from analysis.models.methods import FEWEST_FOR_LOGISTIC, FEWEST_FOR_ONE_OUTCOME
from analysis.models.plan import Contrast, Equivalence
from analysis.models.planned import planned_tests
from analysis.report.blocks import Table, paragraph
from analysis.report.design import factor_sentence
from analysis.report.manuscript import Heading, Part, Verbatim
from analysis.report.sample import attention_rule
from analysis.results.kinds import words_of
from analysis.results.planning import is_declared
from analysis.results.variables import default_formulas, formula_columns
from analysis.wording import counted
from app.study.questions import Question, SurveyQuestion
from app.study.rendering import condition_facts, fill, pages
from app.study.schema import Study
from teaching.tasks.design import content_hash

ASSIGNMENT = {
    "least-filled": "to the least filled {}, with ties broken at random",
    "blocks": "to a {} in randomly permuted blocks",
}
TESTS = (
    "Every model has a random intercept for each participant, factors coded to sum to zero and "
    f"Type III tests, two-sided at α = {ALPHA:g}. A yes-or-no outcome has a logistic model, whose "
    "likelihood is integrated numerically, with Wald tests. If a group has fewer than "
    f"{FEWEST_FOR_LOGISTIC} participants ({FEWEST_FOR_ONE_OUTCOME}, with one outcome each in three "
    "groups or more), or its log odds have no finite estimate, the rates are "
    "compared by permuting participants. Any other outcome has a linear model, with Kenward–Roger "
    "F tests. An effect within participants is tested with cluster-robust errors, which let it "
    "differ between them; for a slope, only if the data suggest that it does. So is an effect "
    "between participants, if their means vary clearly less than a singular linear fit expects. "
    "Pairs of levels have Tukey’s adjustment, or Bonferroni’s in an interaction of factors with "
    "three levels or more."
)


def preregistration(study: Study, power: Sequence[str]) -> list[Part]:
    sections = {
        "Question and hypotheses": _question(),
        "Design": _design(study),
        "Sample size": _sample(study, power),
        "Measures": _measures(study),
        "Exclusions": _exclusions(study),
        "Analysis": _analysis(study),
        "Materials": _materials(study),
    }
    fixed = Markup(
        "This describes study version <b>{}</b>, to be run with Pawlab {}. The version is a hash "
        "of every setting, text and question, and of the analysis plan. The data record the "
        "version under which each participant took part."
    ).format(study.version, version("pawlab"))
    parts: list[Part] = [Heading(f"Preregistration: {study.name}", 0), fixed]
    for title, section in sections.items():
        parts += [Heading(title), *filter(None, section)]
    return parts


def _question() -> Iterator[Part]:
    yield "[[What is the question, and what do you predict for each planned test?]]"
    yield "[[Have any data been collected for this study already, a pilot included?]]"


def _design(study: Study) -> Iterator[Part]:
    nouns, blocks = study.kind.nouns, len(next(iter(study.orders.values())))
    rounds = counted(study.rounds, nouns.round, nouns.rounds)
    group = "condition" if blocks == 1 else "group and order" if len(study.cells) > 1 else "order"
    yield paragraph(
        [
            factor_sentence(study.factors, len(study.conditions), "has"),
            f"Each participant has {rounds}"
            + f" in each of {blocks} blocks" * (blocks > 1)
            + f", after {study.practice_rounds} for practice" * bool(study.practice_rounds)
            + ".",
            f"The blocks come in {len(study.orders)} orders, balanced for position and carry-over."
            * (blocks > 1),
            f"At consent, each is assigned {ASSIGNMENT[study.assignment.method].format(group)}."
            * (len(study.conditions) > 1),
            "The researchers see no outcome until entry closes, and any earlier look is recorded."
            if study.blind
            else "The researchers can see outcomes while the study runs.",
        ]
    )
    described = [{"weight": str(x.weight), **x.describe()} for x in study.conditions]
    keys = list(dict.fromkeys(key for each in described for key in each))
    varied = [key for key in keys if len({each.get(key) for each in described}) > 1]
    if shared := [f"{key}: {described[0][key]}" for key in keys[1:] if key not in varied]:
        yield f"In every condition: {'; '.join(shared)}."
    rows = [
        [condition.name, *(own.get(key, "") for key in varied)]
        for condition, own in zip(study.conditions, described, strict=True)
    ]
    head = ["Condition", *map(str.capitalize, varied)]
    yield Table("conditions", "What differs between conditions", head, rows, words=len(head))


def _sample(study: Study, power: Sequence[str]) -> Iterator[Part]:
    if study.participants:
        yield (
            f"The target is {counted(study.participants, 'participant')} who are not excluded. "
            "Entry stops when every place is taken."
        )
    else:
        yield "[[The study file sets no target. How many will you recruit, and when stop?]]"
    yield paragraph(power)
    yield "[[Who may take part, and where are they recruited?]]"


def _measures(study: Study) -> Iterator[Part]:
    kind = study.kind
    own = "".join(f" {column.name}: {column.meaning}" for column in kind.round_columns)
    yield (
        f"For each {kind.nouns.round}, success is whether it was {kind.nouns.successful}, and "
        f"steps is the number of answers given until it ended, in success or not.{own}"
    )
    places = {
        "Before": _as_read(study, "intake"),
        "During": study.ratings,
        "After": _as_read(study, "survey"),
    }
    rows = [
        [each.id, place, " ".join([each.prompt, *(each.row or ())[1:]]), _answers(each)]
        for place, questions in places.items()
        for each in questions
    ]
    head = ["Question", "When", "Wording", "Answers"]
    note = "Braces are filled in for each condition." * any("{" in "".join(row) for row in rows)
    yield Table("questions", "Questions around the task", head, rows, note, words=4)


def _as_read(study: Study, page: str) -> list[Any]:
    """Each wording of a page's questions that some condition meets."""
    asked = (each for name in study.levels for each in getattr(pages(study, name), page))
    return list({each.model_dump_json(): each for each in asked}.values())


def _answers(question: Question) -> str:
    text = "; ".join(question.options)
    if isinstance(question, SurveyQuestion) and not question.options:
        labels = f" ({', '.join(question.labels)})" * bool(question.labels)
        text = "Typed" if question.kind == "text" else f"{question.min} to {question.max}{labels}"
    right = getattr(question, "answer", None)
    right = listed(right) if isinstance(right, tuple) else right
    asked = f". Asked if {question.when}" * bool(question.when)
    return text + f". Right answer: {right}" * (right is not None) + asked


def _exclusions(study: Study) -> Iterator[Part]:
    words = words_of(study.kind)
    checks = sum(each.is_check for each in (*study.intake, *study.ratings, *study.survey))
    reasons = [
        "withdrew or had their data erased",
        *["gave up on the quiz"] * bool(study.quiz),
        f"did not finish every {words.one}",
        "had an experiment error (a fault in the task, or a log that fails replay)",
        *[attention_rule(study.attention_misses)] * bool(checks),
        words.idle,
    ]
    yield paragraph(
        [
            f"We will exclude participants who {'; '.join(reasons[:-1])}; or {reasons[-1]}.",
            "Test runs are never counted.",
            f"Practice {words.many} are never analysed." * bool(study.practice_rounds),
            "Any other exclusion, or any exception, will be reported as a departure.",
        ]
    )


def _analysis(study: Study) -> Iterator[Part]:
    settings = StudySettings.parse(study.version, study.document)
    by_round = (len(study.factors) > 1 and study.rounds > 1) or len(study.orders) > 1
    factors = [each.name for each in study.crossed if len(each.levels) > 1]
    key = study.kind.keys.round if by_round else None
    scored = "score" in formula_columns(settings)
    plan = study.analysis.or_models(default_formulas(factors, settings, key, scored))
    if not is_declared(study.analysis):
        yield (
            "[[The study file has no [analysis] table, so the report will not call any test "
            "planned. To fix the models below as the plan, list them there.]]"
        )
    if plan.models:
        yield "We will fit these models."
        yield Verbatim("\n".join(plan.models))
        yield TESTS
    rows = [_comparison(each) for each in (*plan.contrasts, *plan.equivalence)]
    head = ["Comparison", "Outcome", "Term", "Weights", "Test"]
    note = planned_tests(plan, done=False)
    yield Table("comparisons", "Planned comparisons", head, rows, note, words=5)
    yield "Every other analysis will be reported as exploratory."


def _comparison(planned: Contrast) -> list[str]:
    weights = ", ".join(f"{level}: {weight:g}" for level, weight in planned.weights.items())
    test = "Contrast"
    if isinstance(planned, Equivalence):
        test = "Equivalence, from {:g} to {:g}".format(*planned.bounds)
    return [planned.name, planned.outcome, planned.term, weights, test]


def _materials(study: Study) -> Iterator[Part]:
    yield Heading("Consent form", 2)
    yield Verbatim(fill(study.texts.consent, study.facts, "the consent form"))
    yield from _by_condition(study, "Instructions", study.texts.instructions)
    if study.quiz:
        rows = [[each.prompt, _answers(each)] for each in _as_read(study, "quiz")]
        yield Table("quiz", "Quiz", ["Question", "Answers"], rows, words=2)
    if study.texts.between:
        yield Heading("Between blocks, before its braces are filled in", 2)
        yield Verbatim(study.texts.between)
    yield from _by_condition(study, "Debrief", study.texts.debrief)
    files = [[name, content_hash(text)] for name, text in (study.code | study.pictures).items()]
    yield Table("files", "Files that the version covers", ["File", "Hash"], files, words=2)


def _by_condition(study: Study, title: str, text: str) -> Iterator[Part]:
    readers: dict[str, list[str]] = {}
    for name in study.levels:
        readers.setdefault(fill(text, condition_facts(study, name), title), []).append(name)
    for filled, names in readers.items():
        yield Heading(title + f" in {listed(names)}" * (len(readers) > 1), 2)
        yield Verbatim(filled)
