"""`/join`: the one way in for every recruiter, and the consent form."""

import re
import secrets
from dataclasses import replace
from datetime import timedelta
from functools import partial
from urllib.parse import urlencode

from flask import Blueprint, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from app.lab import Lab, current_lab
from app.language import t
from app.participant.admission import Refusal, Visitor, admit, recognise, same_secret, screen
from app.participant.cookie import Cookie, delete_cookie, read_cookie, set_cookie
from app.participant.layout import render_once, render_page
from app.participant.visits import count_once
from app.recruiters import recruiter_of
from app.recruiters.base import BadLinkError, Ending
from app.recruiters.parameters import MAX_LENGTH, PUNCTUATION, Parameters, read_query
from app.storage import identities, people
from app.storage.identities import Arrival
from app.storage.people import Participant
from app.storage.tables.base import now
from app.study.rendering import consent_form
from app.web.limits import limit_joins

DEVICES = ("desktop", "tablet", "phone")

blueprint = Blueprint("entry", __name__)


@blueprint.get("/")
def home() -> ResponseReturnValue:
    return redirect(f"{url_for('.join')}?{_query()}".removesuffix("?"))


@blueprint.get("/join<rest>")
def mend(rest: str) -> ResponseReturnValue:
    """A link whose parameters follow an & or an escaped ?, or that took in a full stop."""
    if rest[0] not in f"&{PUNCTUATION}":
        abort(404)
    query = _query(rest.lstrip(PUNCTUATION))
    return redirect(f"{url_for('.join')}?{query}".removesuffix("?"))


@blueprint.get("/join", strict_slashes=False)
def join() -> ResponseReturnValue:
    limit_joins()
    lab = current_lab()
    visitor = _read_link(lab)
    if visitor.arrival.preview:
        return _consent_page(lab, visitor)
    verdict = screen(lab, visitor)
    if verdict in (Refusal.STARTED, Refusal.OVER):
        # The service may vouch that the run is theirs.
        visitor = replace(visitor, arrival=recruiter_of(lab).verify(visitor.arrival))
        verdict = screen(lab, visitor) if visitor.arrival.verified else verdict
    if isinstance(verdict, Participant):
        return _resume(lab, visitor, verdict)
    if verdict:
        return _turn_away(lab, visitor, verdict)
    count_once(lab, visitor, "arrivals")
    return _consent_page(lab, visitor)


@blueprint.post("/join", strict_slashes=False)
def consent() -> ResponseReturnValue:
    limit_joins()
    lab = current_lab()
    visitor = _read_link(lab)
    if visitor.arrival.preview:
        raise BadLinkError(t("This is a preview. Accept the task to take part."))
    if "whose" in request.form:
        return _settle_whose(lab, visitor)
    nonce = request.form.get("nonce", "")
    # The same form always yields the same token, so a double click finds the first click's run.
    token = lab.sign("token", f"{visitor.is_test}/{visitor.arrival.external_id}/{nonce}")
    if request.form.get("decision") == "decline":
        return _decline(lab, visitor, token)
    if request.form.get("consent_version") != lab.study.consent_version or len(nonce) < 16:
        return _consent_page(lab, visitor, changed=True)
    arrival = recruiter_of(lab, is_test=visitor.is_test).verify(visitor.arrival)
    visitor = replace(visitor, arrival=arrival)
    admission = partial(admit, lab=lab, visitor=visitor, token=token, device=_device())
    verdict = lab.database.write_together(admission)
    if isinstance(verdict, Refusal):
        return _turn_away(lab, visitor, verdict)
    # Back can bring the next person to the form that began a run which is now over.
    is_theirs = verdict.token == token and not (verdict.is_over and visitor.cookie == token)
    return _go_to_run(verdict) if is_theirs else _resume(lab, visitor, verdict)


@blueprint.errorhandler(BadLinkError)
def bad_link(error: BadLinkError) -> ResponseReturnValue:
    return render_page("bad_link", current_lab().study, message=str(error)), 400


def _read_link(lab: Lab) -> Visitor:
    given = _parameters()
    link = Parameters(given, lab.study.name)
    kept = {name: link.kept(name) for name in lab.study.keep_parameters}
    if "test" in given:
        condition, cells = link.text("condition"), [cell.name for cell in lab.study.cells]
        if not same_secret(link.code("test"), lab.sign("test link")):
            raise BadLinkError("This test link is not this server's. Copy the one that it printed.")
        if condition is not None and condition not in cells:
            raise BadLinkError(f"The conditions are: {', '.join(cells)}.")
        return Visitor(Arrival(), is_test=True, condition=condition, kept=kept)
    arrival = recruiter_of(lab).arrive(given)
    for part in filter(None, (arrival.external_id, arrival.session_id)):
        if len(part) > MAX_LENGTH or not part.isprintable():
            raise BadLinkError(
                t(
                    "An ID in this link is damaged: it must be plain text of at most {most} "
                    "characters. Open the link that you were given again.",
                    most=MAX_LENGTH,
                )
            )
    return Visitor(arrival, cookie=read_cookie().token or None, kept=kept)


