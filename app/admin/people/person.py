"""One participant's page, and the decisions that can be made there."""

from functools import partial
from typing import Any

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.conditions import cell_traits, round_name
from app.admin.threads import read_aside
from app.lab import current_lab
from app.recruiters.exits import code_given
from app.storage import audit, controls, identities, roster, steps
from app.storage.blinding import blind_waves
from app.storage.controls import Decision
from app.storage.flags import raised_flags
from app.storage.people import Participant, Stage
from app.storage.tables.responses import quiz_answers, survey_answers
from app.storage.tables.study import audit_log
from app.study.rendering import pages
from app.study.schema import Study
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
    history = select(audit_log).where(audit_log.c.subject == person.pseudonym)

    def gather(connection: Connection) -> dict[str, Any]:
        [record] = roster.records(connection, lab.study, [person.id])
        latest = history.order_by(audit_log.c.id.desc()).limit(HISTORY_SHOWN)
        return {
            "person": record,
            "flags": [(flag, flag.evidence(record)) for flag in raised_flags(record)],
            "external_id": identities.arrival_of(connection, person.id).external_id,
            "history": connection.execute(latest).all(),
            **({} if blind else _responses(connection, study, person)),
        }

    found = read_aside(lab.database, gather) | {"code": code_given(lab, study, person)}
    return render_template("admin/person.html", blind=blind, link=link, study=study, **found)


def _responses(connection: Connection, study: Study, person: Participant) -> dict[str, Any]:
    """Even which questions someone was asked can give their condition away."""
    schedule = study.schedule(person.condition, person.block_order)
    asked = pages(study, schedule[0].condition)
    outcomes = [
        *steps.finished_rounds(connection, person.id),
        *[None] * (person.stage == Stage.TASK),
    ]
    said = select(survey_answers.c.question, survey_answers.c.answer)
    answers = dict(
        connection.execute(said.where(survey_answers.c.participant_id == person.id)).all()
    )
    mistakes = select(quiz_answers).where(
        quiz_answers.c.participant_id == person.id, ~quiz_answers.c.correct
    )
    return {
        "traits": cell_traits(study, person.condition),
        "rounds": [
            (round_name(study, round), round, outcome)
            for round, outcome in zip(schedule, outcomes, strict=False)
        ],
        "survey": [(each.prompt, answers[each.id]) for each in asked.survey if each.id in answers],
        "mistakes": connection.execute(mistakes.order_by(quiz_answers.c.attempt)).all(),
        "prompts": {each.id: each.prompt for each in asked.quiz},
    }
