"""What this sample is read against: machine teachers, and the published participants."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.results.conditions import ConditionFacts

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


def baseline_table(conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """Each condition's machine teacher. `reason` says why one is not exact, or is missing."""
    rows = []
    for facts in conditions:
        row: dict[str, object] = {"condition": facts.name, "exact": False, "reason": facts.unknown}
        if found := facts.baseline:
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
    rows = [(facts.name, *facts.published) for facts in conditions if facts.published]
    return pd.DataFrame(rows, columns=["condition", "success", "steps", "participants_inferred"])


def no_model_table(conditions: Sequence[ConditionFacts]) -> pd.DataFrame:
    """The success of simulated teachers that know nothing about the learner."""
    rows = [
        (facts.name, teacher, *rate)
        for facts in conditions
        for teacher, rate in facts.no_model.items()
    ]
    columns = ["condition", "teacher", "success", "success_low", "success_high", "simulated_dogs"]
    return pd.DataFrame(rows, columns=[*columns, "steps"])
