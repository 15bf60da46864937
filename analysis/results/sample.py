"""Who is analysed, who is not, and how much those left out could matter."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from analysis.dataset.exclusion import WITHDRAWN
from analysis.dataset.model import Dataset
from analysis.models.inference import listed
from analysis.wording import counted
from teaching.errors import InputError

REASONS = (
    *("withdrew", "erased", "quiz", "incomplete", "in_progress"),
    *("error", "attention", "idle", "researcher"),
)
RULES = {"attention": "inattentive", "idle": "idle"}
"""The reasons that a researcher may overrule, each with the column that flags it."""
DROPPED_OUT = ("withdrew", "quiz", "incomplete")


def narrow(
    dataset: Dataset, waves: Sequence[str], versions: Sequence[str], include_tests: bool
) -> tuple[Dataset, list[str]]:
    """Keep the participants that were asked for, and say whom that leaves out."""
    people, notes = dataset.participants, []
    for column, wanted in (("wave", waves), ("study_version", versions)):
        if not wanted:
            continue
        what = column.replace("_", " ")
        known = sorted(set(people[column])) if column in people else []
        if column == "study_version":
            wanted = [_in_full(name, known) for name in wanted]
        if missing := [name for name in wanted if name not in known]:
            choices = f"Choose from {listed(known)}" if known else "Leave that option out"
            raise InputError(f"No participant is in {what} {listed(missing)}. {choices}.")
        kept = people[column].isin(wanted)
        if not kept.all():
            notes.append(
                f"Only {what} {listed(wanted)} is analysed, which leaves out "
                f"{(~kept).sum():,} of {len(people):,} participants."
            )
        people = people[kept]
    # A data set of nothing but test runs is a rehearsal, and is analysed as one.
    if not include_tests and 0 < (tests := int(people["is_test"].sum())) < len(people):
        notes.append(f"Test runs (previews and bots) are left out of every count: {tests:,}.")
        people = people[~people["is_test"]]
    return replace(dataset, participants=people), notes


def passed_over(everyone: pd.DataFrame, kept: pd.DataFrame) -> int:
    """How many real participants are not kept, although others of their wave are."""
    others = everyone[~everyone["is_test"] & ~everyone["participant"].isin(kept["participant"])]
    return int(others["wave"].isin(kept["wave"]).sum()) if len(others) else 0


def _in_full(version: str, known: Sequence[str]) -> str:
    """The report names a version by its first few characters."""
    matches = [each for each in known if each.startswith(version)]
    return matches[0] if len(matches) == 1 else version


def exclusion_reasons(people: pd.DataFrame, failed: Collection[str]) -> "pd.Series[str]":
    """The data set's reasons, and two more: a log that fails replay, and being in mid-task."""
    reasons = people["exclusion_reason"].astype(str)
    finished = ~reasons.isin([*WITHDRAWN, *DROPPED_OUT])
    reasons = reasons.mask(finished & people["participant"].isin(list(failed)), "error")
    return reasons.mask((reasons == "incomplete") & people.get("in_progress", False), "in_progress")


def put_back(included: pd.DataFrame) -> dict[str, int]:
    kept = {reason: int(included[flag].sum()) for reason, flag in RULES.items() if flag in included}
    return {reason: count for reason, count in kept.items() if count}


def interim_notes(people: pd.DataFrame) -> list[str]:
    if not (busy := int((people["exclusion_reason"] == "in_progress").sum())):
        return []
    who = counted(busy, "participant was", "participants were")
    return [f"{who} still taking part at export, so these results are interim."]


def flow_table(people: pd.DataFrame) -> pd.DataFrame:
    """For each condition: how many were assigned, left out for each reason, and analysed."""
    reasons = people["exclusion_reason"]
    flags = pd.DataFrame({reason: reasons == reason for reason in REASONS})
    flags.insert(0, "assigned", True)
    flags["analysed"] = reasons == ""
    flow = flags.groupby(people["condition"], observed=False).sum()
    flow["dropped_out"] = flow[list(DROPPED_OUT)].sum(axis=1)
    flow["dropout_rate"] = flow["dropped_out"] / flow["assigned"]
    return flow.reset_index()


def bounds_table(
    people: pd.DataFrame, rounds: pd.DataFrame, failed: Collection[str], rounds_key: str
) -> pd.DataFrame:
    """The success rate over everyone assigned, if each unknown round failed or each succeeded.

    Excluded people's finished rounds count as they ended, unless they withdrew or fail replay.
    """
    usable = ~people["exclusion_reason"].isin(WITHDRAWN) & ~people["participant"].isin(list(failed))
    seen = rounds.groupby("participant")["success"].agg(known="count", successes="sum")
    seen = seen.reindex(people["participant"], fill_value=0).set_axis(people.index)
    counts = seen.mul(usable, axis=0).assign(planned=people["planned"])
    total = counts.groupby(people["condition"], observed=False).sum()
    unknown = total["planned"] - total["known"]
    bounds = {
        f"planned_{rounds_key}": total["planned"],
        f"unknown_{rounds_key}": unknown,
        "lowest": total["successes"] / total["planned"],
        "highest": (total["successes"] + unknown) / total["planned"],
    }
    return pd.DataFrame(bounds).reset_index()
