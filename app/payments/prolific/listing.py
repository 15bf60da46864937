"""A wave's study on Prolific, as it stands there and as it is remembered here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from app.lab import Lab
from app.recruiters.prolific.api import NOT_FOUND, Api, RefusedError, open_api
from app.recruiters.prolific.records import RemoteStudy
from app.storage import listings
from app.storage.listings import DRAFT, Listing
from app.storage.tables.base import now
from app.study.schema import Study
from teaching.errors import InputError


class DeletedError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Prolific does not show this wave's draft. If it was deleted there, create the draft "
            "again: choose “Update the draft”, or run `pawlab recruit create`."
        )


def require_listing(lab: Lab, study: Study) -> Listing:
    if not (listing := find_listing(lab, study)):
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
        if error.status in NOT_FOUND and known.status == DRAFT:
            api.check_token()
            raise DeletedError from None
        raise
    return remember(lab, api, known, remote), remote


@contextmanager
def open_listing(lab: Lab, study: Study) -> Iterator[tuple[Api, Listing, RemoteStudy]]:
    """The wave's study as it now stands. A wave with none is told so before a token is sought."""
    require_listing(lab, study)
    with open_api(lab) as api:
        yield api, *refresh(lab, study, api)


def find_listing(lab: Lab, study: Study) -> Listing | None:
    with lab.database.read() as connection:
        listing = listings.find(connection, study.wave)
    if listing is None and study.recruiter != "prolific":
        raise InputError('This is for Prolific. Set recruiter = "prolific", and serve the study.')
    return listing


def remember(lab: Lab, api: Api, known: Listing, remote: RemoteStudy) -> Listing:
    reward, places, cost = remote.reward, remote.total_available_places, known.cost
    # Once published, the price stands until the order changes: bonuses are counted apart.
    if known.status == DRAFT or (reward, places) != (known.reward, known.places):
        cost = remote.total_cost or api.cost(reward, places)
    listing = replace(
        known, status=remote.status, places=places, reward=reward, cost=cost, seen_at=now()
    )
    lab.database.write(lambda connection: listings.save(connection, listing))
    return listing
