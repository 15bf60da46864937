"""A study's texts and questions as one condition's participants read them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from app.study import sandbox
from app.study.own_code.client import served_task
from app.study.questions import Question, QuizQuestion, SurveyQuestion
from app.study.schema import Study
from teaching.errors import InputError

AnyQuestion = TypeVar("AnyQuestion", bound=Question)
Facts = Mapping[str, object]

BLANK = re.compile(r"\[\[(.+?)\]\]", re.DOTALL)
"""A part of a template that the researcher has yet to fill in."""


@dataclass(frozen=True)
class Pages:
    instructions: Markup
    quiz: tuple[QuizQuestion, ...]
    survey: tuple[SurveyQuestion, ...]
    debrief: Markup


def condition_facts(study: Study, name: str) -> dict[str, object]:
    task = served_task(study, name)
    own = {"condition": name, "max_steps": task.max_steps, **task.facts()}
    return {"practice": 0} | study.levels[name] | study.facts | own


@lru_cache(maxsize=256)
def consent_form(study: Study) -> Markup:
    return _to_html(_fill(study.texts.consent, study.facts, "the consent form"))


@lru_cache(maxsize=256)
def pages(study: Study, condition: str) -> Pages:
    facts = condition_facts(study, condition)
    return Pages(
        instructions=_to_html(_fill(study.texts.instructions, facts, "the instructions")),
        quiz=_ask(study.quiz, facts),
        survey=_ask(study.survey, facts),
        debrief=_to_html(_fill(study.texts.debrief, facts, "the debrief")),
    )


def blanks(study: Study) -> list[str]:
    """The blanks that some participant would see. One in a branch that nobody takes is not."""
    texts = [study.name, study.contact, _fill(study.texts.consent, study.facts, "the consent form")]
    for name in study.levels:
        facts, asked = condition_facts(study, name), pages(study, name)
        texts += [
            _fill(text, facts, name) for text in (study.texts.instructions, study.texts.debrief)
        ]
        texts += [line for q in (*asked.quiz, *asked.survey) for line in (q.prompt, *q.options)]
    found = (" ".join(blank.split()) for text in texts for blank in BLANK.findall(text))
    return list(dict.fromkeys(found))


def mark_blanks(html: str) -> Markup:
    """Highlight the blanks in text that has already been escaped."""
    return Markup(BLANK.sub(r"<mark>[\1]</mark>", str(html)))


def _ask(questions: Sequence[AnyQuestion], facts: Facts) -> tuple[AnyQuestion, ...]:
    asked = []
    for question in questions:
        where = f"question {question.id}"
        if question.when and not _fill(f"{{% if {question.when} %}}1{{% endif %}}", facts, where):
            continue
        filled: dict[str, object] = {
            "prompt": _fill(question.prompt, facts, where),
            "options": [_fill(option, facts, where) for option in question.options],
        }
        if isinstance(question, QuizQuestion):
            filled["answer"] = _fill(question.answer, facts, where)
        asked.append(question.model_validate(dict(question) | filled))
    return tuple(asked)


def _fill(text: str, facts: Facts, where: str) -> str:
    if "{" not in text:
        return text
    try:
        return sandbox.fill(text, facts)
    except sandbox.TooCostlyError as error:
        raise InputError(f"In {where}: {error}. Look for a large loop, power or repeat.") from error
    except Exception as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(f"In {where}{line}: {error}. It may use: {', '.join(facts)}.") from error


def _render_image(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    source = str(tokens[index].attrs["src"])
    if not source.startswith("figure:"):
        return renderer.image(tokens, index, options, env)
    figure = Markup('<span class="figure" data-figure="{}" role="img" aria-label="{}"></span>')
    return str(figure.format(source.removeprefix("figure:"), tokens[index].content))


def _to_html(text: str) -> Markup:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.add_render_rule("image", _render_image)
    return mark_blanks(markdown.render(text))
