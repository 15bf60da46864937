"""The conditions as they are analysed, and what is known about each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.own_code import trusting
from analysis.models.inference import listed
from teaching.errors import InputError
from teaching.plugins import running
from teaching.tasks.factors import Factor
from teaching.tasks.machines import machines_of

UNKNOWN_TASK = (
    "The table does not say what the task was, so there are no baselines. Name the study file "
    "with --study to add them."
)
NOT_THE_TASK = {"name", "weight"}


@dataclass(frozen=True)
class Benchmark:
    """What a machine teacher achieves in a condition, under the participants' step limit."""

    teacher: str
    steps: float
    """The mean over all rounds, failed ones included."""
    success: float | None = None
    source: str = "simulated"
    """Or "exact", or "published"."""
    score: float | None = None


@dataclass(frozen=True)
class ConditionFacts:
    """It travels between processes, so it holds what a task is made from and never the task."""

    name: str
    label: str
    """What the report calls it."""
    study: StudySettings | None = None
    name_in_study: str = ""
    trusted: Sequence[Path] = ()
    unknown: str | None = None
    """Why there is no task, and so no benchmark."""
    benchmarks: tuple[Benchmark, ...] = ()
    """The first is the one that participants are compared with."""
    own: Any = None
    """Whatever else the kind of task found."""

    @property
    def settings(self) -> Any:
        return self.study and self.study.conditions[self.name_in_study]

    @property
    def levels(self) -> dict[str, str]:
        return self.study.design.levels[self.name_in_study] if self.study else {}

    @property
    def step_limit(self) -> int | None:
        return getattr(self.settings, "max_steps", None)

    def build(self) -> Any:
        """The task, or None if it is not known, or needs code that nobody has vouched for."""
        return self.study and trusting(self.trusted).of(self.study, self.name_in_study)


@dataclass(frozen=True)
class Design:
    conditions: list[ConditionFacts]
    groups: "pd.Series[str]"
    """What each participant was assigned, as a category with the index of their table."""
    of_rounds: "pd.Series[str]"
    """Each counted round's condition, as a category with the index of that table."""
    factors: tuple[Factor, ...] = ()
    notes: Sequence[str] = ()


def best_teacher(facts: ConditionFacts, conditions: int) -> ConditionFacts:
    """The usual `Measures.benchmark`: the kind's own machine teacher, if it has one."""
    if not (facts.study and (task := facts.build())):
        return facts
    with running(f"In condition {facts.name}", *facts.settings.files):
        best = machines_of(facts.study.design.kind).benchmark(task)
    if best is None:
        return facts
    source = "simulated" if best.simulated_rounds else "exact"
    found = Benchmark(best.teacher, best.steps, best.success, source, best.score)
    return replace(facts, benchmarks=(found,))


def read_design(dataset: Dataset, trusted: Sequence[Path] = ()) -> Design:
    if dataset.studies:
        return _from_versions(dataset, trusted)
    groups, of_rounds = dataset.participants["condition"], dataset.counted_rounds["condition"]
    if dataset.study:
        facts = in_study(list(of_rounds.cat.categories), dataset.study, trusted)
        return Design(facts, groups, of_rounds, dataset.study.design.factors)
    facts = [ConditionFacts(name, name, unknown=UNKNOWN_TASK) for name in of_rounds.cat.categories]
    return Design(facts, groups, of_rounds, notes=[UNKNOWN_TASK])


def in_study(
    names: Sequence[str], study: StudySettings, trusted: Sequence[Path] = ()
) -> list[ConditionFacts]:
    """A bare table's conditions, as the study has them."""
    known = {name.lower(): name for name in study.conditions}
    if strangers := [name for name in names if name.lower() not in known]:
        raise InputError(
            f"The study file has no condition {listed(strangers)}. "
            f"Its conditions are {listed(study.conditions)}."
        )
    return [_facts(name, study, known[name.lower()], trusted) for name in names]


def _facts(name: str, study: StudySettings, own: str, trusted: Sequence[Path]) -> ConditionFacts:
    tasks = trusting(trusted)
    unknown = tasks.unchecked[own] if tasks.of(study, own) is None else None
    levels = study.design.levels[own]
    label = " / ".join(levels.values()) if len(levels) > 1 and name == own else name
    return ConditionFacts(name, label, study, own, trusted, unknown)


def _from_versions(dataset: Dataset, trusted: Sequence[Path]) -> Design:
    """Pool a condition over the study versions in which it is the same task, and no further."""
    people, rounds = dataset.participants, dataset.counted_rounds
    assigned = list(zip(people["condition"], people["study_version"], strict=True))
    met = {
        (each.condition, version)
        for cell, version in set(assigned)
        for each in dataset.studies[version].design.schedule(cell)
    }
    facts: list[ConditionFacts] = []
    notes = []
    renamed: dict[tuple[str, str], str] = {}
    for name in dict.fromkeys(name for x in dataset.studies.values() for name in x.conditions):
        variants = _variants(
            [x for x in dataset.studies.values() if (name, x.version) in met], name
        )
        for studies in variants:
            label = name if len(variants) == 1 else f"{name}@{studies[0].version[:7]}"
            facts.append(_facts(label, studies[0], name, trusted))
            renamed |= {(name, study.version): label for study in studies}
        if len(variants) > 1:
            parts = listed(each.name for each in facts[-len(variants) :])
            notes.append(
                f"The settings of {name} differ between study versions, so it is analysed as "
                f"separate conditions: {parts}."
            )
    factors = _shared_factors([dataset.studies[version] for _, version in met], bool(notes))
    if factors is None:
        notes.append(
            "The versions differ in their design or settings, so no model of a factor is fitted. "
            "To analyse the factors, keep one version with --study-version."
        )
    names = [each.name for each in facts]
    groups = [renamed.get(key, key[0]) for key in assigned]
    order = list(dict.fromkeys([*names, *people["condition"].cat.categories]))
    versions = rounds["participant"].map(people.set_index("participant")["study_version"])
    played = map(renamed.get, zip(rounds["condition"].tolist(), versions.tolist(), strict=True))
    return Design(
        facts,
        pd.Series(pd.Categorical(groups, order).remove_unused_categories(), people.index),
        pd.Series(pd.Categorical(list(played), names), rounds.index),
        factors or (),
        notes,
    )


def _shared_factors(studies: Sequence[StudySettings], split: bool) -> tuple[Factor, ...] | None:
    """None where a level would pool different tasks."""
    each = [study.design.factors for study in studies]
    if not any(each):
        return ()
    shapes = {tuple((x.name, x.within, *x.levels) for x in factors) for factors in each}
    return None if split or len(shapes) > 1 else each[0]


def _variants(studies: Sequence[StudySettings], name: str) -> list[list[StudySettings]]:
    variants: list[list[StudySettings]] = []
    for study in studies:
        if alike := next((each for each in variants if _same_task(each[0], study, name)), None):
            alike.append(study)
        else:
            variants.append([study])
    return variants


def _same_task(first: StudySettings, second: StudySettings, name: str) -> bool:
    ours, theirs = first.conditions[name], second.conditions[name]
    if any(first.code.get(file) != second.code.get(file) for file in ours.files):
        return False
    if ours.model_dump(exclude=NOT_THE_TASK) == theirs.model_dump(exclude=NOT_THE_TASK):
        return True
    # A default may have been spelled out.
    one, other = (trusting(()).of(study, name) for study in (first, second))
    return one is not None and one == other and one.scene() == other.scene()
