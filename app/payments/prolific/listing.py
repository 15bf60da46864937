"""A wave's study on Prolific: draft it, publish it, pause it and add places."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import Literal

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.money import cents, money
from app.payments.budget import read_budget
from app.payments.prolific import draft
from app.proposal import Proposal
from app.recruiters.prolific.api import Api, RefusedError, open_api
from app.recruiters.prolific.records import DRAFT, Project, RemoteStudy
from app.storage import audit, listings
from app.storage.listings import Listing
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError

Move = Literal["pause", "resume", "stop"]
MOVES = {
    "pause": ("PAUSE", ("ACTIVE",), "Nobody new starts. People who have started can finish."),
    "resume": ("START", ("PAUSED",), "Prolific offers the open places again."),
    "stop": ("STOP", ("ACTIVE", "PAUSED"), "Recruiting ends. Only adding places reopens it."),
}


class DeletedError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Prolific does not show this wave's draft. If it was deleted there, create the draft "
            "again: choose “Update the draft”, or run `pawlab recruit create`."
        )


def require_listing(lab: Lab, study: Study) -> Listing:
    if not (listing := _find(lab, study)):
        raise InputError(
            "This wave has no study on Prolific yet. Create the draft, or attach a study that you "
            "made there: on the Recruiting page, or with `pawlab recruit`."
        )
    return listing


def refresh(lab: Lab, study: Study, api: Api) -> tuple[Listing, RemoteStudy]:
    """Read the study from Prolific, where it can also be changed, and remember how it stands."""
    known = require_listing(lab, study)
    try:
        remote = api.study(known.study_id)
    except RefusedError as error:
        if error.status == HTTPStatus.NOT_FOUND and known.status == DRAFT:
            raise DeletedError from None
        raise
    return _remember(lab, api, known, remote), remote


@contextmanager
def open_listing(lab: Lab, study: Study) -> Iterator[tuple[Api, Listing, RemoteStudy]]:
    """The wave's study as it now stands. A wave with none is told so before a token is sought."""
    require_listing(lab, study)
    with open_api(lab) as api:
        yield api, *refresh(lab, study, api)


def propose_draft(lab: Lab, study: Study) -> Proposal:
    """Create the draft, or bring it up to date with the study file."""
    listing, places = _replaceable_draft(lab, study), draft.target(lab, study)
    if gaps := draft.gaps(lab, study, places):
        raise InputError(" ".join(gaps))
    with open_api(lab) as api:
        project = _choose_project(api, study)
        balance = api.balance(project.workspace)
        _require_currency(study, balance.currency_code)
        cost = api.cost(cents(study.pay.reward or 0), places)

    def carry_out(actor: str) -> str:
        content = draft.describe(lab, study, places)
        tag = draft.tag(lab, study)
        with open_api(lab) as api:
            tagged = (each.id for each in api.studies(project.id) if tag in each.internal_name)
            if study_id := listing.study_id if listing else next(tagged, None):
                if api.study(study_id).status == DRAFT:
                    api.change_study(study_id, content)
            else:
                name = f"{study.name[:100]}, {study.wave} {tag}"
                new = {"filters": [], "project": project.id, "internal_name": name} | content
                study_id = api.create_study(new).id
            adopted = _adopt(lab, study, api, api.study(study_id), project, actor)
        if adopted.status != DRAFT:
            return "This wave was already published on Prolific. It is attached again."
        return "The draft is on Prolific. Nothing is spent until you publish it."

    lines = [
        f"“{study.name}”, in the project “{project.title}”: {draft.description(study)}",
        _price(study, places, cost),
        f"The workspace has {study.money(balance.available_balance)}. A draft costs nothing.",
        *(f"Before publishing: {obstacle}" for obstacle in draft.obstacles(lab, study)),
    ]
    title = "Update the draft" if listing else "Create the draft"
    return Proposal(title, lines, (), {"places": places, "cost": cost}, title, carry_out)


