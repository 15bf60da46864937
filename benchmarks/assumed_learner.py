"""How often the assumed learner is recovered from simulated teachers, and how well the shares are.

Only the first four kinds of teacher follow the fitted model. The wobble of the others is none of
those in its prior, and it knows nothing of watching the scanner or of pushing harder than needed.
"""

from collections import Counter
from dataclasses import replace

import click
import numpy as np

from teaching.feedback.accounts import ASSUMPTIONS, UNCLEAR
from teaching.feedback.approval import ACTUAL, candidates
from teaching.feedback.recovery import Believer
from teaching.feedback.settings import PAPER_CONDITIONS
from teaching.feedback.shares import estimate_shares
from teaching.feedback.training import BUTTONS

TASKS = [condition.build() for condition in PAPER_CONDITIONS]
TEACHERS = {
    "Plans": Believer(),
    "Fixes the tile": Believer("fix"),
    "Plans, never lapsing": Believer(lapse=0),
    "Fixes the tile, never lapsing": Believer("fix", lapse=0),
    "Plans, wobble 0.08": Believer(wobble=0.08),
    "Plans, wobble 0.08, scanner on 30% of steps": Believer(wobble=0.08, watching=0.3),
    "Plans, wobble 0.2": Believer(wobble=0.2),
    "Plans, and pushes 0.3 harder": Believer(push=0.3),
    "Plans, scanner on every step": Believer(watching=1),
    "Fixes the tile, with two buttons": Believer("fix"),
    "Praises the target": Believer("praise"),
    "Random": Believer("random"),
}
NAMES = [name for name in ASSUMPTIONS if name != ACTUAL]


@click.command()
@click.option("--people", default=50, show_default=True, help="For each teacher and assumption.")
def main(people: int) -> None:
    print(f"{people} simulated people a row, spread over the paper's five conditions.")
    print("Three dogs each, 20% random feedback. Rows are the truth, columns the fit, in percent.")
    truths = list(candidates(TASKS[0]))
    for title, teacher in TEACHERS.items():
        tasks = [replace(task, feedbacks=BUTTONS) if "buttons" in title else task for task in TASKS]
        print(f"\n{title}\n{'':<8}" + "".join(f"{name:>8}" for name in (*NAMES, UNCLEAR)))
        everyone = []
        for row, truth in enumerate(truths):
            seeds = range(row * people, (row + 1) * people)
            fits = [teacher.fit(tasks[seed % len(tasks)], truth, seed) for seed in seeds]
            counts = Counter(fit.assumed for fit in fits)
            cells = (f"{100 * counts[name] / people:8.0f}" for name in (*NAMES, UNCLEAR))
            print(f"{truth:<8}" + "".join(cells))
            everyone += fits
        chances = np.array([[fit.learners[name] for name in NAMES] for fit in everyone])
        [shares] = 100 * estimate_shares(chances, np.zeros(len(chances), np.intp))
        for label, values in zip(("share", "from", "to"), shares.T, strict=True):
            print(f"{label:<8}" + "".join(f"{value:8.0f}" for value in values))
        random = sum(fit.best == "random" for fit in everyone) / len(everyone)
        print(f"The choice model calls {random:.0%} random.")


if __name__ == "__main__":
    main()
