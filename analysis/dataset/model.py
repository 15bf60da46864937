"""A data set in memory, and the study settings that it carries."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from teaching.tasks.design import Design, canonical, content_hash
from teaching.tasks.interface import Nouns
from teaching.tasks.kinds import ACTION, DEFAULT_ID, Condition, Kind, built_in_kind

if TYPE_CHECKING:
    from pandas import DataFrame

UNNAMED = Kind("unnamed-v1", "Teach a machine", Nouns(), Condition)  # type: ignore[type-abstract]
"""The kind of a bare table of rounds that does not say what its task was."""

_PROLIFIC_ID = re.compile(r'"[0-9a-fA-F]{24}"')


@dataclass(frozen=True)
class StudySettings:
    """One version of the study. Reading it runs none of the code that it may hold."""

    version: str
    text: str
    """The JSON as it was stored, whose hash is the version."""
    document: dict[str, Any]
    name: str
    design: Design
    conditions: dict[str, Any]
    quiz: dict[str, dict[str, Any]]
    survey: dict[str, dict[str, Any]]
    """The questions before the task and after it."""
    ratings: dict[str, dict[str, Any]]

    @staticmethod
    @lru_cache(maxsize=64)
    def parse(version: str, text: str) -> "StudySettings":
        document = json.loads(text)
        design = Design.within(document)
        return StudySettings(
            version,
            text,
            document,
            name=str(document["name"]),
            design=design,
            conditions={condition.name: condition for condition in design.conditions},
            quiz={question["id"]: question for question in document["quiz"]},
            survey={
                each["id"]: each for each in (*document.get("intake", ()), *document["survey"])
            },
            ratings={question["id"]: question for question in document.get("ratings", ())},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A design's class is made for its task, so another process has to make its own.
        return StudySettings.parse, (self.version, self.text)

    @property
    def code(self) -> dict[str, str]:
        return self.design.code

    @property
    def attention_misses(self) -> int:
        """How many checks someone may miss and still be included."""
        return int(self.document.get("attention_misses", 0))

    @property
    def kept_parameters(self) -> list[str]:
        return list(self.document.get("keep_parameters", ()))

    @property
    def task_name(self) -> str:
        """Versions that share it can share a data set: a kind's name, or a researcher's class."""
        task = self.design.task
        return self.design.kind.name if isinstance(task, str) else task.name

    @property
    def content_hash(self) -> str:
        """The version that these settings would have, however their file is laid out."""
        return content_hash(canonical(self.document))

    def without_ids(self) -> "StudySettings":
        """Prolific's filters can list the very people who may or may not take part."""
        listing = self.document.get("prolific", {})
        filters = json.dumps(listing.get("filters"))
        if not _PROLIFIC_ID.search(filters):
            return self
        listing = listing | {"filters": json.loads(_PROLIFIC_ID.sub('"[ID removed]"', filters))}
        return self.parse(self.version, canonical(self.document | {"prolific": listing}))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tables sorted by their keys, each with a `row` column that gives its row in the file.

    A single CSV has only `rounds`, and the `participants` that those imply. The table of rounds
    also answers to the name that its kind gives it.
    """

    path: Path
    name: str
    participants: "DataFrame"
    rounds: "DataFrame"
    trials: "DataFrame | None" = None
    survey: "DataFrame | None" = None
    ratings: "DataFrame | None" = None
    quiz: "DataFrame | None" = None
    changes: "DataFrame | None" = None
    waves: "DataFrame | None" = None
    studies: dict[str, StudySettings] = field(default_factory=dict)
    study: StudySettings | None = None
    """For a single CSV, the study that it was said to come from."""
    is_ordered: bool = True
    """Whether the rounds' numbers are the order in which they were played."""
    simulated: bool = False
    public: bool = False
    software: str = ""
    """The version of Pawlab that wrote the export."""
    damage: tuple[str, ...] = ()
    """A sentence for each table that has lost or gained rows, and each edited study version."""

    @property
    def kind(self) -> Kind:
        if study := self.study or next(reversed(self.studies.values()), None):
            return study.design.kind
        usual = built_in_kind(DEFAULT_ID)
        return usual if usual.keys.round in self.rounds else UNNAMED

    @property
    def lacks_answers(self) -> bool:
        """Whether it is the public export of a task in which people type, so cannot be replayed."""
        return self.public and self.trials is not None and ACTION.name not in self.trials

    @property
    def counted_rounds(self) -> "DataFrame":
        """The rounds without any practice."""
        rounds = self.rounds
        return (
            rounds[~rounds["practice"]].drop(columns="practice") if "practice" in rounds else rounds
        )

    def __getattr__(self, name: str) -> "DataFrame":
        if "rounds" in vars(self) and name == self.kind.keys.rounds:
            return self.rounds
        raise AttributeError(f"A data set has no {name}.")
