"""The tables of one data set, which depend on its kind of task and on its designs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from analysis.dataset import columns as shared
from analysis.dataset.columns import ELAPSED, PARTICIPANT, RECORDED, Table
from analysis.dataset.model import StudySettings
from analysis.dataset.wording import wording_of
from teaching.tasks.columns import Column
from teaching.tasks.design import Design
from teaching.tasks.kinds import Kind

MAX_ROUNDS = 500_000

_SUCCESS = Column("success", "flag", "The {round} was {successful}.")
_STEPS = Column("steps", "whole", "Steps taken, up to the step limit.", 1)
_SUMMARY = (
    Column("score", "number", "Points, if the task gives any.", -math.inf, math.inf, blank=True),
    Column("idle_steps", "whole", "Steps whose answer declined to teach."),
    Column("distinct_answers", "whole", "How many different responses were given."),
    Column("median_response_ms", "whole", "The lower median response time.", unit="ms"),
)
_PERSONS = (shared.EXCLUDED, shared.IS_TEST, shared.SIMULATED)
"""Repeated from participants, so that the table of rounds alone gives the right results."""
_NUMBER = Column("round", "whole", "Which of the participant's {rounds}, from 1.", 1)
_STEP = Column("step", "whole", "The step within this {round}, from 1.", 1)
_RESPONSE = Column(
    "response_ms", "whole", "The response time, as the browser measured it.", unit="ms"
)
_BLOCK = Column("block", "whole", "Which of the person's conditions, from 1; 0 for practice.")
_PRACTICE = Column("practice", "flag", "A practice {round}, which never counts in the results.")
_ORDER = Column(
    "block_order", "name", "The within-people levels, in the order assigned.", blank=True
)
_CELL = replace(shared.CONDITION, meaning="The between-people levels assigned at consent.")
_OF_ROUND = replace(shared.CONDITION, meaning="The condition of this {round}.")


def tables_of(studies: Sequence[StudySettings], public: bool = False) -> dict[str, Table]:
    """Every table, with the columns that these versions' questions and links add."""
    designs = [study.design for study in studies]
    every, checks = tables(designs), False
    if any(study.ratings for study in studies):
        every["ratings"] = _ratings(designs[-1].kind, every["trials"])
    for name in every.keys() & {"survey", "ratings", "quiz"}:
        keys = {key for study in studies for each in getattr(study, name).values() for key in each}
        has_checks = "answer" in keys and name != "quiz"
        added = [shared.SHOWN] * ("shuffle" in keys) + [shared.PASSED] * has_checks
        every[name], checks = _extended(every[name], added), checks or has_checks
    names = dict.fromkeys(name for study in studies for name in study.kept_parameters)
    kept = (Column(each, "text", "Kept from the link.", blank=True, private=True) for each in names)
    every["participants"] = _extended(every["participants"], [*shared.ATTENTION * checks, *kept])
    return {name: table.published() if public else table for name, table in every.items()}


def tables(designs: Sequence[Design]) -> dict[str, Table]:
    """For the versions of one study, oldest first. The kind names its table of `rounds`."""
    kind, is_within = designs[-1].kind, any(len(each.orders) > 1 for each in designs)
    people = _worded(kind, *shared.PARTICIPANTS.columns)
    if is_within:
        people = (PARTICIPANT, _CELL, _ORDER, *people[2:])
    return {
        "participants": replace(shared.PARTICIPANTS, columns=people),
        "rounds": _rounds(designs, is_within),
        "trials": _trials(designs, is_within),
        **{each.name: each for each in (shared.SURVEY, shared.QUIZ, shared.CHANGES, shared.WAVES)},
    }


def outcomes(kind: Kind, needs_condition: bool = True) -> Table:
    """The least that can be analysed: a table of rounds from any source."""
    steps = replace(_STEPS, blank=True, high=1_000_000)
    optional = (replace(each, optional=True) for each in (*_PERSONS, _PRACTICE))
    condition = replace(shared.CONDITION, optional=not needs_condition)
    listed = _worded(kind, PARTICIPANT, condition, _NUMBER, _SUCCESS, steps, *optional)
    return Table(kind.keys.rounds, "", ("participant", kind.keys.round), listed, MAX_ROUNDS)


