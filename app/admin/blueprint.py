"""Put the dashboard together: its pages, its navigation and what they all share."""

from urllib.parse import urlsplit

from flask import Blueprint, Flask, current_app, flash, redirect, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf
from socketio import Server
from werkzeug.exceptions import BadRequest

from app.admin import audit, control, ethics
from app.admin.access import sign_in
from app.admin.access.guard import PREFIX, init_guard, socket_ticket
from app.admin.conditions import cell_word, order_name, round_name
from app.admin.downloads import data
from app.admin.live import DashboardSocket
from app.admin.money import payments, recruiting
from app.admin.overview import overview
from app.admin.people import person, privacy, replay, roster
from app.admin.wording import FILTERS
from app.lab import Lab
from app.study.proofs import blanks
from teaching.errors import InputError

PAGES = [
    sign_in.blueprint,
    overview.blueprint,
    roster.blueprint,
    person.blueprint,
    replay.blueprint,
    privacy.blueprint,
    control.blueprint,
    ethics.blueprint,
    recruiting.blueprint,
    payments.blueprint,
    data.blueprint,
    audit.blueprint,
]
NAVIGATION = {
    "overview": "Overview",
    "participants": "Participants",
    "control": "Control",
    "recruiting": "Recruiting",
    "payments": "Payments",
    "data": "Data",
    "audit": "Audit log",
}
"""The label for each blueprint's `show` view."""


def init_dashboard(app: Flask, lab: Lab, sockets: Server) -> None:
    init_guard(app, lab)
    dashboard = Blueprint("admin", __name__, url_prefix=PREFIX)
    dashboard.register_error_handler(InputError, _explain_mistake)
    for page in PAGES:
        dashboard.register_blueprint(page)
    app.register_blueprint(dashboard)
    DashboardSocket(app, lab, sockets)
    app.jinja_env.filters.update(FILTERS, blanks=blanks)
    app.jinja_env.globals.update(
        cell_word=cell_word,
        order_name=order_name,
        round_name=round_name,
        lab=lab,
        sections=NAVIGATION,
        csrf_token=generate_csrf,
        socket_ticket=socket_ticket,
    )


def _explain_mistake(error: InputError) -> ResponseReturnValue:
    """A form that cannot be carried out leads back to its page, which says why."""
    came_from = urlsplit(request.referrer or "")
    if request.method != "POST" or not came_from.path.startswith(request.script_root + PREFIX):
        return current_app.handle_http_exception(BadRequest(str(error)))
    flash(str(error), "bad")
    return redirect(came_from._replace(scheme="", netloc="").geturl(), 303)
