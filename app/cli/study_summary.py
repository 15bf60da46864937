"""A study in brief, with whatever its author should look at before launch."""

from typing import TypedDict

from app.payments.forecast import pay_lines, pay_warnings
from app.study.rendering import blanks, pages
from app.study.schema import Study
from teaching.feedback.baselines import baseline
from teaching.feedback.settings import Condition, OwnLearner
from teaching.progress import Progress, quietly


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


def summarise(study: Study, progress: Progress = quietly) -> Summary:
    warnings = []
    for done, (name, task) in enumerate(study.tasks.items()):
        progress(done, len(study.tasks))
        if warning := baseline(task).warning:
            warnings.append(f"In {name}: {warning}")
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
        "conditions": [_summarise_condition(study, condition) for condition in study.conditions],
        "pay": pay_lines(study),
        "warnings": warnings + pay_warnings(study),
    }


def _summarise_condition(study: Study, condition: Condition) -> ConditionSummary:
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
        "baseline": baseline(task).summary,
    }


def _describe_learner(condition: Condition) -> str:
    learner = condition.learner
    if isinstance(learner, OwnLearner):
        name, settings = f"{learner.name} from {learner.file}", learner.settings
    else:
        name, settings = learner.kind, learner.model_dump(exclude={"kind"})
    return ", ".join([name, *(f"{key} {value}" for key, value in settings.items())])
