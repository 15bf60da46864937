"""What a researcher can change while a study runs. Each change goes into the audit log."""

from typing import Literal

from sqlalchemy import Connection, select

from app.storage import assignment, audit, blinding, studies
from app.storage.people import Participant
from app.storage.tables.people import participants
from app.storage.tables.study import waves
from app.study.schema import Study
from teaching.errors import InputError

Entry = Literal["open", "paused", "closed"]
Decision = Literal["include", "exclude"]


def set_entry(connection: Connection, actor: str, name: str, entry: Entry) -> None:
    wave = studies.load_wave(connection, name, lock=True)
    if wave.entry == entry:
        return
    _update_wave(connection, name, entry=entry)
    verb = {"open": "open", "paused": "pause", "closed": "close"}[entry]
    audit.record(connection, actor, "change", verb, name, f"Entry was {wave.entry}.", name)
    if entry == "closed":
        # For good, or closing and reopening would be a way to peek unseen.
        blinding.unblind(connection, actor, name, "Entry was closed.")


def set_target(connection: Connection, actor: str, name: str, target: int | None) -> None:
    wave = studies.load_wave(connection, name, lock=True)
    if wave.target != target:
        _update_wave(connection, name, target=target)
        change = f"{wave.target or 'none'} to {target or 'none'}"
        audit.record(connection, actor, "change", "target", name, change, name)


def set_retired(
    connection: Connection, actor: str, study: Study, condition: str, retired: bool
) -> None:
    wave = studies.load_wave(connection, study.wave, lock=True)
    if (condition in wave.retired) == retired:
        return
    if retired and len(assignment.open_conditions(study, wave)) == 1:
        raise InputError(f"{condition} is the last one left. Pause or close entry instead.")
    _update_wave(connection, wave.name, retired=sorted(set(wave.retired) ^ {condition}))
    verb = "retire" if retired else "restore"
    audit.record(connection, actor, "change", verb, condition, wave=wave.name)


def decide(
    connection: Connection, actor: str, person: Participant, decision: Decision | None, reason: str
) -> None:
    """With no decision, the paper's rule applies again."""
    _update_person(connection, person, decision=decision, decision_reason=decision and reason)
    verb = decision or "undo decision"
    audit.record(connection, actor, "change", verb, person.pseudonym, reason, person.wave)


def set_note(connection: Connection, actor: str, person: Participant, note: str, was: str) -> str:
    """Replace the note that `was` there. If it is another by now, both are kept. Returns it."""
    theirs = select(participants.c.note).where(participants.c.id == person.id)
    current = connection.scalar(theirs.with_for_update(key_share=True)) or ""
    if current not in (was, note):
        note = f"{current}\n\n{note.removeprefix(was).strip()}".strip()
    _update_person(connection, person, note=note or None)
    audit.record(connection, actor, "access", "note", person.pseudonym)
    return note


def _update_wave(connection: Connection, name: str, /, **values: object) -> None:
    connection.execute(waves.update().where(waves.c.name == name), values)


def _update_person(connection: Connection, person: Participant, **values: object) -> None:
    unerased = participants.update().where(
        participants.c.id == person.id, participants.c.erased_at.is_(None)
    )
    if not connection.execute(unerased, values).rowcount:
        raise InputError(f"{person.pseudonym} has been erased, and the record cannot be changed.")
