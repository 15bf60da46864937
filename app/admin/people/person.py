"""One participant's page, and the decisions that can be made there."""

from functools import partial
from typing import Any

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.conditions import cell_traits
from app.admin.people.responses import responses
from app.admin.threads import read_aside
from app.lab import current_lab
from app.money import total
from app.payments import accrual
from app.recruiters.exits import code_given, is_paid_in_parts
from app.storage import audit, controls, identities, ledger, roster
from app.storage.blinding import blind_waves
from app.storage.controls import Decision
from app.storage.flags import raised_flags
from app.storage.people import Participant
from app.storage.tables.study import audit_log
from app.study.rendering import pages
from teaching.errors import InputError

HISTORY_SHOWN = 20
DECISIONS: dict[str, Decision | None] = {"include": "include", "exclude": "exclude", "undo": None}

blueprint = Blueprint("person", __name__, url_prefix="/participants/<pseudonym>")


def load(pseudonym: str) -> tuple[Participant, bool]:
    """The participant, and whether their condition must stay hidden."""
    database = current_lab().database
    with database.read() as connection:
        person = forms.person_named(connection, pseudonym)
    return person, not person.is_test and person.wave in read_aside(database, blind_waves)


@blueprint.get("")
def show(pseudonym: str) -> str:
    return _page(*load(pseudonym))


@blueprint.post("/decision")
def decide(pseudonym: str) -> ResponseReturnValue:
    person, _ = load(pseudonym)
    _save_note(person)
    decision = DECISIONS[forms.choice("decision", DECISIONS)]
    work = partial(
        controls.decide, actor=actor(), person=person, decision=decision, reason=forms.reason()
    )
    current_lab().database.write(work)
    flash("The decision is saved.", "good")
    return redirect(url_for(".show", pseudonym=pseudonym), 303)


@blueprint.post("/note")
def note(pseudonym: str) -> ResponseReturnValue:
    if not _save_note(load(pseudonym)[0]):
        flash("The note has not changed.", "good")
    return redirect(url_for(".show", pseudonym=pseudonym), 303)


@blueprint.post("")
def resume_link(pseudonym: str) -> str:
    """The page again, at its own address, with the link on it."""
    person, blind = load(pseudonym)
    _save_note(person)
    if person.has_left:
        raise InputError(f"{pseudonym} has left the study, so there is nothing to resume.")
    # Following the link would show the condition, so in a blind wave the report lists this.
    kind: audit.Kind = "change" if blind else "access"
    record = partial(audit.record, actor=actor(), kind=kind, action="resume link")
    current_lab().database.write(partial(record, subject=pseudonym, wave=person.wave))
    return _page(person, blind, f"{forms.base_url()}/p/{person.token}")


def _save_note(person: Participant) -> bool:
    """Every button on the page sends the note, so that none drops what was typed."""
    was = forms.text("was")
    typed = forms.text("note", max(forms.MAX_NOTE_LENGTH, len(was)))
    if typed == was:
        return False
    work = partial(controls.set_note, actor=actor(), person=person, note=typed, was=was)
    if current_lab().database.write(work) == typed:
        flash("The note is saved.", "good")
    else:
        flash("The note had changed since you opened this page, so it now holds both.", "warn")
    return True


def _page(person: Participant, blind: bool, link: str | None = None) -> str:
    lab = current_lab()
    study = lab.study_version(person.study_version)
    asked = pages(study, study.schedule(person.condition, person.block_order)[0].condition)
    history = select(audit_log).where(audit_log.c.subject == person.pseudonym)

    def gather(connection: Connection) -> dict[str, Any]:
        [record] = roster.records(connection, lab.study, [person.id])
        latest = history.order_by(audit_log.c.id.desc()).limit(HISTORY_SHOWN)
        return {
            "person": record,
            "flags": [(flag, flag.evidence(record)) for flag in raised_flags(record)],
            "external_id": identities.arrival_of(connection, person.id).external_id,
            "payments": [(each, total([each])) for each in ledger.of_person(connection, person.id)],
            "in_parts": is_paid_in_parts(connection, study, person.id),
            "history": connection.execute(latest).all(),
            **({} if blind else responses(connection, study, asked, person)),
        }

    accrual.bring_up_to_date(lab)
    found = read_aside(lab.database, gather) | {"code": code_given(lab, study, person)}
    found["traits"] = [] if blind else cell_traits(study, person.condition)
    return render_template("admin/person.html", blind=blind, link=link, study=study, **found)
