"""Score each step, dog and person as their log is replayed."""

import math

from analysis.dataset.replay import Replayed
from analysis.results.replaying import Scored
from teaching.feedback.accounts import ACCOUNTS, fit_accounts
from teaching.feedback.decisions import Decision, review
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.regret import StepScore, score_steps
from teaching.feedback.strategies import led_away_first, rewarded_positive_cycle

COSTS = ["regret", "out_of_reach"]
TRIAL_SCORES = dict.fromkeys(StepScore._fields, "float")
DOG_SCORES = dict.fromkeys(COSTS, "float") | {"led_away": "boolean", "positive_cycle": "boolean"}
PERSON_SCORES = {"account": "object"} | {f"p_{name}": "float" for name in ACCOUNTS}


def score(person: Replayed) -> Scored:
    """Regret stays empty where there is no exact optimum."""
    decisions: list[Decision] = []
    costs: list[StepScore] = []
    dogs = []
    for log in person.rounds:
        task = log.task
        moves = [state.move for state in log.states if state.move]
        steps = list(zip(moves, log.answers, strict=False))
        decisions += (own := review(task, steps))
        dog: dict[str, object] = {
            "dog": log.round.number,
            "led_away": led_away_first(task.garden, steps),
            "positive_cycle": rewarded_positive_cycle(steps),
        }
        if why_not_exact(task):
            costs += [StepScore._make([math.nan] * len(StepScore._fields))] * len(steps)
        else:
            costs += (scored := score_steps(task, own))
            dog |= {name: sum(getattr(step, name) for step in scored) for name in COSTS}
        dogs.append(dog)
    trials = dict(zip(StepScore._fields, zip(*costs, strict=True), strict=False))
    if any(log.task != task for log in person.rounds):
        # An account is fitted to one learner in one garden.
        return Scored({}, dogs, trials)
    fit = fit_accounts(task, decisions)
    chances = {f"p_{name}": chance for name, chance in fit.probabilities.items()}
    return Scored({"account": fit.best, **chances}, dogs, trials)
