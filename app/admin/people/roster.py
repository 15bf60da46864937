"""The list of participants: search, filter, sort and page."""

import json
import secrets
from dataclasses import asdict
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, Row, and_, select

from app.admin import forms
from app.admin.money.proposals import wave_names
from app.admin.paging import Paging, wanted_page
from app.admin.threads import read_aside
from app.lab import current_lab
from app.payments.budget import wave_study
from app.recruiters import recruiter_of
from app.storage import roster
from app.storage.blinding import blind_waves
from app.storage.flags import FLAGS, raised_flags
from app.storage.payees import FINISHED
from app.storage.roster import INCLUSION, PROGRESS, SORTS, Filters
from app.storage.studies import load_wave
from app.storage.tables.people import participants

MAX_SEARCH_LENGTH = 200
SEARCH_BYTES_KEPT = 2000
"""In the cookie, which a browser drops whole at 4,096."""
BLIND = "This wave is blind, so its participants cannot be sorted or filtered by that."
TELLING = {"condition", "successes"}
"""The columns that a blind list leaves out."""

blueprint = Blueprint("participants", __name__)


@blueprint.post("/participants")
def search() -> ResponseReturnValue:
    """A search stays out of the address, where logs and history would keep a recruiter ID."""
    typed = forms.text("search", MAX_SEARCH_LENGTH)
    kept = ("wave", "tests", "sort", *Filters.__dataclass_fields__)
    query: dict[str, Any] = {key: request.form.get(key) or None for key in kept}
    return redirect(url_for(".show", searching=_remember(typed) if typed else None, **query), 303)


@blueprint.get("/participants")
def show() -> str:
    lab = current_lab()
    pool, pools = forms.choose_pool(lab, request.args)
    used = select(participants.c.condition).where(pool.members).distinct()
    blind, conditions, version = read_aside(
        lab.database,
        lambda connection: (
            blind_waves(connection),
            sorted(connection.scalars(used)),
            load_wave(connection, pool.wave).study_version,
        ),
    )
    key = request.args.get("searching")
    searched = dict(session.get("searches", ())).get(key, "")
    if key and not searched:
        flash("That search is no longer kept. Type it again.", "warn")
    # A search looks in every wave, since whoever writes in does not know theirs.
    is_blind = bool(blind) if searched else pool.wave in blind and not pool.is_test
    sort = request.args.get("sort", "")
    sort = sort if sort.removeprefix("-") in SORTS else "-started"
    if is_blind and (sort.removeprefix("-") in TELLING or request.args.get("condition")):
        abort(403, BLIND)
    choices = {
        "progress": PROGRESS,
        "inclusion": INCLUSION,
        "flag": {"any": "Any flag"} | {name: flag.label for name, flag in FLAGS.items()},
        "condition": {} if is_blind else {name: name for name in conditions},
    }
    filters = Filters(
        **{key: value for key, value in request.args.items() if value in choices.get(key, ())}
    )
    among = roster.known_as(searched, lab.id_hash(searched)) if searched else pool.members
    if searched and (wave := _wave_with_code(searched)):
        among = and_(roster.Pool(wave).members, FINISHED, participants.c.erased_at.is_(None))
        flash(f"Everyone who finishes wave {wave} gets this code. Ask for their ID too.", "info")
    tests, page = [among, *roster.matching(lab.study, filters)], wanted_page()

    def load(connection: Connection) -> tuple[Paging, list[Row[Any]]]:
        ids = roster.ids_in_order(connection, tests, sort.removeprefix("-"), sort[0] == "-")
        paging = Paging(len(ids), page)
        return paging, roster.records(connection, lab.study, ids[paging.offset : paging.end])

    paging, rows = read_aside(lab.database, load)
    query = forms.pool_query(pool) | asdict(filters) | {"searching": key if searched else None}
    return render_template(
        "admin/participants.html",
        rows=[(row, raised_flags(row)) for row in rows],
        paging=paging,
        pool=pool,
        pools=pools,
        choices=choices,
        query=query,
        sort=sort,
        searched=searched,
        is_narrowed=bool(searched) or filters != Filters(),
        blind=is_blind,
        flags=FLAGS,
        study=lab.study_version(version),
    )


def _wave_with_code(typed: str) -> str | None:
    lab = current_lab()
    studies = (wave_study(lab, wave) for wave in wave_names())
    shared = {recruiter_of(lab, study).code_for(""): study.wave for study in studies}
    return shared.get(typed.upper())


def _remember(typed: str) -> str:
    """Keep a search under a key of its own, so that each tab has its own. The oldest give way."""
    key = secrets.token_hex(4)
    searches = [*session.get("searches", ()), [key, typed]]
    while len(searches) > 1 and len(json.dumps(searches)) > SEARCH_BYTES_KEPT:
        del searches[0]
    session["searches"] = searches
    return key
