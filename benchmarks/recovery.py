"""How often the choice model names the true account of simulated teachers, in each condition."""

import click

from teaching.feedback.accounts import VERDICTS
from teaching.feedback.recovery import confusion_matrix
from teaching.feedback.settings import PAPER_CONDITIONS
from teaching.feedback.teachers import LAPSE


@click.command()
@click.option("--people", default=100, show_default=True, help="For each account and condition.")
@click.option("--lapse", default=LAPSE, show_default=True, help="The share of random feedback.")
def main(people: int, lapse: float) -> None:
    print(f"{people} simulated people a row, 3 dogs each, {lapse:.0%} random feedback.")
    print("Rows are the truth; columns are the best fit, in percent.")
    for condition in PAPER_CONDITIONS:
        matrix = confusion_matrix(condition.build(), people, lapse=lapse)
        print(f"\n{condition.name:<8}" + "".join(f"{account:>8}" for account in VERDICTS))
        for truth, fits in matrix.items():
            print(f"{truth:<8}" + "".join(f"{100 * fits[best] / people:8.1f}" for best in VERDICTS))


if __name__ == "__main__":
    main()