def propose_attach(lab: Lab, study: Study, typed: str) -> Proposal:
    """Manage a study that was made on Prolific's site. `typed` is its ID or its address."""
    if not (found := re.search(r"\b[0-9a-f]{24}\b", typed.lower().rpartition("studies/")[2])):
        raise InputError("Give the study's ID, or its address on Prolific's site.")
    _replaceable_draft(lab, study)
    with lab.database.read() as connection:
        if (wave := listings.wave_of(connection, found[0])) not in (None, study.wave):
            raise InputError(f"That study belongs to wave {wave}.")
    with open_api(lab) as api:
        remote = api.study(found[0])
        project = api.project(remote.project) if remote.project else _choose_project(api, study)
        _require_currency(study, api.balance(project.workspace).currency_code)

    def carry_out(actor: str) -> str:
        with open_api(lab) as api:
            _adopt(lab, study, api, remote, project, actor)
        return f"Wave {study.wave} now recruits and pays through “{remote.name}”."

    lines = [f"“{remote.name}” is {remote.status.lower()} on Prolific."]
    if differences := draft.differences(lab, study, remote):
        lines.append(f"It differs from this study in its {', '.join(differences)}.")
    return Proposal("Attach a study", lines, (), {"study": remote.id}, "Attach it", carry_out)


def propose_publish(lab: Lab, study: Study) -> Proposal:
    with open_listing(lab, study) as (api, listing, remote):
        funds = api.balance(listing.workspace).available_balance
    if listing.status != DRAFT:
        return Proposal("Publish", [f"The study is already {listing.status.lower()} on Prolific."])
    faults = draft.obstacles(lab, study) + draft.why_nobody_gets_in(lab, study)
    if 0 < (wanted := draft.target(lab, study)) < listing.places:
        faults.append(f"Update the draft: it has more places than the target of {wanted}.")
    if differences := draft.differences(lab, study, remote):
        faults.append(f"Update the draft: it differs in its {', '.join(differences)}.")
    if funds < listing.cost:
        faults.append(
            f"It costs {study.money(listing.cost)}; add to the {study.money(funds)} there."
        )
    if faults:
        raise InputError(f"The study cannot be published yet. {' '.join(faults)}")

    def carry_out(actor: str) -> str:
        read_budget(lab, study).require(listing.cost)
        _move(lab, study, listing, "PUBLISH", actor, "publish", study.money(listing.cost))
        return "The study is published. Participants can arrive at any moment."

    lines = [
        _price(study, listing.places, listing.cost),
        read_budget(lab, study).outlook(listing.cost),
        f"Prolific will start sending people to {lab.config.public_url} at once.",
    ]
    if study.assignment.method == "blocks":
        lines.append(
            "Prolific refills returned places and permuted blocks do not. Stop the study once "
            "the target has consented, or later arrivals will be turned away."
        )
    figures = {"places": listing.places, "cost": listing.cost}
    button = f"Publish and spend {study.money(listing.cost)}"
    return Proposal("Publish", lines, (), figures, button, carry_out)


def propose_move(lab: Lab, study: Study, move: Move) -> Proposal:
    action, allowed_from, effect = MOVES[move]
    title = f"{move.title()} recruiting"
    with open_listing(lab, study) as (_, listing, _):
        if listing.status not in allowed_from:
            return Proposal(title, [f"Nothing to {move}: the study is {listing.status.lower()}."])
    if move == "resume":
        draft.require_way_in(lab, study)

    def carry_out(actor: str) -> str:
        after = _move(lab, study, listing, action, actor, f"{move} recruiting")
        return f"The study is {after.status.lower()} on Prolific."

    return Proposal(title, [effect], button=title, carry_out=carry_out)


