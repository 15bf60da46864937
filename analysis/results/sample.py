"""Who is analysed, who is not, and how much those left out could matter."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from analysis.dataset.exclusion import WITHDRAWN
from analysis.dataset.model import Dataset
from analysis.models.inference import listed
from teaching.errors import InputError

REASONS = {
    "withdrew": "Withdrew",
    "erased": "Had their data erased",
    "quiz": "Gave up on the quiz",
    "incomplete": "Did not finish every dog",
    "error": "Experiment error (the log fails replay)",
    "idle": "“Do nothing” on more than 90% of steps",
    "researcher": "Excluded by the researcher",
}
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
        if missing := [name for name in wanted if name not in known]:
            choices = f"Choose from {listed(known)}" if known else "Leave that option out"
            raise InputError(f"No participant is in {what} {listed(missing)}. {choices}.")
        kept = people[column].isin(wanted)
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


def exclusion_reasons(people: pd.DataFrame, failed: Collection[str]) -> "pd.Series[str]":
    """The data set's reasons, with experiment error for anyone who finished and fails replay."""
    reasons = people["exclusion_reason"].astype(str)
    finished = ~reasons.isin([*WITHDRAWN, *DROPPED_OUT])
    return reasons.mask(finished & people["participant"].isin(list(failed)), "error")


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


def bounds_table(people: pd.DataFrame, dogs: pd.DataFrame, failed: Collection[str]) -> pd.DataFrame:
    """The success rate over everyone assigned, if each unknown dog failed or each was trained.

    Excluded people's finished dogs count as they ended, unless they withdrew or fail replay.
    """
    usable = ~people["exclusion_reason"].isin(WITHDRAWN) & ~people["participant"].isin(list(failed))
    seen = dogs.groupby("participant")["success"].agg(known="count", trained="sum")
    seen = seen.reindex(people["participant"], fill_value=0).set_axis(people.index)
    counts = seen.mul(usable, axis=0).assign(planned=people["planned_dogs"])
    total = counts.groupby(people["condition"], observed=False).sum()
    unknown = total["planned"] - total["known"]
    bounds = {
        "planned_dogs": total["planned"],
        "unknown_dogs": unknown,
        "lowest": total["trained"] / total["planned"],
        "highest": (total["trained"] + unknown) / total["planned"],
    }
    return pd.DataFrame(bounds).reset_index()
