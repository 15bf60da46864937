"""Signing in and out, and choosing a password."""

import re
from contextlib import suppress

from flask import Blueprint, abort, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from app.admin.access import credentials
from app.admin.access.guard import PREFIX, actor
from app.lab import current_lab
from app.participant.admission import same_secret
from app.storage import accounts, audit
from app.web.limits import is_within
from teaching.errors import InputError

DEMO_ACCOUNT = "demo visitor"
"""Only `pawlab demo` can make it, since a chosen name has no spaces."""

ATTEMPTS_A_MINUTE = 30
"""Each account has a limit of its own. This one is for trying many names."""

blueprint = Blueprint("access", __name__)


def _limit_attempts() -> None:
    if request.method == "POST" and not is_within(ATTEMPTS_A_MINUTE):
        abort(429, "Too many attempts from your network. Try again in a minute.")


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    _limit_attempts()
    lab = current_lab()
    mistake, status = None, 200
    if request.method == "POST":
        try:
            return _enter(credentials.sign_in(lab, request.form["name"], request.form["password"]))
        except InputError as error:
            limited = isinstance(error, credentials.TooManyAttemptsError)
            mistake, status = str(error), 429 if limited else 403
    elif g.get("actor"):
        return redirect(_destination())
    with lab.database.read() as connection:
        known = accounts.password_hashes(connection)
    page = render_template(
        "admin/sign_in.html", mistake=mistake, is_new=not known, is_demo=DEMO_ACCOUNT in known
    )
    return page, status


@blueprint.route("/set-up/<key>", methods=["GET", "POST"])
def set_up(key: str) -> ResponseReturnValue:
    _limit_attempts()
    lab = current_lab()
    if not (invitation := credentials.find_invitation(lab, key)):
        return _after_use()
    (nonce, invited), mistake = invitation, None
    if request.method == "POST":
        try:
            name = invited or credentials.read_name(request.form["name"])
            if request.form["password"] != request.form["again"]:
                raise InputError("The two passwords differ.")
            return _enter(credentials.accept_invitation(lab, nonce, name, request.form["password"]))
        except credentials.UsedLinkError:
            return _after_use()
        except InputError as error:
            mistake = str(error)
    page = render_template(
        "admin/set_up.html",
        mistake=mistake,
        invited=invited,
        shortest=credentials.MIN_PASSWORD_LENGTH,
    )
    return page, 400 if mistake else 200


@blueprint.get("/demo/<key>")
def open_demo(key: str) -> ResponseReturnValue:
    lab = current_lab()
    with lab.database.read() as connection:
        is_demo = DEMO_ACCOUNT in accounts.password_hashes(connection)
    if not (is_demo and same_secret(key, lab.sign("demo"))):
        abort(404, "This is not the link that `pawlab demo` printed. Each run has its own.")
    return _enter(
        lab.database.write(lambda connection: accounts.start_session(connection, DEMO_ACCOUNT))
    )


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    name, session_id = actor(), session["id"]

    def leave(connection: Connection) -> None:
        accounts.end_session(connection, session_id)
        audit.record(connection, name, "access", "sign out")

    current_lab().database.write(leave)
    session.clear()
    return redirect(url_for(".sign_in"), 303)


def _after_use() -> ResponseReturnValue:
    """A form that is sent twice finds its link used, and its password already good."""
    if "password" in request.form:
        with suppress(InputError):
            name, password = request.form.get("name", ""), request.form["password"]
            return _enter(credentials.sign_in(current_lab(), name, password))
    return abort(404, credentials.USED_LINK)


def _enter(session_id: str) -> ResponseReturnValue:
    session.clear()
    session["id"] = session_id
    return redirect(_destination(), 303)


def _destination() -> str:
    """The page that was asked for, if it is one of the dashboard's."""
    wanted = request.args.get("next", "")
    is_ours = re.fullmatch(rf"{PREFIX}/[\w/?&=%+.-]*", wanted)
    return request.script_root + (wanted if is_ours else PREFIX)
