"""The conditions as they are analysed, and what is known about each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.own_code import trusting
from analysis.models.inference import listed
from teaching.errors import InputError
from teaching.feedback.settings import OwnLearner

UNKNOWN_TASK = (
    "The table does not say what the task was, so there are no baselines. Name the study file "
    "with --study to add them."
)


@dataclass(frozen=True)
class Benchmark:
    """What a machine teacher achieves in a condition, under the participants' step limit."""

    teacher: str
    steps: float
    """The mean over all rounds, failed ones included."""
    success: float | None = None
    source: str = "simulated"
    """Or "exact", or "published"."""


@dataclass(frozen=True)
class ConditionFacts:
    name: str
    label: str
    """What the report calls it."""
    settings: Any = None
    build: Callable[[], Any] | None = None
    """Makes the task, which could not itself travel between processes with a lab's code in it."""
    unknown: str | None = None
    """Why there is no task, and so no benchmark."""
    step_limit: int | None = None
    benchmarks: tuple[Benchmark, ...] = ()
    """The first is the one that participants are compared with."""
    own: Any = None
    """Whatever else the kind of task found."""


@dataclass(frozen=True)
class Design:
    conditions: list[ConditionFacts]
    assigned: "pd.Series[str]"
    """Each participant's condition as analysed, with the index of the participants table."""
    notes: list[str]


def read_design(dataset: Dataset, learners: Sequence[Path], study: StudySettings | None) -> Design:
    if dataset.studies:
        if study is not None:
            raise InputError("An export carries its own study settings. Leave out --study.")
        return _from_versions(dataset, learners)
    assigned = dataset.participants["condition"].astype(str)
    names = list(dataset.participants["condition"].cat.categories)
    if study is None:
        facts = [ConditionFacts(name, name, unknown=UNKNOWN_TASK) for name in names]
        return Design(facts, assigned, [UNKNOWN_TASK])
    known = {name.lower(): name for name in study.conditions}
    if strangers := [name for name in names if name.lower() not in known]:
        raise InputError(
            f"The study file has no condition {listed(strangers)}. "
            f"Its conditions are {listed(study.conditions)}."
        )
    facts = [_facts(name, study, known[name.lower()], learners) for name in names]
    return Design(facts, assigned, [])


def _facts(
    name: str, study: StudySettings, own_name: str, learners: Sequence[Path]
) -> ConditionFacts:
    tasks = trusting(learners)
    settings = study.conditions[own_name]
    if tasks.of(study, own_name) is None:
        return ConditionFacts(name, name, settings, unknown=tasks.unchecked[own_name])
    return ConditionFacts(name, name, settings, partial(_build, study, own_name, learners))


def _build(study: StudySettings, name: str, learners: Sequence[Path]) -> Any:
    return trusting(learners).of(study, name)


def _from_versions(dataset: Dataset, learners: Sequence[Path]) -> Design:
    """Pool a condition over the study versions in which it is the same task, and no further."""
    people = dataset.participants
    keys = list(zip(people["condition"], people["study_version"], strict=True))
    used = set(keys)
    facts, notes = [], []
    renamed: dict[tuple[str, str], str] = {}
    for name in people["condition"].cat.categories:
        variants: dict[str, list[StudySettings]] = defaultdict(list)
        for version, study in dataset.studies.items():
            if (name, version) in used:
                variants[_identity(study, name)].append(study)
        for studies in variants.values():
            label = name if len(variants) == 1 else f"{name}@{studies[0].version[:7]}"
            facts.append(_facts(label, studies[0], name, learners))
            renamed |= {(name, study.version): label for study in studies}
        if len(variants) > 1:
            parts = listed(each.name for each in facts[-len(variants) :])
            notes.append(
                f"The settings of {name} differ between study versions, so it is analysed as "
                f"separate conditions: {parts}."
            )
    return Design(facts, pd.Series([renamed[key] for key in keys], people.index, str), notes)


def _identity(study: StudySettings, name: str) -> str:
    condition = study.conditions[name]
    learner = condition.learner
    source = study.code.get(learner.file, "") if isinstance(learner, OwnLearner) else ""
    drawn = condition.garden.build()
    return f"{condition.model_dump(exclude={'weight', 'garden'})} {drawn} {source}"
