"""The columns that every data set has, declared once for the writer, codebook and reader.

In a meaning, {round} and {rounds} stand for the task's own nouns.
"""

from dataclasses import dataclass, replace

from analysis.dataset.changes import KINDS
from analysis.dataset.exclusion import REASONS
from teaching.chance import SEEDS
from teaching.tasks.columns import Column


def file_of(table: str) -> str:
    return f"data/description-{table}_data.csv"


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
        return file_of(self.name)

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
EXCLUDED = Column("excluded", "flag", "The participant is left out of the results.")
IS_TEST = Column("is_test", "flag", "A preview or a bot, which never counts in the results.")
SIMULATED = Column("simulated", "flag", "The participant is simulated, and not a person.")
VERSION = Column("study_version", "name", "The hash of the study settings, kept in materials/.")
WAVE = Column("wave", "name", "The wave of recruitment, such as a pilot or the main run.")
QUESTION = Column("question", "name", "The question's id in the study settings.")
ANSWER = Column("answer", "text", "The option or number chosen, or what was typed.")
ELAPSED = _since_consent("elapsed_ms", "the server recorded this row")
RECORDED = _time("recorded_at", "the server recorded this row")

SHOWN = Column(
    "shown",
    "text",
    "For shuffled options or rows, their numbers in the study, in the order shown.",
    blank=True,
)
PASSED = Column("correct", "whole", "1 if an attention check was passed, else 0.", 0, 1, blank=True)
ATTENTION = (
    _count("attention_misses", "How many attention checks were answered wrongly."),
    Column("inattentive", "flag", "The person missed more attention checks than the study allows."),
)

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
            "The first that applies of: withdrew, was erased, gave up on the quiz, met an error "
            "in the researcher's code, did not finish every {round}, was excluded by the "
            "researcher, was idle, missed too many attention checks. Empty if included.",
            choices=REASONS,
            blank=True,
        ),
        Column(
            "departure",
            "choice",
            "The person withdrew, gave up on the quiz, or met an error in the researcher's code.",
            choices=("withdrew", "quiz", "error"),
            blank=True,
        ),
        Column("erased", "flag", "The person's responses were deleted."),
        Column("finished_task", "flag", "The person finished every {round}."),
        Column("idle", "flag", "The person declined to teach on more than 90% of their steps."),
        Column(
            "decision",
            "choice",
            "The researcher's decision, which overrides the study's rules.",
            choices=("include", "exclude"),
            blank=True,
        ),
        _remark("decision_reason", "The researcher's reason for the decision."),
        _remark("error_detail", "What went wrong in the researcher's code."),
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
        Column("teacher", "text", "The simulated teacher that played.", blank=True, optional=True),
        Column("consent_version", "name", "The hash of the consent text shown.", blank=True),
        _time("consented_at", "the person consented"),
        _time("task_finished_at", "the last {round} ended", blank=True),
        _time("completed_at", "the person reached the last page", blank=True),
        _time("last_seen_at", "the person was last active"),
        _time("erased_at", "the person's responses were deleted", blank=True),
        _since_consent("task_finished_ms", "the last {round} ended"),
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
        Column(
            "in_progress",
            "flag",
            "At the export, the person had not finished the task and was still active.",
            optional=True,
        ),
    ),
    max_rows=100_000,
)

SURVEY = Table(
    "survey",
    "One row for each answer before the task or after it. A question left blank has no row.",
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
