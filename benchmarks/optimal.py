"""The speed of the solver, of scoring people's feedback, and of the learner on the step path."""

import time
from collections.abc import Callable
from functools import partial
from random import Random

import click

from teaching.feedback.accounts import fit_accounts
from teaching.feedback.baselines import baseline
from teaching.feedback.decisions import review
from teaching.feedback.garden import corridor, from_drawing
from teaching.feedback.learners import QLearner
from teaching.feedback.naive_teachers import NO_MODEL_TEACHERS, no_model_rates
from teaching.feedback.optimum.solver import count_states
from teaching.feedback.regret import score_steps
from teaching.feedback.scanner import scan
from teaching.feedback.settings import PAPER_CONDITIONS
from teaching.feedback.simulation import Step, lesson
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import DogTask, new_dog

TASKS = {condition.name: condition.build() for condition in PAPER_CONDITIONS}
GARDENS = [
    ("the paper's task", corridor(), "under 50 ms"),
    ("8 tiles", corridor(8), "under 5 s"),
    ("11 tiles", corridor(11), ""),
    ("2x2 grid", from_drawing("> H \n S^ <"), ""),
    ("2x2 grid, slippery", from_drawing("> H \n S^ <", slip=0.1), ""),
    ("3x3 flowers, simulated", from_drawing("> > H \n ^ * * \n S^ * *"), ""),
]
PEOPLE = 200

Person = list[list[Step]]


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def serve(task: DogTask, people: list[Person]) -> None:
    for seed, dogs in enumerate(people):
        for number, steps in enumerate(dogs, 1):
            dog = new_dog(task, seed, number)
            for _, feedback in steps:
                dog = dog.respond(feedback)
                scan(task.learner, dog.mind, dog.move)


def score(task: DogTask, people: list[Person]) -> None:
    for dogs in people:
        decisions = [decision for steps in dogs for decision in review(task, steps)]
        score_steps(task, decisions)
        fit_accounts(task, decisions)


@click.command()
@click.option("--budget", default=200_000, show_default=True, help="Steps for each no-model rate.")
def main(budget: int) -> None:
    print("Baseline from cold, with the share trained by each step (CPU time)")
    for name, garden, target in GARDENS:
        took = seconds(partial(baseline, DogTask(garden, QLearner())))
        print(f"  {name:<24}{count_states(garden):>10.3g} states{1000 * took:8.0f} ms  {target}")

    print(f"\nMicroseconds a step, over {PEOPLE} simulated people of the mixed population")
    print(f"  {'':<8}{'learn, move and scan':>22}{'regret and choice model':>26}")
    for name, task in TASKS.items():
        rng = Random(0)
        teachers = enumerate(make_teacher("mixed", task, rng) for _ in range(PEOPLE))
        people = [[list(lesson(task, each, seed, n)) for n in (1, 2, 3)] for seed, each in teachers]
        steps = sum(len(steps) for dogs in people for steps in dogs)
        served, scored = (1e6 * seconds(partial(w, task, people)) / steps for w in (serve, score))
        print(f"  {name:<8}{served:22.1f}{scored:26.1f}")
    print(f"  {'target':<8}{'200 for the whole step':>22}{'about 10':>26}")

    took = seconds(lambda: [no_model_rates(task) for task in TASKS.values()])
    print(f"\nTeachers with no model, five conditions, at the default budget: {took:.2f} s")
    print(f"Dogs trained in percent, with half the 95% interval, from {budget:,} steps a cell")
    print(f"  {'':<8}" + "".join(f"{name:>14}" for name in NO_MODEL_TEACHERS))
    for name, task in TASKS.items():
        rates = no_model_rates(task, budget).values()
        cells = (f"{100 * rate.success:8.1f} ± {50 * (rate.high - rate.low):.1f}" for rate in rates)
        print(f"  {name:<8}" + "".join(cells))


if __name__ == "__main__":
    main()
