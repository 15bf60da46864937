"""The control page: entry, the target, conditions, blinding, links and versions."""

import re
from functools import partial
from typing import get_args

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.conditions import cell_traits
from app.admin.threads import read_aside
from app.lab import current_lab
from app.recruiters import recruiter_of
from app.storage import accounts, assignment, blinding, controls, studies
from app.storage.overview import versions_in_use
from teaching.errors import InputError

MAX_TARGET = 1_000_000

blueprint = Blueprint("control", __name__, url_prefix="/control")


@blueprint.get("")
def show() -> str:
    lab = current_lab()
    study, url = lab.study, forms.base_url()

    def gather(connection: Connection) -> dict[str, object]:
        wave = studies.load_wave(connection, study.wave)
        return {
            "wave": wave,
            "all_retired": not assignment.open_conditions(study, wave),
            "full": not assignment.has_room(connection, study, wave),
            "taken": sum(assignment.places_taken(connection, study).values()),
            "blind_waves": sorted(blinding.blind_waves(connection)),
            "versions": versions_in_use(connection, study),
            "accounts": list(accounts.password_hashes(connection)),
        }

    return render_template(
        "admin/control.html",
        study=study,
        url=url,
        traits=partial(cell_traits, study),
        recruiter=recruiter_of(lab),
        **read_aside(lab.database, gather),
    )


@blueprint.post("/entry")
def entry() -> ResponseReturnValue:
    lab, wanted = current_lab(), forms.choice("entry", get_args(controls.Entry))
    lab.database.write(
        partial(controls.set_entry, actor=actor(), name=forms.served_wave(), entry=wanted)
    )
    others = " People already in can finish." * (wanted != "open")
    return _done(f"Entry to wave {lab.study.wave} is {wanted}.{others}")


@blueprint.post("/target")
def target() -> ResponseReturnValue:
    lab, wanted = current_lab(), _read_target(request.form.get("target", "").strip())
    lab.database.write(
        partial(controls.set_target, actor=actor(), name=forms.served_wave(), target=wanted)
    )
    return _done(f"The target is {wanted:,}." if wanted else "There is no target.")


@blueprint.post("/condition")
def condition() -> ResponseReturnValue:
    lab = current_lab()
    forms.served_wave()
    name = forms.choice("condition", [cell.name for cell in lab.study.cells])
    retired = forms.choice("change", ("retire", "restore")) == "retire"
    lab.database.write(
        partial(
            controls.set_retired, actor=actor(), study=lab.study, condition=name, retired=retired
        )
    )
    return _done(f"Newcomers {'no longer get' if retired else 'can again get'} {name}.")


@blueprint.post("/unblind")
def unblind() -> ResponseReturnValue:
    database, wave = current_lab().database, request.form.get("wave", "")
    if wave not in read_aside(database, blinding.blind_waves):
        raise InputError("That wave is not blind.")
    database.write(partial(blinding.unblind, actor=actor(), wave=wave, reason=forms.reason()))
    return _done(f"Wave {wave} is unblinded, and the report will say so.")


def _read_target(typed: str) -> int | None:
    if not typed:
        return None
    if re.fullmatch(r"[0-9]{1,7}|[0-9]{1,3}([, ][0-9]{3}){1,2}", typed):
        number = int(re.sub("[, ]", "", typed))
        if 1 <= number <= MAX_TARGET:
            return number
    raise InputError(f"The target is a whole number from 1 to {MAX_TARGET:,}, or empty for none.")


def _done(message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for(".show"), 303)
