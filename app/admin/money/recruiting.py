"""The Recruiting page: the link, the study on Prolific, SONA credit, and who is kept out."""

from collections.abc import Callable
from functools import partial

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.money.proposals import (
    Propose,
    back,
    chosen_study,
    field,
    named,
    offer_tasks,
    show_proposal,
    wave_names,
)
from app.admin.threads import aside
from app.lab import Lab, current_lab
from app.outcomes import Result
from app.payments.prolific import draft, drafting, publishing, submissions
from app.payments.sona_credit import propose_credit, propose_marking
from app.proposal import Proposal
from app.recruiters import id_lists, keep_out, recruiter_of
from app.recruiters.id_lists import IdList
from app.recruiters.prolific.api import has_token
from app.storage import credit, identities, listings, studies
from app.study.schema import Study
from teaching.errors import InputError

blueprint = Blueprint("recruiting", __name__, url_prefix="/recruiting")


def _places(lab: Lab, study: Study) -> Proposal:
    typed = field("total")
    if typed and not (typed.isascii() and typed.isdigit() and len(typed) < 8):
        raise InputError("Give the number of places in all, or leave it empty.")
    return submissions.propose_refill(lab, study, int(typed) if typed else None)


TASKS: dict[str, Propose] = {
    "create": drafting.propose_draft,
    "attach": lambda lab, study: drafting.propose_attach(lab, study, field("study")),
    "publish": publishing.propose_publish,
    "pause": partial(publishing.propose_move, move="pause"),
    "resume": partial(publishing.propose_move, move="resume"),
    "stop": partial(publishing.propose_move, move="stop"),
    "places": _places,
    "reconcile": submissions.report,
    "approve": submissions.propose_approval,
    "credit": lambda lab, study: propose_credit(lab, study, named()),
    "credited": lambda lab, study: propose_marking(lab, study, named()),
    "unblock": lambda lab, study: keep_out.propose_clearing(lab),
}
offer_tasks(blueprint, TASKS)


@blueprint.get("")
def show(mistake: str = "", typed: str = "") -> str:
    lab, study = current_lab(), chosen_study()
    recruiter = recruiter_of(lab, study)
    with lab.database.read() as connection:
        wave = studies.load_wave(connection, study.wave)
        waiting = credit.waiting(connection)
        facts = {
            "listing": listings.find(connection, study.wave),
            "blocked": identities.count_blocked(connection),
            "credited": credit.count_granted(connection, study.wave),
            "uncredited": [each for each in waiting if each.wave == study.wave],
            "unsettled_waves": {each.wave for each in waiting},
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
        keeps_out=study.recruiter in id_lists.SHAPES,
        mistake=mistake,
        typed=typed,
        **facts,
    )


@blueprint.url_value_preprocessor
def allow_a_whole_export(endpoint: str | None, values: object) -> None:
    """This runs before the guard, which reads the form once it knows who sent it."""
    if endpoint == "admin.recruiting.block":
        request.max_content_length = request.max_form_memory_size = id_lists.MAX_BYTES


@blueprint.post("/block")
def block() -> ResponseReturnValue:
    """Show what a list holds, and once that is confirmed, keep it out."""
    lab, study = current_lab(), chosen_study()
    if field("confirmed"):
        listed = IdList(list(filter(None, field("listed").splitlines())), field("column") or None)
        return _confirm(study, lambda: keep_out.propose_adding(lab, listed))
    upload = request.files.get("file")
    sources = [upload.read() if upload else b"", field("ids").encode()]
    try:
        if len(given := list(filter(None, sources))) != 1:
            raise InputError("Either paste some IDs or choose a file.")
        listed = aside(partial(id_lists.read_ids, given[0], study.recruiter))
    except InputError as error:
        return show(mistake=str(error), typed=field("ids")), 400
    carried = {"listed": "\n".join(listed.ids), "column": listed.column or "", "confirmed": "yes"}
    return show_proposal(study, keep_out.propose_adding(lab, listed), url_for(".block"), carried)


@blueprint.post("/unblock")
def unblock() -> ResponseReturnValue:
    """One ID is as easily put back, so this does not ask first."""
    return _confirm(chosen_study(), lambda: keep_out.propose_removing(current_lab(), [field("id")]))


def _confirm(study: Study, propose: Callable[[], Proposal]) -> ResponseReturnValue:
    try:
        carry_out = propose().carry_out
        assert carry_out
        return back(study, Result("done", carry_out(actor())))
    except InputError as error:
        return back(study, Result.of_failure(error))
