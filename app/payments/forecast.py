"""What a study file would pay: by the hour, and in each condition."""

import math
import random
from statistics import fmean

from app.money import cents
from app.recruiters import RECRUITERS
from app.recruiters.mturk import CLOSED
from app.study.recruiting import Bonus, Played
from app.study.schema import Study
from teaching.errors import InputError
from teaching.progress import checkpoint
from teaching.tasks.machines import Published, published_result
from teaching.tasks.play import begin, taught
from teaching.tasks.simulated import SimulatedPerson

SIMULATED_STEPS = 15_000
"""Spent on each cell of a design that has no published results."""


def low_pay(study: Study) -> str | None:
    """Why the service would not take this reward. Bonuses do not count towards its minimum."""
    service = RECRUITERS[study.recruiter]
    if not service.hourly_minimum or not (study.pay.reward or study.bonus):
        return None
    if (least := service.hourly_minimum.get(study.pay.currency)) is None:
        currencies = " or ".join(service.hourly_minimum)
        return f"{service.title} pays in {currencies}. Change `currency` under [pay]."
    needed = math.ceil(least * study.minutes / 60)
    if study.pay.reward is None or cents(study.pay.reward) >= needed:
        return None
    return (
        f"{service.title} requires {study.money(least)} an hour before any bonus. "
        f"For {study.minutes} minutes, raise `reward` to {study.money(needed)}."
    )


def pay_lines(study: Study, forecast: list[str]) -> list[str]:
    """What `pawlab check` says about pay."""
    lines = []
    if study.pay.reward:
        reward = cents(study.pay.reward)
        hourly = study.money(round(reward * 60 / study.minutes))
        lines.append(
            f"Reward: {study.money(reward)} for {study.minutes} minutes, {hourly} an hour."
        )
        if study.participants:
            rewards = study.money(reward * study.participants)
            lines.append(f"Rewards for {study.participants:,} come to {rewards} before fees.")
    if study.bonus:
        lines += [f"Bonus: “{study.pay_facts()['bonus']}”", *forecast]
    if lines:
        lines.append(f"Spending cap: {study.money(cents(study.pay.spending_cap))}.")
    return lines


def pay_warnings(study: Study) -> list[str]:
    warnings = [low_pay(study)]
    is_paid = study.pay.reward or study.bonus
    if is_paid and study.recruiter == "link" and not study.personal_links:
        warnings.append(
            "Anyone with the plain link, or a script, can take part for pay again and again. "
            "Set `personal_links = true`, and hand out the links from `pawlab links`."
        )
    if study.recruiter == "mturk":
        warnings.append(CLOSED)
    if study.bonus and "bonus" not in study.texts.instructions:
        warnings.append("The instructions never explain the bonus. Add {{ bonus }} to them.")
    rewards = cents(study.pay.reward or 0) * (study.participants or 0)
    if study.recruiter == "prolific" and rewards > cents(study.pay.spending_cap):
        warnings.append("The rewards alone pass `spending_cap`, so publishing would be refused.")
    return [warning for warning in warnings if warning]


def bonus_forecast(study: Study) -> list[str]:
    """The mean bonus in each condition. Unless the paper ran them all, it is simulated."""
    if not (bonus := study.bonus):
        return []
    results = [published_result(study.kind, condition) for condition in study.conditions]
    is_published = all(results) and len(study.cells) == len(results) and not bonus.per_point
    if is_published and results[0]:
        basis = f"if people do as well as in {results[0].citation}"
        means = [
            _mean_from_results(study.rounds, bonus, result, study.condition(cell.name).max_steps)
            for cell, result in zip(study.cells, results, strict=True)
            if result
        ]
    else:
        basis = "for a simulated mix of teachers, who are only a rough guide to people"
        means = [_simulated_mean(study, bonus, cell.name) for cell in study.cells]
    amounts = {each.name: round(mean) for each, mean in zip(study.cells, means, strict=True)}
    lines = [f"Mean bonus, {basis}:"]
    lines += [f"  {name:<12}  {study.money(amount)}" for name, amount in amounts.items()]
    if gap := max(amounts.values()) - min(amounts.values()):
        best, worst = max(amounts, key=amounts.__getitem__), min(amounts, key=amounts.__getitem__)
        lines.append(
            f"By the luck of assignment, {best} pays about {study.money(gap)} more than {worst}."
        )
    return lines


def _mean_from_results(rounds: int, bonus: Bonus, result: Published, limit: int) -> float:
    """With each round succeeding independently, in the mean number of steps."""
    return sum(
        math.comb(rounds, won)
        * result.success**won
        * (1 - result.success) ** (rounds - won)
        * bonus.earned([Played(True, limit - result.steps)] * won)
        for won in range(rounds + 1)
    )


def _simulated_mean(study: Study, bonus: Bonus, cell: str) -> float:
    earned: list[int] = []
    steps = 0
    while steps < SIMULATED_STEPS:
        # Every cell gets the same people, so that a difference is the cell's.
        seed = len(earned)
        person, played = SimulatedPerson(study, "mixed", random.Random(seed)), []
        for each in (each for each in study.schedule(cell) if not each.practice):
            task = study.build(each.condition)
            for end in taught(begin(task, seed, each.number), person.teacher(each)):
                checkpoint(steps + end.steps, SIMULATED_STEPS)
            summary = task.summary(end.state, end.answers)
            if bonus.per_point and summary.score is None:
                raise InputError("`bonus.per_point` would pay nothing: this task has no score.")
            limit = study.condition(each.condition).max_steps
            played.append(Played(summary.success, limit - end.steps, summary.score))
            steps += end.steps
        earned.append(bonus.earned(played))
    return fmean(earned)
