"""From the overview's counts to the figures that it shows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from app.admin.wording import in_words
from app.lab import Lab
from app.storage.overview import Active, Counts
from app.storage.people import Stage
from app.study.questions import QuizQuestion
from app.study.rendering import pages
from app.study.schema import Study
from teaching.tasks.design import Round

QUESTIONS_SHOWN = 4
LEFT = ("stopped", "quiz", "withdrew", "erased")

Groups = Sequence[Row[Any]]


@dataclass(frozen=True)
class Arm:
    """One cell's progress to its share of the target, and its drop-out."""

    name: str
    retired: bool
    target: int | None
    started: int
    included: int
    playing: int
    orders: dict[str, int]
    """How many are included in each order, if people meet several conditions."""
    dropped: dict[str, int]
    """By the stage at which people stopped."""


@dataclass(frozen=True)
class Stumble:
    prompt: str
    wrong: int
    asked: int
    commonest: str


def total(groups: Iterable[Row[Any]], column: str = "people", **wanted: str) -> int:
    return sum(getattr(group, column) for group in having(groups, **wanted))


def having(groups: Iterable[Row[Any]], **wanted: str) -> Groups:
    return [g for g in groups if all(getattr(g, key) == value for key, value in wanted.items())]


def funnel(lab: Lab, counts: Counts) -> list[tuple[str, int]]:
    """How many people got at least as far as each point. Withdrawing undoes only the last."""
    study, stages = lab.study_version(counts.wave.study_version), list(Stage)
    points = [
        ("Consented", Stage.INSTRUCTIONS, True),
        ("Read the instructions", Stage.QUIZ, True),
        ("Passed the quiz", Stage.TASK, study.quiz),
        (f"Finished the {study.kind.nouns.rounds}", Stage.SURVEY, study.survey),
    ]
    reached = [
        (label, sum(total(counts.groups, stage=each) for each in stages[stages.index(stage) :]))
        for label, stage, is_used in points
        if is_used
    ]
    return [*reached, ("Completed", total(counts.groups, progress="complete"))]


def arms(lab: Lab, counts: Counts, target: int | None) -> list[Arm]:
    """What retired conditions have not supplied of the target is shared among the rest."""
    study = lab.study_version(counts.wave.study_version)
    weights = {c.name: c.weight for c in study.cells if c.name not in counts.wave.retired}
    names = dict.fromkeys(
        [*(c.name for c in study.cells), *sorted(group.condition for group in counts.groups)]
    )
    closed = [group for group in counts.groups if group.condition not in weights]
    shares = (
        share_out(max(0, target - total(closed, inclusion="included")), weights) if target else {}
    )
    orders = list(filter(None, study.orders))
    return [
        arm(
            having(counts.groups, condition=name),
            name,
            shares.get(name),
            name not in weights,
            orders,
        )
        for name in names
    ]


def arm(
    groups: Groups, name: str, target: int | None, retired: bool = False, orders: Sequence[str] = ()
) -> Arm:
    left = [group for group in groups if group.progress in LEFT]
    return Arm(
        name=name,
        retired=retired,
        target=target,
        started=total(groups),
        included=total(groups, inclusion="included"),
        orders={order: total(groups, block_order=order, inclusion="included") for order in orders},
        playing=total(groups, progress="active", inclusion="unfinished"),
        dropped={stage: total(left, stage=stage) for stage in Stage},
    )


def whereabouts(lab: Lab, active: Active) -> tuple[Study, Round | None]:
    """Their study, and the round that they are in if they are in the task."""
    person = active.person
    study = lab.study_version(person.study_version)
    schedule = study.schedule(person.condition, person.block_order)
    is_playing = person.stage == Stage.TASK and active.round <= len(schedule)
    return study, schedule[active.round - 1] if is_playing else None


def stumbles(lab: Lab, counts: Counts) -> list[Stumble]:
    """The quiz questions most often failed at the first attempt, among those who were asked."""
    asked: Counter[str] = Counter()
    questions: dict[str, QuizQuestion] = {}
    for group in counts.groups:
        study = lab.study_version(group.study_version)
        first = study.schedule(group.condition, group.block_order)[0]
        for question in pages(study, first.condition).quiz:
            asked[question.id] += group.quizzed
            questions.setdefault(question.id, question)
    hidden = _telling_questions(lab, counts) if counts.blind else ()
    found = [
        Stumble(question.prompt, total(wrong), asked[name], in_words(question, wrong[0].answer))
        for name, question in questions.items()
        if name not in hidden and (wrong := having(counts.wrong_answers, question=name))
    ]
    return sorted(found, key=lambda each: -each.wrong / each.asked)[:QUESTIONS_SHOWN]


def _telling_questions(lab: Lab, counts: Counts) -> set[str]:
    """Those that differ between conditions, whose counts would tell who is in which."""
    differing: set[str] = set()
    for study in map(lab.study_version, {group.study_version for group in counts.groups}):
        quizzes = [set(pages(study, name).quiz) for name in study.levels]
        differing |= {each.id for each in set.union(*quizzes) - set.intersection(*quizzes)}
    return differing


def share_out(places: int, weights: dict[str, int]) -> dict[str, int]:
    """Whole shares that add up to `places`. The odd places go to the largest remainders."""
    whole = sum(weights.values())
    shares = {name: places * weight // whole for name, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda name: -(places * weights[name] % whole))
    for name in by_remainder[: places - sum(shares.values())]:
        shares[name] += 1
    return shares