def _parameters(before: str = "") -> MultiDict[str, str]:
    query = request.query_string.decode(errors="replace")
    return read_query(f"{before}&{query}", current_lab().study.keep_parameters)


def _consent_page(lab: Lab, visitor: Visitor, *, changed: bool = False) -> ResponseReturnValue:
    cases = {"preview": visitor.arrival.preview, "changed": changed, "is_test": visitor.is_test}

    def render(nonce: str) -> str:
        consent = consent_form(lab.study)
        return render_page("consent", lab.study, None, consent=consent, nonce=nonce, **cases)

    page = render_once(lab.study, ("consent", *cases.values()), secrets.token_urlsafe(24), render)
    # Back then shows this very form, whose nonce leads to the run that it began.
    return page, 409 if changed else 200, {"Cache-Control": "private, no-cache"}


def _decline(lab: Lab, visitor: Visitor, token: str) -> ResponseReturnValue:
    with lab.database.read() as connection:
        known = people.find(connection, "token", token) or recognise(connection, lab, visitor)
    if isinstance(known, Participant):
        if known.is_over:
            return _resume(lab, visitor, known)
        return redirect(url_for("pages.confirm_withdrawal", token=known.token, agreed=1), 303)
    if known and known.is_about_a_run:
        return _turn_away(lab, visitor, known)
    count_once(lab, visitor, "declined")
    recruiter = recruiter_of(lab, is_test=visitor.is_test)
    way_out = recruiter.leave(Ending.NO_CONSENT, visitor.arrival, None)
    return render_page("declined", lab.study, exit=way_out)


def _resume(lab: Lab, visitor: Visitor, person: Participant) -> ResponseReturnValue:
    if visitor.arrival.external_id is None:
        return _resume_by_cookie(lab, person)
    with lab.database.read() as connection:
        known = identities.arrival_of(connection, person.id)
    if visitor.arrival.session_id not in (None, known.session_id):
        arrival = recruiter_of(lab).verify(visitor.arrival)
        lab.database.write(lambda connection: identities.renew(connection, person.id, arrival))
    return _go_to_run(person)


def _resume_by_cookie(lab: Lab, person: Participant) -> ResponseReturnValue:
    """A cookie names a browser, and the next person may have sat down at it."""
    with lab.database.read() as connection:
        silence = now() - people.last_seen(connection, person.id)
    is_fresh = silence < timedelta(minutes=lab.study.assignment.idle_minutes)
    if is_fresh and not person.is_over and "ask" not in request.args:
        return redirect(url_for("pages.show", token=person.token, earlier=_query()), 303)
    return render_page("earlier_run", lab.study, is_over=person.is_over)


def _settle_whose(lab: Lab, visitor: Visitor) -> ResponseReturnValue:
    last = screen(lab, visitor)
    if isinstance(last, Participant) and request.form["whose"] == "mine":
        return _go_to_run(last)
    response = make_response(redirect(f"{url_for('.join')}?{_query()}".removesuffix("?"), 303))
    if request.form["whose"] == "another":
        delete_cookie(response)
    return response


def _query(before: str = "") -> str:
    """The link's parameters, to pass on."""
    return urlencode([pair for pair in _parameters(before).items(multi=True) if pair[0] != "ask"])


def _go_to_run(person: Participant) -> ResponseReturnValue:
    response = make_response(redirect(url_for("pages.show", token=person.token), 303))
    if not person.is_test:
        set_cookie(response, Cookie(person.token))
    return response


def _turn_away(lab: Lab, visitor: Visitor, refusal: Refusal) -> ResponseReturnValue:
    if refusal is Refusal.STARTED and visitor.arrival.external_id and visitor.arrival.session_id:
        id_hash, retaken = lab.id_hash(visitor.arrival.external_id), visitor.arrival.session_id
        lab.database.write(lambda connection: identities.note_retake(connection, id_hash, retaken))
    if refusal.is_about_a_run:
        return render_page("turned_away", lab.study, reason=refusal, exit=None), 409
    count_once(lab, visitor, "turned_away")
    ending = Ending.WRONG_DEVICE if refusal is Refusal.DEVICE else Ending.STUDY_FULL
    way_out = recruiter_of(lab, is_test=visitor.is_test).leave(ending, visitor.arrival, None)
    return render_page("turned_away", lab.study, reason=refusal, exit=way_out), 403


def _device() -> str:
    """The class that the page's script reported; without one, what the browser calls itself."""
    if (reported := request.form.get("device")) in DEVICES:
        return str(reported)
    browser = request.user_agent.string
    if re.search("iPad|Tablet|Android(?!.*Mobi)", browser):
        return "tablet"
    return "phone" if "Mobi" in browser else "desktop"
