"""`/p/<token>`: always the page that a participant is on, and the form that leaves it."""

from dataclasses import replace
from functools import partial

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.lab import current_lab
from app.language import spoken, t
from app.participant.forms import current_page, current_round, submit_form
from app.participant.layout import render_page
from app.recruiters import exits
from app.recruiters.base import Ending
from app.recruiters.parameters import PUNCTUATION
from app.sockets.server import end_task
from app.storage import earnings, people, steps
from app.storage.people import BEFORE_THE_TASK, Participant, Stage
from app.study.rendering import pages
from app.study.schema import Study

SIGNAL_LIMITS = {
    "absences": 1000,
    "absent_ms": 24 * 3600 * 1000,
    "pastes": 1000,
    "reconnects": 1000,
    "scripted_events": 1000,
}
"""The most that one report may add to each count."""

blueprint = Blueprint("pages", __name__, url_prefix="/p/<token>")


@blueprint.get("")
def show(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    if "result" in request.args and person.stage not in BEFORE_THE_TASK:
        # The task page was reloaded while it showed a result, and leads on by itself.
        person = replace(person, stage=Stage.TASK, pauses=None)
    if person.is_over:
        return _last_page(person, study, _ending(person))
    return current_page(person, study)


@blueprint.post("")
def submit(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    form = request.form.to_dict(flat=False)
    if not person.is_over and (errors := submit_form(person, study, form)):
        return current_page(person, study, form, errors), 400
    return _to_current_page(person)


@blueprint.get("/withdraw")
def confirm_withdrawal(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    if person.has_left:
        return _to_current_page(person)
    return render_page("withdraw", study, person, agreed="agreed" in request.args)


@blueprint.post("/withdraw")
def withdraw(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    current_lab().database.write(
        lambda connection: people.depart(connection, person.id, "withdrew")
    )
    end_task(person.id)
    return _to_current_page(person)


@blueprint.post("/signals")
def signals(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    counts = {
        name: max(0, min(request.form.get(name, 0, type=int), most))
        for name, most in SIGNAL_LIMITS.items()
    }
    webdriver = request.form.get("webdriver") == "1"
    add = partial(people.add_signals, person_id=person.id, counts=counts, webdriver=webdriver)
    # Alone: a shared transaction could lock two people's rows in another order than their steps do.
    current_lab().database.write(add)
    return "", 204


@blueprint.post("/reading")
def reading(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    mark = partial(people.mark_reading, person_id=person.id)
    current_lab().database.write_together(mark)
    return "", 204


def _load(token: str) -> tuple[Participant, Study]:
    lab = current_lab()
    person = lab.database.look_together(people.by_tokens, token.rstrip(PUNCTUATION))
    if person is None:
        # A restore may have lost their run, and starting again could have them paid twice.
        abort(
            404,
            t(
                "This link belongs to no participant. Check that all of it was copied. If it was, "
                "write to the contact below before you start again."
            ),
        )
    study = lab.study_version(person.study_version)
    spoken.set(study.words)
    return person, study


def _to_current_page(person: Participant) -> ResponseReturnValue:
    return redirect(url_for(".show", token=person.token), 303)


def _ending(person: Participant) -> Ending:
    if person.departure == "quiz":
        return Ending.QUIZ_GIVEN_UP
    # An experiment error is no fault of theirs, so they leave as a finisher does.
    is_owed = person.departure == "error" or not person.has_left
    return Ending.COMPLETE if is_owed else Ending.WITHDRAWN


def _last_page(person: Participant, study: Study, ending: Ending) -> str:
    lab = current_lab()
    with lab.database.read() as connection:
        rounds = steps.finished_rounds(connection, person.id)
        bonus = earnings.bonus_of(connection, study, person.id)
    way_out = exits.way_out(lab, study, person, ending)
    if ending is Ending.COMPLETE:
        debrief = pages(study, current_round(person, study).condition).debrief
        if person.departure == "error":
            return render_page("stopped", study, person, debrief=debrief, bonus=bonus, exit=way_out)
        return render_page(
            "complete", study, person, debrief=debrief, rounds=rounds, bonus=bonus, exit=way_out
        )
    return render_page("left", study, person, ending=ending, erased=person.erased_at, exit=way_out)
