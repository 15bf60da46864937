"""A study: every setting and text, complete in itself, and named by the hash of its content."""

import json
from collections import Counter
from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from app.study.questions import QuizQuestion, SurveyQuestion
from app.study.recruiting import RecruitingSettings
from teaching.errors import InputError
from teaching.feedback.settings import PAPER_CONDITIONS, Condition, TaskSettings
from teaching.feedback.training import DogTask
from teaching.settings import Settings

Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Text = Annotated[str, Field(max_length=200_000)]


class Texts(Settings):
    consent: Text
    instructions: Text
    debrief: Text


class Arrows(Settings):
    """How the scanner turns a value into a length. One setting serves every condition."""

    scale: Literal["log", "sqrt", "linear"] = "log"
    full: Annotated[float, Field(ge=1, le=1000)] = 10.0
    """The value that draws the longest arrow."""
    knee: Annotated[float, Field(ge=0.001, le=10)] = 0.05
    """The log scale is `log(1 + |value| / knee)`."""


class Assignment(Settings):
    method: Literal["least-filled", "blocks"] = "least-filled"
    seed: int | None = None
    idle_minutes: Annotated[float, Field(gt=0, le=100_000)] = 20.0

    @model_validator(mode="after")
    def _blocks_are_seeded(self) -> Self:
        if self.method == "blocks" and self.seed is None:
            raise InputError("Permuted blocks need a `seed`: any whole number.")
        return self


class Study(TaskSettings, RecruitingSettings):
    format: Literal[1] = 1
    name: Label = "Train a dog"
    contact: Label = "[[the researcher's email address]]"
    wave: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9 ._-]{0,39}$")] = "main"
    participants: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    minutes: Annotated[int, Field(ge=1, le=600)] = 15
    dogs: Annotated[int, Field(ge=1, le=100)] = 3
    desktop_only: bool = False
    blind: bool = False
    assignment: Assignment = Assignment()
    arrows: Arrows = Arrows()
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=50)]
    quiz: Annotated[tuple[QuizQuestion, ...], Field(max_length=100)]
    survey: Annotated[tuple[SurveyQuestion, ...], Field(max_length=100)]
    texts: Texts
    code: dict[str, Text] = Field(default_factory=dict)
    """The source of each learner file, so that editing the file makes a new version."""

    @model_validator(mode="before")
    @classmethod
    def _conditions_inherit(cls, given: Any) -> Any:
        shared = {key: given[key] for key in TaskSettings.model_fields if key in given}
        if "conditions" not in given and "learner" in given:
            raise InputError("With a `learner` for the whole study, list its [[conditions]] too.")
        paper = [{"name": each.name, "learner": each.learner} for each in PAPER_CONDITIONS]
        listed = given.get("conditions", paper)
        if isinstance(listed, list):
            listed = [shared | each if isinstance(each, dict) else each for each in listed]
        return given | {"conditions": listed}

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for key, names in {
            "conditions": [condition.name.lower() for condition in self.conditions],
            "quiz": [question.id for question in self.quiz],
            "survey": [question.id for question in self.survey],
        }.items():
            for name, count in Counter(names).items():
                if count > 1:
                    raise InputError(f"`{key}` has {name!r} {count} times. Give each its own name.")
        return self

    def __hash__(self) -> int:
        return hash(self.version)

    @cached_property
    def document(self) -> str:
        """The canonical JSON that is hashed, stored and exported."""
        return json.dumps(self.model_dump(mode="json"), sort_keys=True, ensure_ascii=False)

    @classmethod
    def from_document(cls, document: str) -> Self:
        return cls.model_validate(json.loads(document))

    @cached_property
    def version(self) -> str:
        return content_hash(self.document)

    @property
    def facts(self) -> dict[str, object]:
        """What any text may refer to. The consent form comes before a condition, so has no more."""
        general = ("name", "contact", "minutes", "dogs", "recruiter")
        return {key: getattr(self, key) for key in general} | self.pay_facts()

    @cached_property
    def consent_version(self) -> str:
        return content_hash(json.dumps([self.texts.consent, self.facts]))

    @cached_property
    def tasks(self) -> dict[str, DogTask]:
        return {condition.name: condition.build(self.code) for condition in self.conditions}

    def condition(self, name: str) -> Condition:
        return {condition.name: condition for condition in self.conditions}[name]


def content_hash(text: str) -> str:
    # The letter keeps a spreadsheet from reading a hash such as 12e345 as a number.
    return "v" + sha256(text.encode()).hexdigest()[:16]
