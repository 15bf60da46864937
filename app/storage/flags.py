"""Quality flags: reasons to look at someone. Only `idle`, the paper's rule, excludes anybody."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, case, false, func, or_, select

from app.storage.statements import SecondsBetween
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, trials

FAST_MS = 250
"""About a simple reaction time, which leaves none for watching the move."""
ENOUGH_STEPS = 20
ENOUGH_GAPS = 3
"""Between steps. A script can train a dog in four."""
QUIZ_ATTEMPTS = 4
ABSENT_MINUTES = 5
SCRIPTED_EVENTS = 5

_FIRST_STEP_AT = select(trials.c.recorded_at).where(
    trials.c.participant_id == dogs.c.participant_id, trials.c.dog == dogs.c.dog, trials.c.step == 1
)
_SPAN = SecondsBetween(_FIRST_STEP_AT.scalar_subquery(), dogs.c.finished_at)

TOTALS = (
    select(
        dogs.c.participant_id,
        func.count().label("dogs"),
        func.sum(case((dogs.c.success, 1), else_=0)).label("trained"),
        func.sum(case((dogs.c.success, dogs.c.steps), else_=0)).label("steps_to_train"),
        func.sum(dogs.c.steps).label("steps"),
        func.sum(dogs.c.do_nothing_steps).label("do_nothing_steps"),
        func.max(dogs.c.distinct_feedbacks).label("most_feedbacks"),
        func.max(dogs.c.median_response_ms).label("slowest_median_ms"),
        func.sum(dogs.c.steps - 1).label("gaps"),
        # A span below zero is a clock that was set back, and must not pass for speed.
        func.sum(func.abs(_SPAN)).label("server_seconds"),
    )
    .group_by(dogs.c.participant_id)
    .subquery("totals")
)
"""Each person's finished dogs, summed up."""
WITH_TOTALS = participants.outerjoin(TOTALS, TOTALS.c.participant_id == participants.c.id)


@dataclass(frozen=True)
class Flag:
    label: str
    rule: str
    raised: ColumnElement[bool]
    """Over `WITH_TOTALS`."""
    evidence: Callable[[Row[Any]], str]
    """It gives no count of steps, which could tell a blind researcher the outcome."""


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _automation(row: Row[Any]) -> str:
    signs = ["The browser said that it was automated."] * row.webdriver
    if row.scripted_events:
        signs.append(f"A script worked the controls {_times(row.scripted_events)}.")
    return " ".join(signs)


def _speed(row: Row[Any]) -> str:
    if row.gaps >= ENOUGH_GAPS and (pace := 1000 * row.server_seconds / row.gaps) < FAST_MS:
        return f"By the server’s clock, a step took {pace:.0f} ms on average."
    return f"The median response was at most {row.slowest_median_ms} ms with every dog."


_ENOUGH = TOTALS.c.steps >= ENOUGH_STEPS
_TOO_FAST = and_(
    TOTALS.c.gaps >= ENOUGH_GAPS, TOTALS.c.server_seconds * 1000 < TOTALS.c.gaps * FAST_MS
)
"""By the server's clock, which a script cannot lie to."""
TOO_FAST_IDS = select(TOTALS.c.participant_id).where(_TOO_FAST)

FLAGS = {
    "idle": Flag(
        "Idle",
        "“Do nothing” on more than 90% of steps. This is the paper’s rule, and it excludes.",
        participants.c.idle,
        lambda row: f"Chose “Do nothing” on {row.do_nothing_steps / row.steps:.1%} of steps.",
    ),
    "fast": Flag(
        "Very fast",
        f"Under {FAST_MS} ms a step by the server’s clock, or by the browser’s with every dog "
        f"over {ENOUGH_STEPS} steps or more.",
        or_(_TOO_FAST, and_(_ENOUGH, TOTALS.c.slowest_median_ms < FAST_MS)),
        _speed,
    ),
    "constant": Flag(
        "Constant",
        f"The feedback never changed within a dog, over {ENOUGH_STEPS} steps or more.",
        and_(_ENOUGH, TOTALS.c.most_feedbacks == 1, TOTALS.c.do_nothing_steps < TOTALS.c.steps),
        lambda row: "Each finished dog got the same response at every one of its steps.",
    ),
    "quiz": Flag(
        "Quiz attempts",
        f"{QUIZ_ATTEMPTS} or more attempts at the quiz.",
        participants.c.quiz_attempts >= QUIZ_ATTEMPTS,
        lambda row: f"Sent the quiz {_times(row.quiz_attempts)}.",
    ),
    "absent": Flag(
        "Away",
        f"{ABSENT_MINUTES} minutes or more away from the tab, in all.",
        participants.c.absent_ms >= ABSENT_MINUTES * 60_000,
        lambda row: (
            f"Left the tab {_times(row.absences)}, for {row.absent_ms // 60_000:,} minutes."
        ),
    ),
    "pasted": Flag(
        "Pasted text",
        "Text from elsewhere was pasted into a survey answer.",
        participants.c.pastes > 0,
        lambda row: f"Pasted into a survey answer {_times(row.pastes)}.",
    ),
    "automation": Flag(
        "Automation",
        f"The browser said so, or a script worked the controls {SCRIPTED_EVENTS} times or more.",
        or_(participants.c.webdriver, participants.c.scripted_events >= SCRIPTED_EVENTS),
        _automation,
    ),
}
ANY_FLAG = or_(false(), *(flag.raised for flag in FLAGS.values()))
FLAG_COLUMNS = [
    case((flag.raised, 1), else_=0).label(f"flag_{name}") for name, flag in FLAGS.items()
]


def raised_flags(row: Row[Any]) -> list[Flag]:
    """The flags on a row that was selected with `FLAG_COLUMNS`."""
    return [flag for name, flag in FLAGS.items() if getattr(row, f"flag_{name}")]
