"""A study: every setting and text, complete in itself, and named by the hash of its content."""

import json
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from analysis.models.plan import AnalysisPlan
from app.language import local_money, speaking, t
from app.money import cents
from app.study.language import LanguageSettings
from app.study.links import TAKEN_NAMES, LinkSettings
from app.study.questions import Questions, QuizQuestion
from app.study.recruiting import RecruitingSettings
from teaching.errors import InputError
from teaching.settings import Settings, added
from teaching.tasks.columns import SHELL_COLUMNS
from teaching.tasks.design import Design, Text, canonical, content_hash, require_unique

Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Texts(Settings):
    consent: Text
    instructions: Text
    debrief: Text
    between: Text = added("")
    """Shown before each block but the first."""


class Assignment(Settings):
    method: Literal["least-filled", "blocks"] = "least-filled"
    seed: int | None = None
    idle_minutes: Annotated[float, Field(gt=0, le=100_000)] = 20.0

    @model_validator(mode="after")
    def _blocks_are_seeded(self) -> Self:
        if self.method == "blocks" and self.seed is None:
            raise InputError("Permuted blocks need a `seed`: any whole number.")
        return self


class Study(Design, LanguageSettings, LinkSettings, RecruitingSettings):
    """Make one with `parse`, which adds the keys of its kind of task."""

    format: Literal[1] = 1
    name: Label
    contact: Label = "[[the researcher's email address]]"
    wave: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9 ._-]{0,39}$")] = "main"
    participants: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    minutes: Annotated[int, Field(ge=1, le=600)] = 15
    desktop_only: bool = False
    blind: bool = False
    assignment: Assignment = Assignment()
    quiz: Annotated[tuple[QuizQuestion, ...], Field(max_length=100)]
    intake: Questions = added(())
    ratings: Questions = added(())
    survey: Questions
    attention_misses: Annotated[int, Field(ge=0, le=1000)] = added(0)
    """How many attention checks someone may fail and still be included."""
    texts: Texts
    pictures: dict[str, str] = added({})
    """Each picture in the texts, in base64."""
    analysis: AnalysisPlan = added(AnalysisPlan())

    @model_validator(mode="after")
    def _can_be_served(self) -> Self:
        require_unique("quiz", [question.id for question in self.quiz])
        for key in ("intake", "ratings", "survey"):
            require_unique(key, [question.id for question in getattr(self, key)])
        asked = (*self.intake, *self.ratings, *self.survey)
        require_unique("intake`, `ratings` and `survey", [question.id for question in asked])
        if any(question.demographic for question in self.ratings):
            raise InputError("A `demographic` question is asked once: put it in intake or survey.")
        for name in {question.id for question in self.ratings} & self._columns_of_rounds():
            raise InputError(f"The data already has a column `{name}`. Rename that rating.")
        for name in {*self.keep_parameters} & {*TAKEN_NAMES, *(each.name for each in self.factors)}:
            raise InputError(f"The data already has a column `{name}`. Keep it by another name.")
        require_unique("keep_parameters", [name.lower() for name in self.keep_parameters])
        needed = sum(cell.weight for cell in self.cells) * len(self.orders)
        if self.factors and self.participants and self.participants < needed:
            raise InputError(
                f"It takes {needed} people to fill each cell and order once, and `participants` "
                f"is {self.participants}. Raise it to a multiple of {needed}, or drop a level."
            )
        return self

    def _columns_of_rounds(self) -> set[str]:
        own = (column.name for column in self.kind.round_columns)
        return {*SHELL_COLUMNS, self.kind.keys.round, *own, *(each.name for each in self.factors)}

    def __hash__(self) -> int:
        return hash(self.version)

    @cached_property
    def document(self) -> str:
        return canonical(self.model_dump(mode="json"))

    @classmethod
    def from_document(cls, document: str) -> Self:
        return cls.parse(json.loads(document))

    @cached_property
    def version(self) -> str:
        return content_hash(self.document)

    @property
    def files(self) -> set[str]:
        """The researcher's Python files that its tasks are built from."""
        return {file for key in self.task_keys for file in self.condition(*key).files}

    @property
    def facts(self) -> dict[str, object]:
        """What any text may refer to. The consent form comes before a condition, so has no more."""
        facts = {key: getattr(self, key) for key in ("name", "contact", "minutes")}
        facts[self.kind.keys.rounds] = len(self.schedule(self.cells[0].name)) - self.practice_rounds
        facts["recruiter"] = self.recruiter
        if self.practice_rounds:
            facts["practice"] = self.practice_rounds
        with speaking(self.words):
            return facts | self.pay_facts()

    def pay_facts(self) -> dict[str, object]:
        """What the texts may say about pay."""
        bonus = self.bonus and self.bonus.explain(self.pay.currency, self.kind)
        if bonus and self.practice_rounds:
            bonus += " " + t("Practice does not count.")
        reward = local_money(cents(self.pay.reward), self.pay.currency) if self.pay.reward else None
        return {"reward": reward, "bonus": bonus}

    @cached_property
    def consent_version(self) -> str:
        return content_hash(json.dumps([self.texts.consent, self.facts]))
