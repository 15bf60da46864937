"""Publishing a wave's study on Prolific, pausing it, and adding places."""

import math
from dataclasses import replace
from typing import Literal

from analysis.wording import counted
from app.lab import Lab
from app.payments.budget import read_budget
from app.payments.prolific import draft
from app.payments.prolific.acting import act, glance
from app.payments.prolific.listing import (
    open_listing,
    refresh,
)
from app.proposal import Proposal
from app.storage import listings
from app.storage.listings import DRAFT, Listing
from app.study.schema import Study
from teaching.errors import InputError

Move = Literal["pause", "resume", "stop"]
MOVES = {
    "pause": ("PAUSE", ("ACTIVE",), "Nobody new starts. People who have started can finish."),
    "resume": ("START", ("PAUSED",), "Prolific offers the open places again."),
    "stop": ("STOP", ("ACTIVE", "PAUSED"), "Recruiting ends. Only adding places reopens it."),
}
LEADS_TO = {"PUBLISH": "ACTIVE", "PAUSE": "PAUSED", "START": "ACTIVE", "STOP": "COMPLETED"}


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
        draft.price(study, listing.places, study.money(listing.cost)),
        read_budget(lab, study).outlook(listing.cost),
        f"Prolific will start sending people to {lab.config.public_url} at once.",
    ]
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
        _move(lab, study, listing, action, actor, f"{move} recruiting")
        return effect

    return Proposal(title, [effect], button=title, carry_out=carry_out)


def propose_places(lab: Lab, study: Study, listing: Listing, total: int, why: str) -> Proposal:
    """Raise the places to `total`. As a total and not an addition, it is safe to ask twice."""
    if total <= listing.places:
        return Proposal("Add places", [why, f"The study has {counted(listing.places, 'place')}."])
    draft.require_way_in(lab, study)
    more = math.ceil(listing.cost * total / max(1, listing.places)) - listing.cost
    added = counted(total - listing.places, "place")

    def carry_out(actor: str) -> str:
        read_budget(lab, study).require(more)
        act(
            lab,
            actor,
            "add places",
            study.wave,
            f"{added}, {study.money(more)}",
            lambda api: api.change_study(listing.study_id, {"total_available_places": total}),
            lambda api: refresh(lab, study, api)[0].places >= total,
            f"Asking for {total:,} places again is safe, since that is a total.",
        )
        _expect(lab, study, replace(listing, places=total, cost=listing.cost + more))
        return f"The study now has {total:,} places on Prolific."

    lines = [
        why,
        f"Going from {listing.places:,} to {total:,} places costs {study.money(more)} with fees. "
        "Places cannot be taken back.",
        read_budget(lab, study).outlook(more),
    ]
    figures = {"places": total, "cost": more}
    return Proposal("Add places", lines, (), figures, f"Add {added}", carry_out)


def _move(
    lab: Lab, study: Study, listing: Listing, action: str, actor: str, verb: str, detail: str = ""
) -> None:
    act(
        lab,
        actor,
        verb,
        study.wave,
        detail,
        lambda api: api.move_study(listing.study_id, action),
        lambda api: refresh(lab, study, api)[0].status != listing.status,
        "Try again in a minute: that first reads how the study stands, so nothing is done twice.",
    )
    _expect(lab, study, replace(listing, status=LEADS_TO[action]))


def _expect(lab: Lab, study: Study, listing: Listing) -> None:
    """Remember a change that Prolific has accepted, even if it cannot be read back."""
    if not glance(lab, lambda api: refresh(lab, study, api)):
        lab.database.write(lambda connection: listings.save(connection, listing))
