"""A page of questions as one person meets it: its order, and what their form comes to."""

import random
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from analysis.dataset.questions import shuffled_order, spell_order
from app.study.questions import Question, SurveyQuestion
from teaching.errors import InputError

Form = Mapping[str, Sequence[str]]
"""Each field's values."""


class Shown(NamedTuple):
    """One numbered question on a page."""

    parts: tuple[Any, ...]
    """The question, or the rows of a matrix."""
    order: tuple[int, ...]
    """Which option or row stands at each place, from 0."""

    @property
    def record(self) -> str | None:
        """The order as it is stored, if it was shuffled."""
        return spell_order(self.order) if self.parts[0].shuffle else None


class Reply(NamedTuple):
    question: str
    answer: str
    shown: str | None = None
    correct: bool | None = None


def field_of(question: Question) -> str:
    return f"q_{question.id}"


def lay_out(questions: Sequence[Question], seed: int) -> list[Shown]:
    """A person's order follows from their seed, so it holds through reloads and rounds."""
    page = []
    for name, grouped in groupby(questions, _name_on_the_page):
        parts = tuple(grouped)
        order = list(range(len(parts[0].options) or len(parts)))
        if parts[0].shuffle:
            order = shuffled_order(len(order), seed, name)
        page.append(Shown(parts, tuple(order)))
    return page


def read_form(
    questions: Sequence[SurveyQuestion], seed: int, form: Form
) -> tuple[list[Reply], dict[str, str]]:
    """The answers, and what is wrong with each faulty one."""
    replies, errors = [], {}
    for shown in lay_out(questions, seed):
        for question in shown.parts:
            try:
                if answer := question.read(form.get(field_of(question), ())):
                    replies.append(Reply(question.id, answer, shown.record, question.mark(answer)))
            except InputError as error:
                errors[question.id] = str(error)
    return replies, errors


def simulated_form(questions: Sequence[SurveyQuestion], rng: random.Random, text: str) -> Form:
    """A simulated participant passes attention checks, types `text`, and is otherwise random."""
    return {field_of(question): _simulated(question, rng, text) for question in questions}


def simulated_replies(
    questions: Sequence[SurveyQuestion], seed: int, rng: random.Random
) -> list[Reply]:
    return read_form(questions, seed, simulated_form(questions, rng, "A simulated answer."))[0]


def _simulated(question: SurveyQuestion, rng: random.Random, text: str) -> list[str]:
    values = question.values
    if question.is_check:
        return [str(values.index(each) if values else each) for each in question.right]
    if question.kind == "several":
        return [str(each) for each in rng.sample(range(len(values)), rng.randint(1, len(values)))]
    if question.kind == "text":
        return [text]
    return [str(rng.randrange(len(values)) if values else rng.randint(question.min, question.max))]


def _name_on_the_page(question: Question) -> str:
    return question.row[0] if isinstance(question, SurveyQuestion) and question.row else question.id
