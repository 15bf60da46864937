"""The tables of people, rounds and trials, as they are analysed."""

import math

import pandas as pd

from analysis.dataset.consistency import refuse
from analysis.dataset.model import Dataset
from analysis.results import sample
from analysis.results.conditions import Design
from analysis.results.replaying import Scores

BOOKKEEPING = ["excluded", "is_test", "simulated", "practice", "elapsed_ms", "recorded_at", "row"]


def people_table(dataset: Dataset, design: Design, scores: Scores) -> pd.DataFrame:
    people = dataset.participants
    if dataset.studies:
        designs = {version: each.design for version, each in dataset.studies.items()}
        counts = {v: d.rounds * len(next(iter(d.orders.values()))) for v, d in designs.items()}
        planned = people["study_version"].map(counts)
    else:
        most = dataset.counted_rounds["participant"].value_counts().max()
        planned = pd.Series(most, people.index)
    kept = ["participant", "condition", "block_order", "wave", "study_version"]
    return people.filter([*kept, "is_test", *sample.RULES.values()]).assign(
        condition=design.groups,
        exclusion_reason=sample.exclusion_reasons(people, scores.replay.failed),
        planned=planned.fillna(0).astype(int),
    )


def rounds_table(
    dataset: Dataset, design: Design, included: pd.DataFrame, scores: Scores
) -> pd.DataFrame:
    """Without practice. Each factor is a column, with its levels in the study's order."""
    own = dataset.counted_rounds.assign(condition=design.of_rounds)
    own = own[own["participant"].isin(included["participant"])].reset_index(drop=True)
    rounds = own.drop(columns=BOOKKEEPING, errors="ignore")
    if not dataset.studies:
        # A bare table's other columns may name people, so only a formula gets to see them.
        usual = ["participant", "condition", dataset.kind.keys.round, "success", "steps", "score"]
        rounds = rounds.filter([*usual, *(each.name for each in dataset.kind.round_columns)])
    if "score" in rounds and (
        rounds["score"].isna().all() or rounds["score"].dtype.kind not in "if"
    ):
        del rounds["score"]
    for place, factor in enumerate(design.factors, 2):
        levels = {each.name: each.levels[factor.name] for each in design.conditions}
        column = pd.Categorical(rounds["condition"].astype(str).map(levels), list(factor.levels))
        rounds = rounds.drop(columns=factor.name, errors="ignore")
        rounds.insert(place, factor.name, pd.Series(column))
    if rounds["steps"].isna().any():
        rounds["steps"] = rounds["steps"].fillna(_step_limits(rounds, design))
    if scores.rounds.empty:
        return rounds
    return rounds.merge(scores.rounds, "left", ["participant", dataset.kind.keys.round])


def trials_table(dataset: Dataset, rounds: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    if dataset.trials is None:
        return pd.DataFrame()
    own = dataset.trials.drop(columns=["condition", *BOOKKEEPING], errors="ignore")
    analysed = rounds[["participant", "condition", dataset.kind.keys.round]]
    return analysed.merge(own.join(scores.trials))


def with_totals(
    people: pd.DataFrame, rounds: pd.DataFrame, scores: Scores, rounds_key: str
) -> pd.DataFrame:
    totals = rounds.groupby("participant")["success"].agg(["size", "sum"]).astype("Int64")
    people = people.drop(columns=["is_test", "planned", *sample.RULES.values()], errors="ignore")
    people = people.join(totals.set_axis([rounds_key, "successes"], axis=1), on="participant")
    return people.merge(scores.people, "left", "participant") if len(scores.people) else people


def require_within_limits(dataset: Dataset, design: Design) -> None:
    """An export's steps are checked by its replay, and a bare table's here."""
    if dataset.studies:
        return
    rounds = dataset.counted_rounds
    rounds = rounds.assign(limit_of_steps=_step_limits(rounds, design))
    refuse(
        dataset.path,
        rounds,
        rounds["steps"] > rounds["limit_of_steps"],
        lambda row: (
            f"steps is {row.steps:g}, and the study file allows {row.limit_of_steps:g} in "
            f"condition {row.condition}. Is it this table's study?"
        ),
    )


def _step_limits(rounds: pd.DataFrame, design: Design) -> "pd.Series[float]":
    limits = {each.name: each.step_limit or math.nan for each in design.conditions}
    return rounds["condition"].astype(str).map(limits).astype(float)
