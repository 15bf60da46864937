"""A data set in memory, and the study settings that it carries."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from teaching.feedback.settings import Condition

if TYPE_CHECKING:
    from pandas import DataFrame

_PROLIFIC_ID = re.compile(r'"[0-9a-fA-F]{24}"')


@dataclass(frozen=True)
class StudySettings:
    """One version of the study. Reading it runs none of the code that it may hold."""

    version: str
    text: str
    """The JSON as it was stored, whose hash is the version."""
    document: dict[str, Any]
    name: str
    dogs: int
    conditions: dict[str, Condition]
    quiz: dict[str, dict[str, Any]]
    survey: dict[str, dict[str, Any]]
    code: dict[str, str]

    @classmethod
    def parse(cls, version: str, text: str) -> Self:
        document = json.loads(text)
        conditions = map(Condition.model_validate, document["conditions"])
        return cls(
            version,
            text,
            document,
            name=str(document["name"]),
            dogs=int(document["dogs"]),
            conditions={condition.name: condition for condition in conditions},
            quiz={question["id"]: question for question in document["quiz"]},
            survey={question["id"]: question for question in document["survey"]},
            code=dict(document["code"]),
        )

    @property
    def content_hash(self) -> str:
        """The version that these settings would have, however their file is laid out."""
        return "v" + sha256(_canonical(self.document).encode()).hexdigest()[:16]

    def without_ids(self) -> Self:
        """Prolific's filters can list the very people who may or may not take part."""
        listing = self.document.get("prolific", {})
        filters = json.dumps(listing.get("filters"))
        if not _PROLIFIC_ID.search(filters):
            return self
        listing = listing | {"filters": json.loads(_PROLIFIC_ID.sub('"[ID removed]"', filters))}
        return self.parse(self.version, _canonical(self.document | {"prolific": listing}))


def _canonical(document: dict[str, Any]) -> str:
    return json.dumps(document, sort_keys=True, ensure_ascii=False)


def actions_of(studies: Iterable[StudySettings]) -> tuple[str, ...]:
    """Every action in any garden. A garden's own actions are the first of these."""
    gardens = {each.garden for study in studies for each in study.conditions.values()}
    return max((garden.build().actions for garden in gardens), key=len, default=())


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tables sorted by their keys, each with a `row` column that gives its row in the file.

    A single CSV has only `dogs`, and the `participants` that those imply.
    """

    path: Path
    name: str
    participants: "DataFrame"
    dogs: "DataFrame"
    trials: "DataFrame | None" = None
    survey: "DataFrame | None" = None
    quiz: "DataFrame | None" = None
    changes: "DataFrame | None" = None
    waves: "DataFrame | None" = None
    studies: dict[str, StudySettings] = field(default_factory=dict)
    simulated: bool = False
    public: bool = False
    software: str = ""
    """The version of Pawlab that wrote the export."""
    damage: tuple[str, ...] = ()
    """A sentence for each table that has lost or gained rows, and each edited study version."""
    withheld: dict[str, frozenset[str]] = field(default_factory=dict)
    """For a question in a public export, the options whose counts are hidden and not 0."""
