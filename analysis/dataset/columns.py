"""Every column of the data set, declared once. The writer, codebook and reader all follow this."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from analysis.dataset.changes import KINDS
from analysis.dataset.exclusion import REASONS
from teaching.chance import SEEDS

Kind = Literal["name", "choice", "flag", "whole", "number", "time", "text"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    low: float = 0
    high: float = 2**53
    choices: tuple[str, ...] = ()
    unit: str = ""
    blank: bool = False
    """Whether a cell may be empty."""
    private: bool = False
    """Whether a public export leaves the column out."""
    optional: bool = False
    """Whether the reader does without the column."""


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    max_rows: int = 3_000_000
    """The most that is read: a data set at these limits is analysed in 2 GB of memory."""

    @property
    def file(self) -> str:
        return f"data/description-{self.name}_data.csv"

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def published(self) -> "Table":
        return replace(self, columns=tuple(each for each in self.columns if not each.private))


def _time(name: str, event: str, blank: bool = False) -> Column:
    return Column(name, "time", f"When {event}, in UTC.", blank=blank, private=True, optional=True)


def _since_consent(name: str, event: str) -> Column:
    meaning = f"Time from consent until {event}. Empty if the server's clock was set back."
    # A negative one is for `verify` to report, and no reason to refuse the other rows.
    return Column(name, "whole", meaning, -(2**53), unit="ms", blank=True)


def _remark(name: str, meaning: str) -> Column:
    return Column(name, "text", meaning, blank=True, private=True, optional=True)


def _count(name: str, meaning: str, unit: str = "") -> Column:
    return Column(name, "whole", meaning, unit=unit, blank=True)


STAGES = ("instructions", "quiz", "task", "survey", "complete")
DEVICES = ("desktop", "tablet", "phone")

PARTICIPANT = Column("participant", "name", "A random pseudonym.")
CONDITION = Column("condition", "name", "The condition assigned at consent.")
DOG = Column("dog", "whole", "Which of the participant's dogs, from 1.", 1)
SUCCESS = Column("success", "flag", "The dog came to prefer a target action on every tile.")
STEPS = Column("steps", "whole", "Steps taken: the step limit, if the dog was not trained.", 1)
EXCLUDED = Column("excluded", "flag", "The participant is left out of the results.")
IS_TEST = Column("is_test", "flag", "A preview or a bot, which never counts in the results.")
SIMULATED = Column("simulated", "flag", "The participant is simulated, and not a person.")
VERSION = Column("study_version", "name", "The hash of the study settings, kept in materials/.")
WAVE = Column("wave", "name", "The wave of recruitment, such as a pilot or the main run.")
QUESTION = Column("question", "name", "The question's id in the study settings.")
ANSWER = Column("answer", "text", "The option chosen, or what was typed.")
ELAPSED = _since_consent("elapsed_ms", "the server recorded this row")
RECORDED = _time("recorded_at", "the server recorded this row")

PARTICIPANTS = Table(
    "participants",
    "One row for each person who consented.",
    ("participant",),
    (
        PARTICIPANT,
        CONDITION,
        Column("status", "choice", "The furthest page reached.", choices=STAGES),
        EXCLUDED,
        Column(
            "exclusion_reason",
            "choice",
            "The first that applies of: withdrew, was erased, gave up on the quiz, did not finish "
            "every dog, was excluded by the researcher, was idle. Empty if included.",
            choices=REASONS,
            blank=True,
        ),
        Column(
            "departure",
            "choice",
            "The person withdrew, or gave up on the quiz.",
            choices=("withdrew", "quiz"),
            blank=True,
        ),
        Column("erased", "flag", "The person's responses were deleted."),
        Column("finished_task", "flag", "The person finished every dog."),
        Column("idle", "flag", 'The person chose "Do nothing" on more than 90% of their steps.'),
        Column(
            "decision",
            "choice",
            "The researcher's decision, which overrides `idle`.",
            choices=("include", "exclude"),
            blank=True,
        ),
        _remark("decision_reason", "The researcher's reason for the decision."),
        _remark("note", "The researcher's note."),
        Column("seed", "whole", "Fixes every chance event in a replay.", 0, SEEDS - 1, blank=True),
        VERSION,
        WAVE,
        Column(
            "assignment_order",
            "whole",
            "The order of consent within the wave. Tests are numbered apart.",
            private=True,
            optional=True,
        ),
        Column("device", "choice", "The device at consent.", choices=DEVICES, blank=True),
        IS_TEST,
        SIMULATED,
        Column("consent_version", "name", "The hash of the consent text shown.", blank=True),
        _time("consented_at", "the person consented"),
        _time("task_finished_at", "the last dog ended", blank=True),
        _time("completed_at", "the person reached the last page", blank=True),
        _time("last_seen_at", "the person was last active"),
        _time("erased_at", "the person's responses were deleted", blank=True),
        _since_consent("task_finished_ms", "the last dog ended"),
        _since_consent("completed_ms", "the last page"),
        _count("quiz_attempts", "How often the quiz was submitted."),
        _count("reconnects", "How often the task page had to reconnect."),
        _count("absences", "How often the person left the tab."),
        _count("absent_ms", "Time spent away from the tab.", "ms"),
        _count("pastes", "How often text was pasted into the survey."),
        _count("scripted_events", "Input events that came from a script."),
        Column("webdriver", "flag", "The browser said that it was automated."),
        Column(
            "too_fast",
            "flag",
            "By the server's clock, steps came faster than a person can take them. "
            "It excludes nobody.",
            optional=True,
        ),
    ),
    max_rows=100_000,
)

DOGS = Table(
    "dogs",
    "One row for each dog whose training ended, excluded participants' dogs too.",
    ("participant", "dog"),
    (
        PARTICIPANT,
        CONDITION,
        DOG,
        SUCCESS,
        STEPS,
        Column("do_nothing_steps", "whole", 'Steps answered with "Do nothing".'),
        Column("distinct_feedbacks", "whole", "How many different responses were given."),
        Column("median_response_ms", "whole", "The lower median response time.", unit="ms"),
        # Repeated from participants, so that this file alone gives the right results.
        EXCLUDED,
        IS_TEST,
        SIMULATED,
        ELAPSED,
        RECORDED,
    ),
    max_rows=500_000,
)

TRIALS = Table(
    "trials",
    "One row for each move by a dog, with the feedback that answered it.",
    ("participant", "dog", "step"),
    (
        PARTICIPANT,
        CONDITION,
        DOG,
        Column("step", "whole", "The step within this dog, from 1.", 1),
        Column("tile", "whole", "Where the dog moved from: tiles count from 0, row by row."),
        Column("action", "choice", "The action that the dog chose."),
        Column("next_tile", "whole", "Where the dog then stands: the start, after going home."),
        Column("went_home", "flag", "The move went through the door."),
        Column("squirrel", "flag", "A squirrel chose the action, at random."),
        Column("slipped", "flag", "The dog slipped, and moved another way than it chose."),
        Column("feedback", "number", 'The feedback: 0 for "Do nothing".', -1, 1),
        Column("do_nothing", "flag", 'The response was "Do nothing", and not a slider set to 0.'),
        Column("response_ms", "whole", "The response time, as the browser measured it.", unit="ms"),
        ELAPSED,
        RECORDED,
    ),
)

SURVEY = Table(
    "survey",
    "One row for each survey answer. A question that was left blank has no row.",
    ("participant", "question"),
    (PARTICIPANT, CONDITION, QUESTION, ANSWER),
)

QUIZ = Table(
    "quiz",
    "One row for each answer in each attempt at the quiz.",
    ("participant", "attempt", "question"),
    (
        PARTICIPANT,
        CONDITION,
        Column("attempt", "whole", "Which attempt, from 1.", 1),
        QUESTION,
        replace(ANSWER, blank=True),
        Column("correct", "flag", "The answer was right."),
        ELAPSED,
        RECORDED,
    ),
)

CHANGES = Table(
    "changes",
    "One row for each change that a researcher made to the running study or its data.",
    ("change",),
    (
        Column("change", "whole", "The order of the changes, from 1.", 1),
        Column("action", "name", "What was done."),
        Column("subject", "text", "The wave, condition or participant affected.", blank=True),
        Column("wave", "name", "The wave that it concerns; empty for all of them.", blank=True),
        Column("enrolled", "whole", "How many people had consented in that wave, tests aside."),
        _time("changed_at", "the change was made"),
        _remark("actor", "Who made the change."),
        _remark("detail", "The new setting, or the reason given."),
        Column(
            "kind",
            "choice",
            "What it concerns: the study, one person's inclusion, erasing or purging, "
            "the blind, or restoring a backup.",
            choices=KINDS,
            optional=True,
        ),
    ),
)

WAVES = Table(
    "waves",
    "One row for each wave. People who did not consent appear only in these counts.",
    ("wave",),
    (
        WAVE,
        VERSION,
        Column(
            "entry", "name", "open, paused or closed. A wave that is no longer served is closed."
        ),
        Column("target", "whole", "The number of included participants sought.", blank=True),
        Column("retired", "text", "Conditions no longer assigned, space-separated.", blank=True),
        Column("unblinded", "flag", "Someone unblinded the dashboard."),
        Column("arrivals", "whole", "People who were shown the consent form."),
        Column("declined", "whole", "People who declined consent."),
        Column("turned_away", "whole", "People who were not let in."),
    ),
)

OUTCOMES = Table(
    "dogs",
    "The least that can be analysed: a table of dogs from any source.",
    DOGS.key,
    (
        PARTICIPANT,
        CONDITION,
        DOG,
        SUCCESS,
        replace(STEPS, blank=True, high=1_000_000),
        *(replace(each, optional=True) for each in (EXCLUDED, IS_TEST, SIMULATED)),
    ),
    DOGS.max_rows,
)


def value_column(action: str) -> Column:
    meaning = (
        f"The value of {action} at `tile` after the update; for Action Signaling, its probability."
        " Empty if the participant's garden has no such action."
    )
    return Column(f"q_{action}", "number", meaning, -math.inf, math.inf, blank=True)


def tables(actions: Iterable[str], public: bool = False) -> dict[str, Table]:
    """The tables of a data set whose gardens have these actions."""
    actions = tuple(actions)
    moves = (
        replace(each, choices=actions) if each.name == "action" else each for each in TRIALS.columns
    )
    trials = replace(TRIALS, columns=(*moves, *map(value_column, actions)))
    every = (PARTICIPANTS, DOGS, trials, SURVEY, QUIZ, CHANGES, WAVES)
    return {table.name: table.published() if public else table for table in every}