def propose_places(lab: Lab, study: Study, listing: Listing, total: int, why: str) -> Proposal:
    """Raise the places to `total`. As a total and not an addition, it is safe to ask twice."""
    if total <= listing.places:
        return Proposal("Add places", [why, f"The study has {counted(listing.places, 'place')}."])
    draft.require_way_in(lab, study)
    with open_api(lab) as api:
        more = api.cost(listing.reward, total) - listing.cost
    added = counted(total - listing.places, "place")

    def carry_out(actor: str) -> str:
        read_budget(lab, study).require(more)
        _audit(lab, actor, "add places", study.wave, f"{added}, {study.money(more)}")
        with open_api(lab) as api:
            api.change_study(listing.study_id, {"total_available_places": total})
            refresh(lab, study, api)
        return f"The study now has {total:,} places on Prolific."

    lines = [
        why,
        f"Going from {listing.places:,} to {total:,} places costs {study.money(more)} with fees. "
        "Places cannot be taken back.",
        read_budget(lab, study).outlook(more),
    ]
    figures = {"places": total, "cost": more}
    return Proposal("Add places", lines, (), figures, f"Add {added}", carry_out)


def _find(lab: Lab, study: Study) -> Listing | None:
    with lab.database.read() as connection:
        listing = listings.find(connection, study.wave)
    if listing is None and study.recruiter != "prolific":
        raise InputError('This is for Prolific. Set recruiter = "prolific", and serve the study.')
    return listing


def _replaceable_draft(lab: Lab, study: Study) -> Listing | None:
    """The wave's draft, if it has one. It may have been deleted or published on Prolific's site."""
    if not _find(lab, study):
        return None
    with open_api(lab) as api:
        try:
            listing, _ = refresh(lab, study, api)
        except DeletedError:
            return None
    if listing.status != DRAFT:
        raise InputError("This wave is already published on Prolific. Start a new `wave`.")
    return listing


def _choose_project(api: Api, study: Study) -> Project:
    projects, wanted = api.projects(), (study.prolific.project or "").casefold()
    matching = [each for each in projects if wanted in ("", each.id, each.title.casefold())]
    if len(matching) != 1:
        choices = ", ".join(f"“{each.title}” ({each.id})" for each in projects) or "none yet"
        raise InputError(f"Set `project` under [prolific] to one of your projects: {choices}.")
    return matching[0]


def _require_currency(study: Study, currency: str) -> None:
    if currency != study.pay.currency:
        raise InputError(
            f"The Prolific workspace pays in {currency}, but the study promises "
            f'{study.pay.currency}. Set currency = "{currency}" under [pay], and check the amounts.'
        )


def _price(study: Study, places: int, cost: int) -> str:
    reward = money(cents(study.pay.reward or 0), study.pay.currency)
    bonuses = " Bonuses come on top." if study.bonus else ""
    return f"{counted(places, 'place')} at {reward}: {study.money(cost)} with fees.{bonuses}"


def _adopt(
    lab: Lab, study: Study, api: Api, remote: RemoteStudy, project: Project, actor: str
) -> Listing:
    _audit(lab, actor, "list on Prolific", study.wave, remote.name)
    unpriced = Listing(
        study.wave, remote.id, project.workspace, study.pay.currency, remote.status, 0, 0, 0, now()
    )
    return _remember(lab, api, unpriced, remote)


def _remember(lab: Lab, api: Api, known: Listing, remote: RemoteStudy) -> Listing:
    reward, places = remote.reward, remote.total_available_places
    cost = (
        known.cost if (reward, places) == (known.reward, known.places) else api.cost(reward, places)
    )
    listing = replace(
        known, status=remote.status, places=places, reward=reward, cost=cost, seen_at=now()
    )
    lab.database.write(lambda connection: listings.save(connection, listing))
    return listing


def _move(
    lab: Lab, study: Study, listing: Listing, action: str, actor: str, verb: str, detail: str = ""
) -> Listing:
    _audit(lab, actor, verb, study.wave, detail)
    with open_api(lab) as api:
        try:
            api.move_study(listing.study_id, action)
        except InputError:
            # The reply may be all that was lost, or another admin may have been first.
            if refresh(lab, study, api)[0].status == listing.status:
                raise
        return refresh(lab, study, api)[0]


def _audit(lab: Lab, actor: str, action: str, wave: str, detail: str) -> None:
    def record(connection: Connection) -> None:
        audit.record(connection, actor, "payment", action, wave, detail)

    lab.database.write(record)
