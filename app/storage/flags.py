"""Quality flags: reasons to look at someone. Only `idle` and `inattentive` exclude anybody."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Table, and_, case, false, func, or_, select

from app.storage.logs import SHARED, TYPED
from app.storage.statements import SecondsBetween
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs
from app.storage.tables.study import study_versions
from teaching.tasks.kinds import Kind

ENOUGH_STEPS = 20
ENOUGH_GAPS = 3
"""Between steps. A script can be through a round in four."""
QUIZ_ATTEMPTS = 4
ABSENT_MINUTES = 5
SCRIPTED_EVENTS = 5


def _first_step_at(log: Table) -> ColumnElement[datetime]:
    person, round, step = log.primary_key
    first = person == dogs.c.participant_id, round == dogs.c.dog, step == 1
    return select(log.c.recorded_at).where(*first).scalar_subquery()


_STARTED_AT = func.coalesce(*(_first_step_at(log.table) for log in (*TYPED.values(), SHARED)))
TOTALS = (
    select(
        dogs.c.participant_id,
        func.count().label("rounds"),
        func.sum(case((dogs.c.success, 1), else_=0)).label("successes"),
        func.sum(dogs.c.steps).label("steps"),
        func.sum(dogs.c.do_nothing_steps).label("idle_steps"),
        func.max(dogs.c.distinct_feedbacks).label("most_answers"),
        func.max(dogs.c.median_response_ms).label("slowest_median_ms"),
        func.sum(dogs.c.steps - 1).label("gaps"),
        # A span below zero is a clock that was set back, and must not pass for speed.
        func.sum(func.abs(SecondsBetween(_STARTED_AT, dogs.c.finished_at))).label("server_seconds"),
    )
    .where(~dogs.c.practice)
    .group_by(dogs.c.participant_id)
    .subquery("totals")
)
"""Each person's finished rounds, summed up, apart from practice."""
WITH_TOTALS = participants.outerjoin(TOTALS, TOTALS.c.participant_id == participants.c.id)


@dataclass(frozen=True)
class Flag:
    label: str
    wording: str
    raised: ColumnElement[bool]
    """Over `WITH_TOTALS`."""
    evidence: Callable[[Row[Any]], str]
    """It gives no count of steps, which could tell a blind researcher the outcome."""

    def rule(self, kind: Kind) -> str:
        return self.wording.format(round=kind.nouns.round, ms=kind.fastest_step_ms)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _automation(row: Row[Any]) -> str:
    signs = ["The browser said that it was automated."] * row.webdriver
    if row.scripted_events:
        signs.append(f"A script worked the controls {_times(row.scripted_events)}.")
    return " ".join(signs)


def _speed(row: Row[Any]) -> str:
    pace = 1000 * row.server_seconds / max(1, row.gaps)
    by_server = f"By the server’s clock, a step took {pace:,.0f} ms. " * bool(row.gaps)
    return f"{by_server}The browser reported a median of at most {row.slowest_median_ms:,} ms."


_ENOUGH = TOTALS.c.steps >= ENOUGH_STEPS
_FASTEST_MS = (
    select(study_versions.c.fastest_step_ms)
    .where(study_versions.c.version == participants.c.study_version)
    .scalar_subquery()
)
_TOO_FAST = and_(
    TOTALS.c.gaps >= ENOUGH_GAPS, TOTALS.c.server_seconds * 1000 < TOTALS.c.gaps * _FASTEST_MS
)
"""By the server's clock, which a script cannot lie to."""
TOO_FAST_IDS = select(participants.c.id).select_from(WITH_TOTALS).where(_TOO_FAST).correlate(None)

FLAGS = {
    "idle": Flag(
        "Idle",
        "Doing nothing on more than 90% of steps. This is the paper’s rule, and it excludes.",
        participants.c.idle,
        lambda row: f"Chose to do nothing on {row.idle_steps / row.steps:.1%} of steps.",
    ),
    "inattentive": Flag(
        "Inattentive",
        "More attention checks missed than the study allows. It excludes.",
        participants.c.inattentive,
        lambda row: f"Missed an attention check {_times(row.attention_misses)}.",
    ),
    "fast": Flag(
        "Very fast",
        "Under {ms} ms a step by the server’s clock, or by the browser’s in every {round} "
        f"over {ENOUGH_STEPS} steps or more.",
        or_(_TOO_FAST, and_(_ENOUGH, TOTALS.c.slowest_median_ms < _FASTEST_MS)),
        _speed,
    ),
    "constant": Flag(
        "Constant",
        f"The response never changed within any {{round}}, over {ENOUGH_STEPS} steps or more.",
        and_(
            _ENOUGH,
            TOTALS.c.gaps > 0,
            TOTALS.c.most_answers == 1,
            TOTALS.c.idle_steps < TOTALS.c.steps,
        ),
        lambda row: "Gave the same response from start to end, every time.",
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
