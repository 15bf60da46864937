"""Why a participant is left out of the results."""

REASONS = ("withdrew", "erased", "quiz", "error", "incomplete", "researcher", "idle", "attention")
"""In order of precedence."""

WITHDRAWN = ("withdrew", "erased")
"""The reasons that mean a person's data must not be published."""


def exclusion_reason(
    *,
    departure: str | None,
    erased: bool,
    finished_task: bool,
    decision: str | None,
    idle: bool,
    inattentive: bool = False,
) -> str:
    """The first reason that applies, or "" for someone who is included."""
    applies = (
        departure == "withdrew",
        erased,
        departure == "quiz",
        departure == "error",
        not finished_task,
        decision == "exclude",
        idle and decision != "include",
        inattentive and decision != "include",
    )
    return next((reason for reason, holds in zip(REASONS, applies, strict=True) if holds), "")
