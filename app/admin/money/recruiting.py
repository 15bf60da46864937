"""The Recruiting page: the link, the study on Prolific, SONA credit, and who is kept out."""

from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.money.proposals import Propose, back, chosen_study, field, offer, wave_names
from app.admin.threads import aside
from app.lab import Lab, current_lab
from app.payments.prolific import draft, listing, submissions
from app.payments.sona_credit import propose_credit, propose_marking
from app.proposal import Proposal
from app.recruiters import id_lists, recruiter_of
from app.recruiters.prolific.api import has_token
from app.storage import credit, listings, payees, studies
from app.study.schema import Study
from teaching.errors import InputError

blueprint = Blueprint("recruiting", __name__, url_prefix="/recruiting")


def _places(lab: Lab, study: Study) -> Proposal:
    typed = field("total")
    if typed and not (typed.isascii() and typed.isdigit() and len(typed) < 8):
        raise InputError("Give the number of places in all, or leave it empty.")
    return submissions.propose_refill(lab, study, int(typed) if typed else None)


TASKS: dict[str, Propose] = {
    "create": listing.propose_draft,
    "attach": lambda lab, study: listing.propose_attach(lab, study, field("study")),
    "publish": listing.propose_publish,
    "pause": partial(listing.propose_move, move="pause"),
    "resume": partial(listing.propose_move, move="resume"),
    "stop": partial(listing.propose_move, move="stop"),
    "places": _places,
    "reconcile": submissions.report,
    "approve": submissions.propose_approval,
    "credit": propose_credit,
    "credited": propose_marking,
    "unblock": lambda lab, study: id_lists.propose_clearing(lab),
}


@blueprint.get("")
def show() -> str:
    lab, study = current_lab(), chosen_study()
    recruiter = recruiter_of(lab, study)
    with lab.database.read() as connection:
        wave = studies.load_wave(connection, study.wave)
        facts = {
            "listing": listings.find(connection, study.wave),
            "blocked": payees.count_blocked(connection),
            "credited": credit.count_granted(connection, study.wave),
            "uncredited": len(credit.waiting(connection, study.wave)),
        }
    return render_template(
        "admin/recruiting.html",
        study=study,
        waves=wave_names(),
        admitting=wave.entry == "open" and wave.name == lab.study.wave,
        recruiter=recruiter,
        link=recruiter.entry_link(f"{forms.base_url()}/join"),
        connected=study.recruiter == "prolific" and has_token(lab),
        to_do=draft.gaps(lab, study, wave.target) + draft.obstacles(lab, study),
        **facts,
    )


@blueprint.post("")
def act() -> ResponseReturnValue:
    return offer(TASKS)


@blueprint.url_value_preprocessor
def allow_a_whole_export(endpoint: str | None, values: object) -> None:
    """This runs before the guard, which reads the form once it knows who sent it."""
    if endpoint == "admin.recruiting.block":
        request.max_content_length = request.max_form_memory_size = id_lists.MAX_BYTES


@blueprint.post("/block")
def block() -> ResponseReturnValue:
    upload = request.files.get("file")
    sources = [upload.read() if upload else b"", field("ids").encode()]
    if len(given := list(filter(None, sources))) != 1:
        raise InputError("Either paste some IDs or choose a file.")
    listed = aside(partial(id_lists.read_ids, given[0], chosen_study().recruiter))
    return back(id_lists.keep_out(current_lab(), listed, actor()))
