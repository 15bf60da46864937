"""Score each step, dog and person as their log is replayed."""

import math
from collections.abc import Iterator, Sequence

from analysis.dataset.replay import Replayed, RoundLog
from analysis.results.replaying import Scored
from teaching.feedback.accounts import ACCOUNTS, ASSUMPTIONS, fit_accounts
from teaching.feedback.approval import can_pool
from teaching.feedback.days import DaysTask
from teaching.feedback.decisions import Decision, review
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.regret import StepScore, score_steps
from teaching.feedback.scripted import ScriptedTask
from teaching.feedback.simulation import Step
from teaching.feedback.strategies import led_away_first, pays_to_circle, rewarded_positive_cycle
from teaching.feedback.training import DogTask

COSTS = ["regret", "out_of_reach"]
TRIAL_SCORES = dict.fromkeys(StepScore._fields, "float")
DOG_SCORES = dict.fromkeys(COSTS, "float") | dict.fromkeys(
    ["led_away", "positive_cycle", "pays_to_circle"], "boolean"
)
ASSUMPTION_CHANCES = {name: f"p_assumes_{name}" for name in ASSUMPTIONS}
PERSON_SCORES = {
    "account": "object",
    **{f"p_{name}": "float" for name in ACCOUNTS},
    "assumed": "object",
    **dict.fromkeys(ASSUMPTION_CHANCES.values(), "float"),
}


def score(person: Replayed) -> Scored:
    """Regret stays empty where there is no exact optimum."""
    decisions: list[Decision] = []
    costs: list[StepScore] = []
    dogs = []
    circling = _circling(person.rounds)
    for log in person.rounds:
        task, steps = log.task, _steps(log)
        decisions += (own := review(task, steps))
        dog: dict[str, object] = {
            "dog": log.round.number,
            "positive_cycle": rewarded_positive_cycle(steps),
        }
        if isinstance(task, DaysTask):
            dog["pays_to_circle"] = circling[log.round.condition]
        else:
            dog["led_away"] = led_away_first(task.garden, steps)
        if why_not_exact(task):
            costs += [StepScore._make([math.nan] * len(StepScore._fields))] * len(steps)
        else:
            costs += (scored := score_steps(task, own))
            dog |= {name: sum(getattr(step, name) for step in scored) for name in COSTS}
        dogs.append(dog)
    trials = dict(zip(StepScore._fields, zip(*costs, strict=True), strict=False))
    if circling:
        trials["solo"] = tuple(value for log in person.rounds for value in _solo(log))
    return Scored(_fit([log.task for log in person.rounds], decisions), dogs, trials)


def _steps(log: RoundLog) -> list[Step]:
    moves = [state.move for state in log.states if state.move]
    return list(zip(moves, log.answers, strict=False))


def _fit(tasks: Sequence[DogTask], decisions: Sequence[Decision]) -> dict[str, object]:
    if not tasks or not can_pool(tasks):
        return {}
    fit = fit_accounts(tasks[0], decisions)
    return {
        "account": fit.best,
        **{f"p_{name}": chance for name, chance in fit.probabilities.items()},
        "assumed": fit.assumed,
        **{ASSUMPTION_CHANCES[name]: chance for name, chance in fit.learners.items()},
    }


def _circling(logs: Sequence[RoundLog]) -> dict[str, bool]:
    """For each condition in days, over all the person's dogs in it."""
    tasks = {log.round.condition: log.task for log in logs if isinstance(log.task, DaysTask)}
    return {
        name: pays_to_circle(
            task.garden, (s for log in logs if log.round.condition == name for s in _steps(log))
        )
        for name, task in tasks.items()
    }


def _solo(log: RoundLog) -> Iterator[float]:
    """After each day's last step, whether a dog that learns would go home alone."""
    learns = not isinstance(log.task, ScriptedTask)
    for (move, _), after in zip(_steps(log), log.states[1:], strict=True):
        yield log.task.walks_home_alone(after) if move.ends_day and learns else math.nan
