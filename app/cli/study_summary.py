"""A study in brief, with whatever its author should look at before launch."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypedDict

from app.payments.forecast import bonus_forecast, pay_lines, pay_warnings
from app.study.rendering import blanks, pages
from app.study.schema import Study
from teaching.feedback.baselines import baseline
from teaching.feedback.settings import Condition, OwnLearner
from teaching.progress import Result, unless_late

SECONDS = 1.5
"""What baselines and the bonus forecast may take between them."""
LATER = "left for `pawlab check --full`, as it takes a while"


class ConditionSummary(TypedDict):
    name: str
    weight: int
    learner: str
    garden: str
    display: str
    questions: str
    baseline: str


class Summary(TypedDict):
    name: str
    version: str
    wave: str
    recruiter: str
    participants: int | None
    assignment: str
    dogs: int
    conditions: list[ConditionSummary]
    pay: list[str]
    warnings: list[str]


def summarise(study: Study, full: bool = False) -> Summary:
    attempt = (lambda work: work()) if full else _rationed(study)
    found = {name: attempt(partial(baseline, task)) for name, task in study.tasks.items()}
    warnings = [
        f"In {name}: {each.warning}" for name, each in found.items() if each and each.warning
    ]
    figures = {name: each.summary if each else LATER for name, each in found.items()}
    forecast = attempt(partial(bonus_forecast, study))
    if unfilled := blanks(study):
        warnings.append("Participants would see these blanks:\n  - " + "\n  - ".join(unfilled))
    return {
        "name": study.name,
        "version": study.version,
        "wave": study.wave,
        "recruiter": study.recruiter,
        "participants": study.participants,
        "assignment": study.assignment.method,
        "dogs": study.dogs,
        "conditions": [
            _summarise_condition(study, each, figures[each.name]) for each in study.conditions
        ],
        "pay": pay_lines(study, [f"Mean bonus: {LATER}."] if forecast is None else forecast),
        "warnings": warnings + pay_warnings(study),
    }


def _rationed(study: Study) -> Callable[[Callable[[], Result]], Result | None]:
    """Gives each piece of work half of the time left, so that a costly one spares the cheap."""
    # By the processor's time a busy machine gives the same answer, but own code may also sleep.
    clock = time.monotonic if study.code else time.process_time
    end = clock() + SECONDS

    def attempt(work: Callable[[], Result]) -> Result | None:
        halfway = (clock() + end) / 2
        return unless_late(work, lambda: clock() > halfway)

    return attempt


def _summarise_condition(study: Study, condition: Condition, figure: str) -> ConditionSummary:
    task, asked = study.tasks[condition.name], pages(study, condition.name)
    garden = task.garden
    slip = f", slip {garden.slip:g}" if garden.slip else ""
    return {
        "name": condition.name,
        "weight": condition.weight,
        "learner": f"{_describe_learner(condition)}, epsilon {task.epsilon:g}",
        "garden": f"{len(garden.tiles)} tiles, {len(garden.actions)} actions{slip}, "
        f"at most {task.max_steps} steps",
        "display": f"scanner {condition.scanner}, {condition.control}",
        "questions": f"{len(asked.quiz)} in the quiz, {len(asked.survey)} in the survey",
        "baseline": figure,
    }


def _describe_learner(condition: Condition) -> str:
    learner = condition.learner
    if isinstance(learner, OwnLearner):
        name, settings = f"{learner.name} from {learner.file}", learner.settings
    else:
        name, settings = learner.kind, learner.model_dump(exclude={"kind"})
    return ", ".join([name, *(f"{key} {value}" for key, value in settings.items())])
