"""What a kind of task may say in the codebook, as `WORDING` in analysis/tasks/KIND/codebook.py."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from teaching.tasks.columns import Column
from teaching.tasks.kinds import Kind


@dataclass(frozen=True)
class Wording:
    about: str = "Participants taught a machine."
    citation: str = ""
    trial: str = "answer given in the task"
    """What the table of trials has one row for."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Its own names for columns that every kind has."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    unused: tuple[str, ...] = ()

    def name(self, column: str) -> str:
        return self.names.get(column, column)

    def of(self, column: Column) -> Column:
        meaning = self.meanings.get(column.name, column.meaning)
        return replace(column, name=self.name(column.name), meaning=meaning)


@cache
def wording_of(kind: Kind) -> Wording:
    folder = f"analysis.tasks.{kind.name}"
    if not (find_spec(folder) and find_spec(f"{folder}.codebook")):
        return Wording()
    found: Wording = import_module(f"{folder}.codebook").WORDING
    return found
