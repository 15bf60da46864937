"""One guard for every address under `/admin`, so that no page can forget it."""

from flask import Flask, Request, abort, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import validate_csrf
from wtforms import ValidationError

from app.lab import Lab, current_lab
from app.participant.admission import same_secret
from app.storage import accounts

PREFIX = "/admin"
OPEN_ENDPOINTS = {"admin.access.sign_in", "admin.access.set_up", "admin.access.open_demo"}


class DashboardCookie(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        """A participant's page has no session, and is spared the work of looking for one."""
        return super().open_session(app, request) if request.path.startswith(PREFIX) else None

    def get_cookie_secure(self, app: Flask) -> bool:
        public_url = current_lab().config.public_url or ""
        return request.is_secure or public_url.startswith("https:")


def init_guard(app: Flask, lab: Lab) -> None:
    app.session_interface = DashboardCookie()
    app.config.update(
        # Cookies ignore ports, and two labs on one machine would sign each other out.
        SESSION_COOKIE_NAME=f"pawlab_dashboard_{lab.sign('cookie name')[:6]}",
        SESSION_COOKIE_PATH=lab.config.prefix + PREFIX,
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.before_request(_guard)


def actor() -> str:
    """The name of whoever is signed in, for the audit log."""
    return str(g.actor)


def socket_ticket() -> str:
    """What a page's socket shows in place of the cookie. It lasts as long as the session."""
    return f"{session['id']}.{current_lab().sign('socket', session['id'])}"


def ticket_session(lab: Lab, ticket: str) -> str | None:
    session_id, _, signature = ticket.partition(".")
    return session_id if same_secret(signature, lab.sign("socket", session_id)) else None


def _guard() -> ResponseReturnValue | None:
    if request.path != PREFIX and not request.path.startswith(f"{PREFIX}/"):
        return None
    g.is_dashboard = True
    reading = request.method in ("GET", "HEAD")
    if "id" in session:
        with current_lab().database.read() as connection:
            g.actor = accounts.signed_in(connection, session["id"])
    if not g.get("actor") and request.endpoint not in OPEN_ENDPOINTS:
        if not reading:
            abort(403, "You are signed out, so nothing was changed. Sign in and try again.")
        return redirect(url_for("admin.access.sign_in", next=request.full_path.rstrip("?")))
    if not reading:
        try:
            validate_csrf(request.form.get("csrf_token"))
        except ValidationError:
            abort(400, "This form is out of date, so nothing was changed. Reload it and try again.")
    return None
