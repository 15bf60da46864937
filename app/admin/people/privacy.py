"""Erasing a person, and purging recruiter IDs. Neither can be undone, so each asks first."""

from functools import partial
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from analysis.wording import counted
from app.admin.access.guard import actor
from app.admin.downloads import jobs
from app.admin.people.person import load
from app.admin.threads import aside, read_aside
from app.lab import Lab, current_lab
from app.money import cents
from app.payments import settlement
from app.recruiters.exits import is_paid_in_parts
from app.sockets.server import end_task
from app.storage import erasure, payees, roster, studies
from app.storage.people import Participant
from app.storage.redaction import Mention
from teaching.errors import InputError

blueprint = Blueprint("privacy", __name__)


@blueprint.get("/participants/<pseudonym>/erase")
def confirm_erasure(pseudonym: str) -> ResponseReturnValue:
    lab, (person, _) = current_lab(), load(pseudonym)
    if person.erased_at:
        return redirect(url_for("admin.person.show", pseudonym=pseudonym))
    unsettled = read_aside(lab.database, partial(settlement.outstanding, person_id=person.id))
    mentions = read_aside(lab.database, partial(erasure.mentions_of, person=person))
    return render_template(
        "admin/erase.html",
        pseudonym=pseudonym,
        unsettled=unsettled,
        reward=read_aside(lab.database, partial(_reward_outside_the_ledger, lab, person)),
        **_places(mentions),
    )


@blueprint.post("/participants/<pseudonym>/erase")
def erase(pseudonym: str) -> ResponseReturnValue:
    lab, (person, _), by = current_lab(), load(pseudonym), actor()
    if request.form.get("confirm", "").strip().lower() != pseudonym:
        raise InputError(f"Nothing was erased. To confirm, type {pseudonym}.")
    regardless = "regardless" in request.form
    mentions = _chosen(read_aside(lab.database, partial(erasure.mentions_of, person=person)))

    def work(connection: Connection) -> None:
        if not regardless and (unsettled := settlement.outstanding(connection, person.id)):
            raise InputError(f"Nothing was erased. {unsettled}")
        settlement.before_erasing(connection, person.id)
        erasure.erase(connection, by, person, mentions)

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
    mentions = [] if obstacles else read_aside(lab.database, erasure.mentions_of_anyone)
    return render_template("admin/purge.html", held=held, obstacles=obstacles, **_places(mentions))


@blueprint.post("/purge")
def purge() -> ResponseReturnValue:
    lab, by = current_lab(), actor()
    if request.form.get("confirm", "").strip().lower() != "purge":
        raise InputError("Nothing was removed. To confirm, type the word purge.")
    mentions = _chosen(read_aside(lab.database, erasure.mentions_of_anyone))

    def work(connection: Connection) -> int:
        studies.load_wave(connection, lab.study.wave, lock=True)
        if obstacles := _obstacles(connection, lab):
            raise InputError(" ".join(["Nothing was removed.", *obstacles]))
        return erasure.purge_ids(connection, by, mentions)

    removed = lab.database.write(work)
    _remove_copies(lab)
    flash(f"Removed {counted(removed, 'recruiter ID')}. Earlier backups still hold them.", "good")
    return redirect(url_for(".confirm_purge"), 303)


def _reward_outside_the_ledger(lab: Lab, person: Participant, connection: Connection) -> str | None:
    study = lab.study_version(person.study_version, connection)
    earned = not person.is_test and payees.has_finished(connection, person.id)
    if not (earned and study.pay.reward) or is_paid_in_parts(connection, study, person.id):
        return None
    return study.money(cents(study.pay.reward))


def _places(mentions: list[Mention]) -> dict[str, Any]:
    """What the page asks about, and a digest by which its form says what was shown."""
    doubtful = [each for each in mentions if not each.is_sure]
    shown = current_lab().sign("places", repr(doubtful))
    return {"sure": len(mentions) - len(doubtful), "doubtful": doubtful, "shown": shown}


def _chosen(mentions: list[Mention]) -> list[Mention]:
    places = _places(mentions)
    if places["doubtful"] and request.form.get("shown") != places["shown"]:
        raise InputError(
            "Nothing was removed. An ID that could be an ordinary word was typed in places that "
            "you have not seen. Open the page again to choose."
        )
    ticked = set(request.form.getlist("remove"))
    chosen = {each for number, each in enumerate(places["doubtful"], 1) if str(number) in ticked}
    return [each for each in mentions if each.is_sure or each in chosen]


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
    session.pop("searches", None)
    aside(partial(jobs.discard_all, lab.config))
    aside(partial(erasure.empty_journal, lab.database))
