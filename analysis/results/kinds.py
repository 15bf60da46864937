"""What a kind of task adds to the analysis.

A kind has a folder in `analysis/tasks/`, which is imported only for that kind's data:

- `measuring.py` holds `MEASURES`, a `Measures`: the numbers.
- `presenting.py` holds `chapter(results)`, which gives a `report.blocks.Chapter`: the words.

A kind with no folder, such as a lab's own, gets `basic`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from analysis.dataset.model import Dataset, StudySettings
from analysis.results.conditions import ConditionFacts, Design, best_teacher
from analysis.results.record import Results, Words
from analysis.results.replaying import Scorer
from teaching.tasks.kinds import Kind


@dataclass(frozen=True, kw_only=True)
class Measures:
    """Every part is optional. `benchmark` and `score` may run in another process."""

    words: Words | None = None
    describe: Callable[[Design, Dataset], Design] = lambda design, dataset: design
    """Gives conditions other labels than their names."""
    benchmark: Callable[[ConditionFacts, int], ConditionFacts] = best_teacher
    """Adds what machine teachers achieve in one of that many conditions."""
    score: Scorer | None = None
    """Further columns for one person and their rounds and trials, as their log is replayed."""
    summarise: Callable[[Results], Results] = lambda results: results
    """Sets `Results.own`, and may add columns to the tables."""
    outcomes: tuple[str, ...] = ()
    """What is modelled when a study declares no plan, in place of success, steps and score."""
    steps_matter: Callable[[Any], bool] = lambda settings: True
    """Whether fewer steps is an aim in a condition with these settings, which may be unknown."""
    columns: tuple[str, ...] = ()
    """Those that `score` and `summarise` add, so that `check` knows a formula may name them."""
    read_csv: Callable[[Path, StudySettings], Dataset] | None = None
    """Reads a file of the kind's own, in place of the usual table of rounds."""


def task_module(kind: str, name: str) -> ModuleType:
    has_folder = kind.isidentifier() and find_spec(f"analysis.tasks.{kind}")
    return import_module(f"analysis.tasks.{kind if has_folder else 'basic'}.{name}")


def measures_of(kind: str) -> Measures:
    found: Measures = task_module(kind, "measuring").MEASURES
    return found


def words_of(kind: Kind) -> Words:
    one, many, successful = kind.nouns[:3]
    usual = Words(one, many, f"succeeded in {{}} of the {many}", successful=successful)
    return measures_of(kind.name).words or usual