def factor_levels(designs: Iterable[Design]) -> dict[str, list[str]]:
    levels: dict[str, dict[str, object]] = {}
    for factor in (factor for design in designs for factor in design.factors):
        levels.setdefault(factor.name, {}).update(factor.levels)
    return {name: list(found) for name, found in levels.items()}


def _rounds(designs: Sequence[Design], is_within: bool) -> Table:
    kind = designs[-1].kind
    factors = (
        Column(
            name,
            "name",
            f"A factor, with the levels {', '.join(levels)}.",
            blank=not all(name in factor_levels([each]) for each in designs),
        )
        for name, levels in factor_levels(designs).items()
    )
    listed = (
        *_worded(kind, PARTICIPANT, _OF_ROUND if is_within else shared.CONDITION),
        *factors,
        *_worded(kind, _NUMBER, *[_BLOCK] * is_within, *_practice(designs), _SUCCESS, _STEPS),
        *_merged([each.kind.round_columns for each in designs]),
        *_worded(kind, *_SUMMARY, *_PERSONS, ELAPSED, RECORDED),
    )
    meaning = f"One row for each {kind.nouns.round} that ended, excluded participants' too."
    return Table(kind.keys.rounds, meaning, ("participant", kind.keys.round), listed, MAX_ROUNDS)


def _trials(designs: Sequence[Design], is_within: bool) -> Table:
    kind = designs[-1].kind
    own = _merged([each.kind.trial_columns for each in designs])
    by_condition = (
        each.condition(*key).trial_columns() for each in designs for key in each.task_keys
    )
    listed = (
        *_worded(kind, PARTICIPANT, _OF_ROUND if is_within else shared.CONDITION),
        *_worded(kind, *_practice(designs), _NUMBER, _STEP),
        *own,
        *(_RESPONSE, ELAPSED, RECORDED),
        *_merged(list(by_condition)),
    )
    meaning = f"One row for each {wording_of(kind).trial}."
    return Table("trials", meaning, ("participant", kind.keys.round, "step"), listed)


def _ratings(kind: Kind, trials: Table) -> Table:
    condition = trials.columns[1]
    after = replace(_STEP, meaning="The step that came just before the question.")
    listed = _worded(kind, PARTICIPANT, condition, _NUMBER, after, shared.QUESTION, shared.ANSWER)
    meaning = "One row for each answer during the task. A question left blank has no row."
    return Table("ratings", meaning, (*trials.key, "question"), (*listed, ELAPSED, RECORDED))


def _extended(table: Table, added: Sequence[Column]) -> Table:
    return replace(table, columns=(*table.columns, *added))


def _practice(designs: Sequence[Design]) -> list[Column]:
    return [_PRACTICE] * any(each.practice_rounds for each in designs)


def _worded(kind: Kind, *listed: Column) -> tuple[Column, ...]:
    wording = wording_of(kind)
    return tuple(
        replace(
            each,
            name=kind.keys.round if each.name == _NUMBER.name else each.name,
            meaning=each.meaning.format_map(kind.nouns._asdict()),
        )
        for each in (wording.of(column) for column in listed if column.name not in wording.unused)
    )


def _merged(declarations: Sequence[Sequence[Column]]) -> list[Column]:
    """A task's columns, wide enough for what each of its versions or conditions puts there."""
    uses: dict[str, list[Column]] = {}
    for column in (column for declared in declarations for column in declared):
        uses.setdefault(column.name, []).append(column)
    return [_widened(each, is_everywhere=len(each) == len(declarations)) for each in uses.values()]


def _widened(uses: list[Column], is_everywhere: bool) -> Column:
    newest, is_private = uses[-1], any(each.private for each in uses)
    is_plain = newest.kind != "time" and all(each.kind == newest.kind for each in uses)
    return replace(
        newest,
        kind=newest.kind if is_plain else "text",
        low=min(each.low for each in uses),
        high=max(each.high for each in uses),
        choices=tuple(dict.fromkeys(choice for each in uses for choice in each.choices)),
        blank=not is_everywhere or any(each.blank for each in uses),
        private=is_private,
    )
