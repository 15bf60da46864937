"""`pawlab pay`."""

import os
from pathlib import Path
from typing import TextIO

import click

from app.cli.common import progress_bar
from app.cli.proposals import Desk, with_desk
from app.money import summary, total
from app.payments import accrual, adjusting, budget, paying, reconciling, sheets, tables
from app.proposal import Proposal, Table
from app.storage import ledger
from app.storage.ledger import KINDS, State

CHECKING = "Checking what Prolific has paid"

only_option = click.option("--only", type=click.Choice(list(KINDS)), help="Just this kind.")


@click.group(invoke_without_command=True)
@with_desk
def pay(desk: Desk) -> None:
    """Pay the bonuses and part payments that are due. A dry run unless confirmed."""
    with progress_bar(CHECKING) as progress:
        proposal = paying.propose_payment(desk.lab, desk.study, progress)
    desk.offer(proposal)
    if sheets.find_open(desk.lab, desk.study):
        advice = "`pawlab pay sheet FILE` saves it; `pawlab pay close paid --confirm` closes it."
        click.echo(advice, err=True)


@pay.command("ledger")
@with_desk
def show_ledger(desk: Desk) -> None:
    """List every payment and its state."""
    accrual.bring_up_to_date(desk.lab)
    with desk.lab.database.read() as connection:
        payments = ledger.in_wave(connection, desk.study.wave)
        funds = budget.load_budget(connection, desk.study)
    by_state = {state: [each for each in payments if each.state == state] for state in State}
    lines = [f"{state.capitalize()}: {summary(some)}." for state, some in by_state.items() if some]
    lines.append(f"Spent, with places and fees: {funds.so_far} of {desk.study.money(funds.cap)}.")
    rows = [(each.pseudonym, each.title, total([each]), each.state, each.note) for each in payments]
    table = Table("Ledger", ("Participant", "For", "Amount", "State", "Note"), rows)
    sums = {state.name.lower(): tables.figures(some)["amount"] for state, some in by_state.items()}
    spent = None if funds.hidden else funds.spent
    desk.offer(Proposal("Ledger", lines, [table], sums | {"spent": spent, "cap": funds.cap}))


@pay.command()
@click.argument("who")
@click.argument("amount")
@with_desk
def part(desk: Desk, who: str, amount: str) -> None:
    """Add a part payment of AMOUNT, such as 0.75, for WHO: a pseudonym or recruiter ID."""
    desk.offer(adjusting.propose_part_payment(desk.lab, desk.study, who, amount))


@pay.command()
@click.argument("who", nargs=-1, required=True)
@only_option
@with_desk
def cancel(desk: Desk, who: tuple[str, ...], only: str | None) -> None:
    """Write off what WHO is owed."""
    desk.offer(adjusting.propose_cancelling(desk.lab, desk.study, who, only))


@pay.command()
@click.argument("who", nargs=-1)
@only_option
@with_desk
def undo(desk: Desk, who: tuple[str, ...], only: str | None) -> None:
    """Reopen what was last marked paid or cancelled, or what was for WHO."""
    desk.offer(adjusting.propose_undo(desk.lab, desk.study, who, only))


@pay.command()
@with_desk
def reconcile(desk: Desk) -> None:
    """Record what Prolific shows as paid, and list what is in doubt."""
    with progress_bar(CHECKING) as progress:
        proposal = reconciling.reconcile(desk.lab, desk.study, progress)
    desk.offer(proposal)


@pay.command()
@click.argument("verdict", type=click.Choice(["paid", "unpaid"]))
@click.argument("who", nargs=-1)
@only_option
@with_desk
def decide(desk: Desk, verdict: str, who: tuple[str, ...], only: str | None) -> None:
    """Say whether unknown payments were made: those of WHO, or all of them."""
    if verdict == "paid":
        proposal = reconciling.propose_paid(desk.lab, desk.study, who, only)
    else:
        with progress_bar(CHECKING) as progress:
            proposal = reconciling.propose_unpaid(desk.lab, desk.study, who, only, progress)
    desk.offer(proposal)


@pay.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--again", is_flag=True, help="Save it although it has been saved before.")
@with_desk
def sheet(desk: Desk, file: Path, again: bool) -> None:
    """Save the open payment sheet as FILE, which must be new."""
    with _create_private(file) as target:
        try:
            handed = sheets.hand_out(desk.lab, desk.study, desk.actor, again=again)
            target.write(handed.text)
        except BaseException:
            file.unlink()
            raise
    desk.offer(Proposal("Sheet", [f"{handed.summary} is in {file}.", handed.advice]))


@pay.command()
@click.argument("verdict", type=click.Choice(list(sheets.CLOSINGS)))
@with_desk
def close(desk: Desk, verdict: str) -> None:
    """Close the open sheet: all of it was paid, or none, or some."""
    desk.offer(sheets.propose_closing(desk.lab, desk.study, verdict))


@pay.command()
@click.argument("amount")
@with_desk
def cap(desk: Desk, amount: str) -> None:
    """Set the most that the wave may spend, with places and fees."""
    desk.offer(budget.propose_cap(desk.lab, desk.study, amount))


def _create_private(file: Path) -> TextIO:
    """Only its owner may read it, since it holds recruiter IDs."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    return os.fdopen(descriptor, "w", encoding="utf-8", newline="")
