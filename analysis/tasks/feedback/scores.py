"""Score each step, dog and person as their log is replayed."""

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
    task, exact = person.task, not why_not_exact(person.task)
    decisions: list[Decision] = []
    costs: list[StepScore] = []
    dogs = []
    for log in person.dogs:
        moves = [state.move for state in log.states if state.move]
        steps = list(zip(moves, log.feedbacks, strict=False))
        decisions += (own := review(task, steps))
        dog: dict[str, object] = {
            "dog": log.number,
            "led_away": led_away_first(task.garden, steps),
            "positive_cycle": rewarded_positive_cycle(steps),
        }
        if exact:
            costs += (scored := score_steps(task, own))
            dog |= {name: sum(getattr(step, name) for step in scored) for name in COSTS}
        dogs.append(dog)
    fit = fit_accounts(task, decisions)
    chances = {f"p_{name}": chance for name, chance in fit.probabilities.items()}
    trials = dict(zip(StepScore._fields, zip(*costs, strict=True), strict=False))
    return Scored({"account": fit.best, **chances}, dogs, trials)
