"""Erasing a person, and purging recruiter IDs. Neither can be undone, so each asks first."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from analysis.wording import counted
from app.admin.access.guard import actor
from app.admin.downloads import folders as downloads
from app.admin.people.person import load
from app.admin.threads import aside, read_aside
from app.lab import Lab, current_lab
from app.payments import settlement
from app.sockets.server import end_task
from app.storage import erasure, roster, studies
from teaching.errors import InputError

blueprint = Blueprint("privacy", __name__)


@blueprint.get("/participants/<pseudonym>/erase")
def confirm_erasure(pseudonym: str) -> ResponseReturnValue:
    lab, (person, _) = current_lab(), load(pseudonym)
    if person.erased_at:
        return redirect(url_for("admin.person.show", pseudonym=pseudonym))
    unsettled = read_aside(lab.database, partial(settlement.outstanding, person_id=person.id))
    return render_template("admin/erase.html", pseudonym=pseudonym, unsettled=unsettled)


@blueprint.post("/participants/<pseudonym>/erase")
def erase(pseudonym: str) -> ResponseReturnValue:
    lab, (person, _), by = current_lab(), load(pseudonym), actor()
    if request.form.get("confirm", "").strip().lower() != pseudonym:
        raise InputError(f"Nothing was erased. To confirm, type {pseudonym}.")
    regardless = "regardless" in request.form

    def work(connection: Connection) -> None:
        if not regardless and (unsettled := settlement.outstanding(connection, person.id)):
            raise InputError(f"Nothing was erased. {unsettled}")
        settlement.before_erasing(connection, person.id)
        erasure.erase(connection, by, person)

    lab.database.write(work)
    end_task(person.id)
    _remove_copies(lab)
    flash(f"{pseudonym} is erased. Delete or remake any export or backup made earlier.", "good")
    return redirect(url_for("admin.person.show", pseudonym=pseudonym), 303)


@blueprint.get("/purge")
def confirm_purge() -> str:
    lab = current_lab()
    held, obstacles = read_aside(
        lab.database, lambda connection: (erasure.ids_held(connection), _obstacles(connection, lab))
    )
    return render_template("admin/purge.html", held=held, obstacles=obstacles)


@blueprint.post("/purge")
def purge() -> ResponseReturnValue:
    lab, by = current_lab(), actor()
    if request.form.get("confirm", "").strip().lower() != "purge":
        raise InputError("Nothing was removed. To confirm, type the word purge.")

    def work(connection: Connection) -> int:
        studies.load_wave(connection, lab.study.wave, lock=True)
        if obstacles := _obstacles(connection, lab):
            raise InputError(" ".join(["Nothing was removed.", *obstacles]))
        return erasure.purge_ids(connection, by)

    removed = lab.database.write(work)
    _remove_copies(lab)
    flash(f"Removed {counted(removed, 'recruiter ID')}. Earlier backups still hold them.", "good")
    return redirect(url_for(".confirm_purge"), 303)


def _obstacles(connection: Connection, lab: Lab) -> list[str]:
    """Why the study is not settled yet."""
    found = []
    if studies.load_wave(connection, lab.study.wave).entry != "closed":
        found.append("Entry is not closed.")
    if active := roster.count_active(connection, lab.study):
        found.append(f"{counted(active, 'participant is', 'participants are')} still active.")
    # Only a study that has stopped has a final bill.
    if not found and (unsettled := settlement.outstanding(connection)):
        found.append(unsettled)
    return found


def _remove_copies(lab: Lab) -> None:
    aside(partial(downloads.discard_all, lab.config))
    aside(partial(erasure.empty_journal, lab.database))
