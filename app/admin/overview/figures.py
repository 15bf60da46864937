"""From the overview's counts to the figures that it shows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from app.admin.calculator.client import Answer, calculator, describe_task
from app.admin.conditions import traits
from app.lab import Lab
from app.storage.overview import Counts
from app.storage.people import Stage
from app.study.rendering import pages

QUESTIONS_SHOWN = 4
LEFT = ("stopped", "quiz", "withdrew", "erased")

Groups = Sequence[Row[Any]]


@dataclass(frozen=True)
class Arm:
    """One condition's progress to its share of the target, and its drop-out."""

    name: str
    retired: bool
    target: int | None
    started: int
    included: int
    training: int
    dropped: dict[str, int]
    """By the stage at which people stopped."""


@dataclass(frozen=True)
class Outcome:
    """Included people's dogs, on one task."""

    name: str
    traits: list[str]
    baseline: Answer | None
    dogs: int
    success: float | None
    steps: float | None
    """The mean over trained dogs."""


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
        ("Finished the dogs", Stage.SURVEY, study.survey),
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
    weights = {c.name: c.weight for c in study.conditions if c.name not in counts.wave.retired}
    names = dict.fromkeys([*study.tasks, *sorted(group.condition for group in counts.groups)])
    closed = [group for group in counts.groups if group.condition not in weights]
    shares = (
        share_out(max(0, target - total(closed, inclusion="included")), weights) if target else {}
    )
    return [
        arm(having(counts.groups, condition=name), name, shares.get(name), name not in weights)
        for name in names
    ]


def arm(groups: Groups, name: str, target: int | None, retired: bool = False) -> Arm:
    left = [group for group in groups if group.progress in LEFT]
    return Arm(
        name=name,
        retired=retired,
        target=target,
        started=total(groups),
        included=total(groups, inclusion="included"),
        training=total(groups, progress="active", inclusion="unfinished"),
        dropped={stage: total(left, stage=stage) for stage in Stage},
    )


def outcomes(lab: Lab, counts: Counts) -> list[Outcome]:
    """Versions are pooled only where the condition's task is the same in them."""
    served = lab.study_version(counts.wave.study_version)
    used = [(served.version, name) for name in served.tasks]
    used += sorted({(group.study_version, group.condition) for group in counts.groups})
    tasks: dict[str, list[tuple[str, str]]] = {}
    for version, name in dict.fromkeys(used):
        tasks.setdefault(describe_task(lab.study_version(version), name), []).append(
            (version, name)
        )
    rows: list[Outcome] = []
    for task, uses in tasks.items():
        version, name = uses[0]
        study = lab.study_version(version)
        groups = [g for g in counts.groups if (g.study_version, g.condition) in uses]
        included = having(groups, inclusion="included")
        earlier = [] if version == served.version else [f"as in {version}"]
        rows.append(
            Outcome(
                name,
                traits(study, name) + earlier,
                calculator.baseline(task),
                *pooled_result(included),
            )
        )
    return rows


def steps_axis(rows: Sequence[Outcome]) -> int:
    """A round number of steps that is just above every mark."""
    baselines = [row.baseline or {} for row in rows]
    marks = [
        *(row.steps for row in rows),
        *(each.get(key) for each in baselines for key in ("steps", "published_steps")),
        *(end for each in baselines for end in each.get("steps_interval") or ()),
    ]
    return 10 * (int(max(filter(None, marks), default=10) // 10) + 1)


def pooled_result(groups: Groups) -> tuple[int, float | None, float | None]:
    dogs, trained = total(groups, "dogs"), total(groups, "trained")
    steps = total(groups, "steps_to_train") / trained if trained else None
    return dogs, trained / dogs if dogs else None, steps


def stumbles(lab: Lab, counts: Counts) -> list[Stumble]:
    """The quiz questions most often failed at the first attempt, among those who were asked."""
    asked: Counter[str] = Counter()
    prompts: dict[str, str] = {}
    for group in counts.groups:
        for question in pages(lab.study_version(group.study_version), group.condition).quiz:
            asked[question.id] += group.quizzed
            prompts.setdefault(question.id, question.prompt)
    hidden = _telling_questions(lab, counts) if counts.blind else ()
    found = [
        Stumble(prompts[name], total(wrong), asked[name], wrong[0].answer)
        for name in asked
        if name not in hidden and (wrong := having(counts.wrong_answers, question=name))
    ]
    return sorted(found, key=lambda each: -each.wrong / each.asked)[:QUESTIONS_SHOWN]


def _telling_questions(lab: Lab, counts: Counts) -> set[str]:
    """Those that differ between conditions, whose counts would tell who is in which."""
    differing: set[str] = set()
    for study in map(lab.study_version, {group.study_version for group in counts.groups}):
        quizzes = [set(pages(study, name).quiz) for name in study.tasks]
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
