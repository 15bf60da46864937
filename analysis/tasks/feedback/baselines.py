"""What this sample is read against: machine teachers, and the published participants."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from analysis.results.conditions import Benchmark, ConditionFacts
from teaching.feedback.baselines import Baseline, baseline
from teaching.feedback.naive_teachers import Rate, no_model_rates
from teaching.feedback.published import human_result
from teaching.feedback.scripted import ScriptedTask

STEPS_PER_TEACHER, STEPS_PER_STUDY = 12_000, 60_000
"""What simulating each teacher with no model may spend: on one condition, and on all of them."""

BASELINE_COLUMNS: dict[str, Any] = {
    "condition": str,
    "published_steps": float,
    "teacher": object,
    "exact": bool,
    "steps": float,
    "steps_low": float,
    "steps_high": float,
    "success": float,
    "simulated_dogs": "Int64",
    "reason": object,
}


class MachineTeachers(NamedTuple):
    baseline: Baseline
    no_model: dict[str, Rate]


def benchmark(facts: ConditionFacts, conditions: int) -> ConditionFacts:
    if not (task := facts.build()) or isinstance(task, ScriptedTask):
        return facts
    best = baseline(task)
    source = "exact" if best.exact else "simulated"
    found = [Benchmark(best.teacher, best.limited_steps, best.success, source)]
    if best.published_steps:
        found.append(Benchmark("paper’s machine teacher", best.published_steps, source="published"))
    budget = min(STEPS_PER_TEACHER, STEPS_PER_STUDY // conditions)
    # Learners that change many tiles at once take about three times as long.
    rates = no_model_rates(task, budget // 3 if facts.settings.in_days else budget)
    return replace(facts, benchmarks=tuple(found), own=MachineTeachers(best, rates))


def baseline_table(conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """Each condition's machine teacher. `reason` says why one is not exact, or is missing."""
    rows = []
    for facts in conditions:
        row: dict[str, object] = {"condition": facts.name, "exact": False, "reason": facts.unknown}
        if found := facts.own and facts.own.baseline:
            low, high = found.steps_interval or (None, None)
            row |= {
                "published_steps": found.published_steps,
                "teacher": found.teacher,
                "exact": found.exact,
                "steps": found.steps,
                "steps_low": low,
                "steps_high": high,
                "success": found.success,
                "simulated_dogs": found.dogs,
                "reason": found.reason,
            }
        rows.append(row)
    return pd.DataFrame(rows, columns=list(BASELINE_COLUMNS)).astype(BASELINE_COLUMNS)


def published_table(conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The paper's human results, for the conditions that are the paper's own."""
    cited = {each.name: human_result(each.settings) for each in conditions if each.settings}
    rows = [(name, *result) for name, result in cited.items() if result]
    return pd.DataFrame(rows, columns=["condition", "success", "steps", "participants_inferred"])


def no_model_table(conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The success of simulated teachers that know nothing about the learner."""
    rows = [
        (facts.name, teacher, *rate)
        for facts in conditions
        if facts.own
        for teacher, rate in facts.own.no_model.items()
    ]
    columns = ["condition", "teacher", "success", "success_low", "success_high", "simulated_dogs"]
    return pd.DataFrame(rows, columns=[*columns, "steps"])
