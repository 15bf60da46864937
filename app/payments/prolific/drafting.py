"""Making a wave's draft on Prolific, or attaching a study that was made there."""

import re

from app.lab import Lab
from app.money import cents
from app.payments.prolific import draft
from app.payments.prolific.acting import act
from app.payments.prolific.listing import (
    DeletedError,
    find_listing,
    refresh,
    remember,
    require_listing,
)
from app.proposal import Proposal
from app.recruiters.prolific.api import Api, open_api
from app.recruiters.prolific.records import Project, RemoteStudy
from app.storage import audit, listings
from app.storage.listings import DRAFT, Listing
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError


def propose_draft(lab: Lab, study: Study) -> Proposal:
    """Create the draft, or bring it up to date with the study file."""
    listing, places = _replaceable_draft(lab, study), draft.target(lab, study)
    if gaps := draft.gaps(lab, study, places):
        raise InputError(" ".join(gaps))
    with open_api(lab) as api:
        project = _choose_project(api, study)
        balance = api.balance(project.workspace)
        _require_currency(study, balance.currency_code)
        reward = cents(study.pay.reward or 0)
        if listing and listing.reward and listing.places:
            # The calculator knows only the account's fees, and the draft has its workspace's.
            cost = round(listing.cost * reward * places / (listing.reward * listing.places))
        else:
            cost = api.cost(reward, places)

    def carry_out(actor: str) -> str:
        adopted = _write_draft(lab, study, listing, project, places, actor)
        if adopted.status != DRAFT:
            return "This wave was already published on Prolific. It is attached again."
        return f"The draft is on Prolific. Publishing it will cost {study.money(adopted.cost)}."

    lines = [
        f"“{study.name}”, in the project “{project.title}”: {draft.description(study)}",
        draft.price(study, places, f"about {study.money(cost)}"),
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
            _adopt(lab, study, api, remote, project)
        lab.database.write(
            lambda connection: audit.record(
                connection, actor, "payment", "attach", study.wave, remote.name
            )
        )
        return f"Wave {study.wave} now recruits and pays through “{remote.name}”."

    lines = [f"“{remote.name}” is {remote.status.lower()} on Prolific."]
    if differences := draft.differences(lab, study, remote):
        lines.append(f"It differs from this study in its {', '.join(differences)}.")
    return Proposal("Attach a study", lines, (), {"study": remote.id}, "Attach it", carry_out)


def _replaceable_draft(lab: Lab, study: Study) -> Listing | None:
    """The wave's draft, if it has one. It may have been deleted or published on Prolific's site."""
    if not find_listing(lab, study):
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


def _write_draft(
    lab: Lab, study: Study, listing: Listing | None, project: Project, places: int, actor: str
) -> Listing:
    content, tag = draft.describe(lab, study, places), draft.tag(lab, study)

    def find(api: Api) -> RemoteStudy | None:
        tagged = (each.id for each in api.studies(project.id) if tag in each.internal_name)
        study_id = listing.study_id if listing else next(tagged, None)
        return api.study(study_id) if study_id else None

    def create(api: Api) -> None:
        name = f"{study.name[:100]}, {study.wave} {tag}"
        new = {"filters": [], "project": project.id, "internal_name": name} | content
        _adopt(lab, study, api, api.create_study(new), project)

    def update(api: Api) -> None:
        assert remote
        _adopt(lab, study, api, api.change_study(remote.id, content), project)

    def is_there(api: Api) -> bool:
        found = find(api)
        if remote or not found:
            return False
        _adopt(lab, study, api, found, project)
        return True

    with open_api(lab) as api:
        if (remote := find(api)) and remote.status != DRAFT:
            return _adopt(lab, study, api, remote, project)
    again = "Try again: that finds the draft if it was made, and never makes a second."
    call = update if remote else create
    act(lab, actor, "list on Prolific", study.wave, study.name, call, is_there, again)
    return require_listing(lab, study)


def _adopt(lab: Lab, study: Study, api: Api, remote: RemoteStudy, project: Project) -> Listing:
    unpriced = Listing(
        study.wave, remote.id, project.workspace, study.pay.currency, remote.status, 0, 0, 0, now()
    )
    return remember(lab, api, unpriced, remote)
