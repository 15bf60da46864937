"""The dog's conditions: their labels, the paper's own, and the series over γ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.results.conditions import UNKNOWN_TASK, ConditionFacts, Design, in_study
from teaching.feedback.settings import PAPER_CONDITIONS, QLearning

PAPER = {condition.name: condition for condition in PAPER_CONDITIONS}
PAPER_STUDY = '{"name": "The paper", "quiz": [], "survey": []}'
"""Every other key has the paper's value by default."""
ASSUMED_TASK = (
    "A table of dogs does not say which task they were taught. It has the paper's five "
    "conditions, so the baselines and published results assume the paper's task. If it was "
    "another, name the study file with --study."
)


def describe(design: Design, dataset: Dataset) -> Design:
    conditions, notes = design.conditions, design.notes
    names = [each.name for each in conditions]
    if UNKNOWN_TASK in notes and _fits_the_paper(names, dataset.counted_rounds):
        conditions, notes = in_study(names, StudySettings.parse("", PAPER_STUDY)), [ASSUMED_TASK]
    described = [replace(each, label=_label(each)) for each in conditions]
    return replace(design, conditions=described, notes=notes)


def _label(facts: ConditionFacts) -> str:
    """The paper's notation for a built-in condition, and the name of any other."""
    paper = PAPER.get(facts.name.lower())
    if paper is None or not facts.settings or facts.settings.learner != paper.learner:
        return facts.label
    return f"γ = {paper.learner.gamma:g}" if isinstance(paper.learner, QLearning) else "AS"


def _fits_the_paper(names: list[str], dogs: pd.DataFrame) -> bool:
    limit = PAPER_CONDITIONS[0].max_steps
    stopped_early = ~dogs["success"] & (dogs["steps"] < limit)
    within_limit = not (stopped_early | (dogs["steps"] > limit)).any()
    # Other studies borrow some of the paper's names, so it takes all five.
    return within_limit and {name.lower() for name in names} == set(PAPER)


def q_learners(conditions: Sequence[ConditionFacts]) -> list[ConditionFacts]:
    return [x for x in conditions if x.settings and isinstance(x.settings.learner, QLearning)]


def gamma_series(conditions: Sequence[ConditionFacts]) -> list[dict[str, float]]:
    """Each set of Q-learners that differ in the discount factor alone, at three values or more."""
    families: dict[object, dict[str, float]] = defaultdict(dict)
    for each in q_learners(conditions):
        settings, learner = each.settings, each.settings.learner
        rest = settings.model_dump_json(exclude={"name", "weight", "learner", "garden"})
        families[rest, learner.alpha, settings.garden.build()][each.name] = learner.gamma
    return [family for family in families.values() if len(set(family.values())) >= 3]
