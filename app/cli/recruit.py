"""`pawlab recruit`."""

from typing import BinaryIO

import click

from analysis.wording import counted
from app.cli.common import OWN_LINKS, progress_bar
from app.cli.proposals import Desk, with_desk
from app.payments import sona_credit
from app.payments.prolific import drafting, listing, publishing, submissions
from app.proposal import Proposal, Table
from app.recruiters import id_lists, keep_out, recruiter_of
from app.recruiters.prolific.api import has_token, open_api
from app.storage import identities, listings


@click.group(invoke_without_command=True)
@with_desk
def recruit(desk: Desk) -> None:
    """Show how recruiting stands. Each subcommand is a dry run unless confirmed."""
    lab, study = desk.lab, desk.study
    recruiter = recruiter_of(lab, study)
    with lab.database.read() as connection:
        listed = listings.find(connection, study.wave)
        blocked = identities.count_blocked(connection)
    link = recruiter.entry_link(f"{lab.config.public_url or 'https://YOUR-SERVER'}/join")
    lines = [f"Wave {study.wave} recruits by: {recruiter.title}."]
    figures: dict[str, int | str | None] = {
        "recruiter": study.recruiter,
        "link": link,
        "blocked": blocked,
    }
    if listed and has_token(lab):
        with open_api(lab) as api:
            listed, _ = listing.refresh(lab, study, api)
    if listed:
        lines.append(f"On Prolific it is {listed.status.lower()}, with {listed.places:,} places.")
        figures |= {"study": listed.study_id, "status": listed.status, "places": listed.places}
    lines.append(f"From earlier studies, {counted(blocked, 'ID')} kept out.")
    lines += [f"Warning: {warning}" for warning in recruiter.warnings()]
    to_give = [("Link", link or OWN_LINKS), *recruiter.setup().items()]
    setup = Table("To give out", ("What", "Value"), to_give)
    desk.offer(Proposal("Recruiting", lines, [setup], figures))


@recruit.command()
@with_desk
def create(desk: Desk) -> None:
    """Create or update the draft on Prolific, and show its cost."""
    desk.offer(drafting.propose_draft(desk.lab, desk.study))


@recruit.command()
@click.argument("study")
@with_desk
def attach(desk: Desk, study: str) -> None:
    """Manage a STUDY (its ID or address) that was made on Prolific's site."""
    desk.offer(drafting.propose_attach(desk.lab, desk.study, study))


@recruit.command()
@with_desk
def publish(desk: Desk) -> None:
    """Publish the draft. This spends money."""
    desk.offer(publishing.propose_publish(desk.lab, desk.study))


@recruit.command()
@with_desk
def pause(desk: Desk) -> None:
    """Pause the study on Prolific."""
    desk.offer(publishing.propose_move(desk.lab, desk.study, "pause"))


@recruit.command()
@with_desk
def resume(desk: Desk) -> None:
    """Resume the study on Prolific."""
    desk.offer(publishing.propose_move(desk.lab, desk.study, "resume"))


@recruit.command()
@with_desk
def stop(desk: Desk) -> None:
    """Stop the study on Prolific."""
    desk.offer(publishing.propose_move(desk.lab, desk.study, "stop"))


@recruit.command()
@click.argument("total", type=click.IntRange(min=1), required=False)
@with_desk
def places(desk: Desk, total: int | None) -> None:
    """Replace the places of people who are not included, or raise them to TOTAL."""
    desk.offer(submissions.propose_refill(desk.lab, desk.study, total))


@recruit.command()
@with_desk
def reconcile(desk: Desk) -> None:
    """Compare Prolific's submissions with the records here."""
    desk.offer(submissions.report(desk.lab, desk.study))


@recruit.command()
@with_desk
def approve(desk: Desk) -> None:
    """Approve everyone who finished."""
    desk.offer(submissions.propose_approval(desk.lab, desk.study))


@recruit.command()
@click.argument("who", nargs=-1)
@click.option("--by-hand", is_flag=True, help="Record that you settled it on SONA's site.")
@with_desk
def credit(desk: Desk, who: tuple[str, ...], by_hand: bool) -> None:
    """Grant the SONA credit that is outstanding: for WHO, or for everyone."""
    if by_hand:
        desk.offer(sona_credit.propose_marking(desk.lab, desk.study, who))
        return
    with progress_bar("Asking SONA") as progress:
        proposal = sona_credit.propose_credit(desk.lab, desk.study, who, progress)
        result = proposal.carry_out(desk.actor) if proposal.carry_out and desk.confirm else None
    desk.show(proposal, result)


@recruit.command()
@click.argument("file", type=click.File("rb"))
@with_desk
def block(desk: Desk, file: BinaryIO) -> None:
    """Keep out the IDs in FILE: a service's export or a bare list (- for standard input)."""
    listed = id_lists.read_ids(file.read(id_lists.MAX_BYTES + 1), desk.study.recruiter)
    desk.offer(keep_out.propose_adding(desk.lab, listed))


@recruit.command()
@click.argument("ids", nargs=-1)
@with_desk
def unblock(desk: Desk, ids: tuple[str, ...]) -> None:
    """Take IDS off the list of those who are kept out. With none, empty it."""
    lab = desk.lab
    desk.offer(keep_out.propose_removing(lab, ids) if ids else keep_out.propose_clearing(lab))
