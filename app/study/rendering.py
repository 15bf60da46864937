"""A study's texts and questions as one condition's participants read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from markupsafe import Markup

from app.study import sandbox
from app.study.markdown import to_html
from app.study.own_code.client import served_task
from app.study.questions import Question, QuizQuestion, SurveyQuestion
from app.study.schema import Study
from teaching.errors import InputError

AnyQuestion = TypeVar("AnyQuestion", bound=Question)
Facts = Mapping[str, object]

_WORDED = {"prompt", "options", "option_ids", "answer", "labels", "row"}


@dataclass(frozen=True)
class Pages:
    intake: tuple[SurveyQuestion, ...]
    instructions: Markup
    quiz: tuple[QuizQuestion, ...]
    survey: tuple[SurveyQuestion, ...]
    debrief: Markup
    tells_of_practice: bool
    """Whether the instructions use the fact `practice`, and so need no line that announces it."""


@lru_cache(maxsize=256)
def condition_facts(study: Study, name: str) -> dict[str, object]:
    task = served_task(study, name)
    own = {"condition": name, "max_steps": task.max_steps, **task.facts()}
    if study.practice_rounds:
        practice = served_task(study, name, True)
        own["in_practice"] = {"max_steps": practice.max_steps, **practice.facts()}
    return {"practice": 0} | study.levels[name] | study.facts | _in_its_language(study, own)


def _in_its_language(study: Study, facts: dict[str, object]) -> dict[str, object]:
    """A list of words is there to be read. A single one may be compared too, so `said` has it."""

    def say(word: object) -> object:
        return (study.words.form(word) or word) if isinstance(word, str) else word

    lists = {key: list(map(say, fact)) for key, fact in facts.items() if isinstance(fact, list)}
    said = {fact: say(fact) for fact in facts.values() if isinstance(fact, str)}
    return facts | lists | {"said": said}


@lru_cache(maxsize=256)
def consent_form(study: Study) -> Markup:
    return to_html(fill(study.texts.consent, study.facts, "the consent form"), study)


@lru_cache(maxsize=256)
def pages(study: Study, condition: str) -> Pages:
    facts = condition_facts(study, condition)
    return Pages(
        intake=ask(study.intake, facts),
        instructions=to_html(fill(study.texts.instructions, facts, "the instructions"), study),
        quiz=ask(study.quiz, facts),
        survey=ask(study.survey, facts),
        debrief=to_html(fill(study.texts.debrief, facts, "the debrief"), study),
        tells_of_practice="practice" in sandbox.facts_in(study.texts.instructions),
    )


def ask(questions: Sequence[AnyQuestion], facts: Facts) -> tuple[AnyQuestion, ...]:
    """The questions that apply, with their wording filled in."""
    return tuple(_worded(question, facts) for question in questions if _applies(question, facts))


def _applies(question: Question, facts: Facts) -> bool:
    test = f"{{% if {question.when} %}}1{{% endif %}}"
    return not question.when or bool(fill(test, facts, f"question {question.id}"))


def fill(text: str, facts: Facts, where: str) -> str:
    if "{" not in text:
        return text
    try:
        return sandbox.fill(text, facts)
    except sandbox.TooCostlyError as error:
        raise InputError(f"In {where}: {error}. Look for a large loop, power or repeat.") from error
    except Exception as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(f"In {where}{line}: {error}. It may use: {', '.join(facts)}.") from error


def _worded(question: AnyQuestion, facts: Facts) -> AnyQuestion:
    def filled(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(filled, value))
        return fill(value, facts, f"question {question.id}") if isinstance(value, str) else value

    given = dict(question)
    wording = {key: filled(given[key]) for key in given.keys() & _WORDED}
    changed = {key: value for key, value in wording.items() if value != given[key]}
    if changed.keys() & {"options", "option_ids", "answer"}:
        return question.model_validate(given | changed)
    return question.model_copy(update=changed) if changed else question
