"""Read one CSV of routes, from any source."""

from dataclasses import replace
from math import ceil
from pathlib import Path

import pandas as pd

from analysis.dataset import consistency
from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.outcomes import dataset_of
from analysis.dataset.tables import outcomes
from analysis.dataset.values import folded, read_table
from teaching.demonstration.meadow.kind import KIND, RULE
from teaching.demonstration.meadow.notation import read_route
from teaching.demonstration.meadow.observer import beliefs
from teaching.demonstration.meadow.world import PUBLISHED, RULES
from teaching.errors import InputError
from teaching.tasks.columns import Column

ROUNDS = outcomes(KIND)
ROUTES = replace(
    ROUNDS,
    columns=(
        *(
            replace(each, optional=True) if each.name == "round" else each
            for each in ROUNDS.columns
            if each.name not in ("success", "steps")
        ),
        RULE,
        Column("moves", "text", ""),
    ),
)


def read_routes(path: Path, study: StudySettings) -> Dataset:
    """Whatever the file says of a route's steps, points or belief is worked out afresh."""
    rows = read_table(path, ROUTES, with_others=True).drop(columns="score", errors="ignore")
    if "practice" in rows:
        rows = rows[~rows["practice"]].drop(columns="practice")
    rows["moves"] = _routes(path, rows)
    routes = list(zip(rows["rule"], rows["moves"], strict=True))
    rows = rows.assign(
        success=[PUBLISHED.walk(route)[-1] == PUBLISHED.goal for _, route in routes],
        steps=[len(route) for _, route in routes],
        points=[PUBLISHED.earned(*each) for each in routes],
    )
    _require_whole_routes(path, rows, study)
    rows["belief"] = [beliefs(*each)[-1] for each in routes]
    is_numbered = "round" in rows
    if not is_numbered:
        # By rule, so that sorting the file changes nothing.
        by_rule = rows.assign(condition=rows["condition"].map(folded))
        by_rule = by_rule.sort_values(["condition", "rule"], kind="stable")
        _require_no_repeats(path, by_rule, study)
        rows["round"] = by_rule.groupby("participant").cumcount() + 1
    return replace(dataset_of(path, rows, ROUNDS, study), is_ordered=is_numbered)


def _routes(path: Path, rows: pd.DataFrame) -> "pd.Series[str]":
    routes, faults = {}, {}
    for text in rows["moves"].unique():
        try:
            routes[text] = read_route(text)
        except InputError as error:
            faults[text] = f"in moves, {error}."
    consistency.refuse(path, rows, rows["moves"].isin(list(faults)), lambda row: faults[row.moves])
    return rows["moves"].map(routes)


def _require_whole_routes(path: Path, rows: pd.DataFrame, study: StudySettings) -> None:
    limits = {folded(name): each.max_steps for name, each in study.conditions.items()}
    rows = rows.assign(limit=rows["condition"].map(folded).map(limits).fillna(max(limits.values())))
    consistency.refuse(
        path,
        rows,
        (rows["steps"] > rows["limit"]) | ~rows["success"] & (rows["steps"] < rows["limit"]),
        lambda row: (
            f"the route has {row.steps} moves, and the study file allows {row.limit:g}. Raise "
            "`max_steps`."
            if row.steps > row.limit
            else f"the route stops short of the goal, after move {row.steps}. Is a move missing?"
        ),
    )


def _require_no_repeats(path: Path, rows: pd.DataFrame, study: StudySettings) -> None:
    earlier = rows.groupby(["participant", "condition", "rule"]).cumcount()
    consistency.refuse(
        path,
        rows,
        earlier >= ceil(study.design.rounds / len(RULES)),
        lambda row: (
            f"participant {row.participant} has rule {row.rule} more often than the study gives "
            "it. Remove the duplicate, or add a round column."
        ),
    )
