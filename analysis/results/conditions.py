"""What is known about each condition: its task, its baseline and any published result."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from analysis.dataset.consistency import refuse
from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.own_code import trusting
from analysis.models.inference import listed
from teaching.errors import InputError
from teaching.feedback.baselines import Baseline, baseline, per_task
from teaching.feedback.naive_teachers import Rate, no_model_rates
from teaching.feedback.published import HumanResult, human_result
from teaching.feedback.settings import PAPER_CONDITIONS, Condition, OwnLearner, QLearning
from teaching.feedback.training import DogTask

PAPER = {condition.name: condition for condition in PAPER_CONDITIONS}
_no_model_rates = per_task(no_model_rates)
UNKNOWN_TASK = (
    "A table of dogs does not say which task they were taught, so there are no baselines. Name "
    "the study file with --study to add them."
)
ASSUMED_TASK = (
    "A table of dogs does not say which task they were taught. It has the paper's five "
    "conditions, so the baselines and published results assume the paper's task. If it was "
    "another, name the study file with --study."
)


@dataclass(frozen=True)
class ConditionFacts:
    name: str
    settings: Condition | None = None
    build: Callable[[], DogTask | None] | None = None
    """Makes the task. The task itself could not travel between processes with a custom learner."""
    unknown: str | None = None
    """Why there is no task, and so no baseline."""
    baseline: Baseline | None = None
    no_model: dict[str, Rate] = field(default_factory=dict)

    def measured(self) -> "ConditionFacts":
        """With what the machine teachers achieve, which takes a moment to work out."""
        task = self.build() if self.build else None
        return (
            replace(self, baseline=baseline(task), no_model=_no_model_rates(task)) if task else self
        )

    @property
    def label(self) -> str:
        """The paper's notation for a built-in condition, and the name of any other."""
        paper = PAPER.get(self.name.lower())
        if paper is None or self.settings is None or self.settings.learner != paper.learner:
            return self.name
        return f"γ = {paper.learner.gamma:g}" if isinstance(paper.learner, QLearning) else "AS"

    @property
    def published(self) -> HumanResult | None:
        return human_result(self.settings) if self.settings else None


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
    if study is not None:
        known = {name.lower(): name for name in study.conditions}
        if strangers := [name for name in names if name.lower() not in known]:
            raise InputError(
                f"The study file has no condition {listed(strangers)}. "
                f"Its conditions are {listed(study.conditions)}."
            )
        facts = [_facts(name, study, known[name.lower()], learners) for name in names]
        _require_within_limits(dataset, facts)
        return Design(facts, assigned, [])
    if _fits_the_paper(names, dataset.dogs):
        facts = [ConditionFacts(n, PAPER[n.lower()], PAPER[n.lower()].build) for n in names]
        return Design(facts, assigned, [ASSUMED_TASK])
    facts = [ConditionFacts(name, unknown=UNKNOWN_TASK) for name in names]
    return Design(facts, assigned, [UNKNOWN_TASK])


def _require_within_limits(dataset: Dataset, conditions: Sequence[ConditionFacts]) -> None:
    limits = {each.name: each.settings.max_steps for each in conditions if each.settings}
    dogs = dataset.dogs
    refuse(
        dataset.path,
        dogs,
        dogs["steps"] > dogs["condition"].astype(str).map(limits),
        lambda row: (
            f"steps is {row.steps:g}, and the study file allows {limits[row.condition]} in "
            f"condition {row.condition}. Is it this table's study?"
        ),
    )


def _fits_the_paper(names: list[str], dogs: pd.DataFrame) -> bool:
    limit = PAPER_CONDITIONS[0].max_steps
    stopped_early = ~dogs["success"] & (dogs["steps"] < limit)
    within_limit = not (stopped_early | (dogs["steps"] > limit)).any()
    # Other studies borrow some of the paper's names, so it takes all five.
    return within_limit and {name.lower() for name in names} == set(PAPER)


def _facts(
    name: str, study: StudySettings, own_name: str, learners: Sequence[Path]
) -> ConditionFacts:
    tasks = trusting(learners)
    settings = study.conditions[own_name]
    if tasks.of(study, own_name) is None:
        return ConditionFacts(name, settings, unknown=tasks.unchecked[own_name])
    return ConditionFacts(name, settings, partial(_build, study, own_name, learners))


def _build(study: StudySettings, name: str, learners: Sequence[Path]) -> DogTask | None:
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


def gamma_series(conditions: Sequence[ConditionFacts]) -> list[dict[str, float]]:
    """Each set of Q-learners that differ in the discount factor alone, at three values or more."""
    families: dict[object, dict[str, float]] = defaultdict(dict)
    for each in conditions:
        if each.settings and isinstance(learner := each.settings.learner, QLearning):
            rest = each.settings.model_dump_json(exclude={"name", "weight", "learner", "garden"})
            families[rest, learner.alpha, each.settings.garden.build()][each.name] = learner.gamma
    return [family for family in families.values() if len(set(family.values())) >= 3]
