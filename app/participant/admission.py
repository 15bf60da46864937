"""Who may come in, and who is coming back."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from sqlalchemy import Connection

from app.lab import Lab
from app.recruiters import recruiter_of
from app.storage import answers, assignment, identities, payees, people, studies
from app.storage.identities import Arrival
from app.storage.people import Participant
from app.storage.studies import Wave


class Refusal(StrEnum):
    PAUSED = "paused"
    CLOSED = "closed"
    FULL = "full"
    STARTED = "started"
    """This ID has a run, and the visitor has not shown that it is theirs."""
    OVER = "over"
    """The same, and that run has ended."""
    NO_ID = "no_id"
    """The link has no ID, and the last one in this browser had."""
    REPEATER = "repeater"
    """This ID took part in an earlier study."""
    DEVICE = "device"

    @property
    def is_about_a_run(self) -> bool:
        return self in (Refusal.STARTED, Refusal.OVER, Refusal.NO_ID)


@dataclass(frozen=True)
class Visitor:
    arrival: Arrival
    is_test: bool = False
    condition: str | None = None
    """A test may choose its condition."""
    cookie: str | None = None
    kept: Mapping[str, str] = field(default_factory=dict)
    """The link's parameters that the study keeps."""


Verdict = Participant | Refusal | None
"""The run that a visitor resumes, or why they cannot start one, or `None` if they can."""


def screen(lab: Lab, visitor: Visitor) -> Verdict:
    return None if visitor.is_test else lab.database.look_together(_screen_all, (lab, visitor))


def _screen_all(connection: Connection, crowd: Sequence[tuple[Lab, Visitor]]) -> list[Verdict]:
    lab, _ = crowd[0]
    shut = _why_shut(connection, lab, studies.load_wave(connection, lab.study.wave))
    return [recognise(connection, lab, visitor) or shut for _, visitor in crowd]


def _why_shut(connection: Connection, lab: Lab, wave: Wave) -> Refusal | None:
    if wave.entry != "open":
        return Refusal(wave.entry)
    if assignment.has_room(connection, lab.study, wave):
        return None
    return None if _replaces_a_dropout(connection, lab, wave) else Refusal.FULL


def admit(
    connection: Connection, lab: Lab, visitor: Visitor, token: str, device: str
) -> Participant | Refusal:
    """Give a consenting visitor a place and a condition. Sending the form twice admits once."""
    wave = studies.load_wave(connection, lab.study.wave, lock=True)
    if known := people.find(connection, "token", token):
        return known
    if not visitor.is_test and (
        verdict := recognise(connection, lab, visitor) or _why_shut(connection, lab, wave)
    ):
        return verdict
    if lab.study.desktop_only and device != "desktop":
        return Refusal.DEVICE
    person = assignment.enrol(
        connection,
        lab.study,
        wave,
        token=token,
        device=device,
        is_test=visitor.is_test,
        condition=visitor.condition,
    )
    answers.keep_parameters(connection, person.id, visitor.kept)
    if external_id := visitor.arrival.external_id:
        id_hash = lab.id_hash(external_id)
        identities.claim(connection, person.id, lab.study.recruiter, id_hash, visitor.arrival)
    return person


def recognise(connection: Connection, lab: Lab, visitor: Visitor) -> Verdict:
    """The run that a visitor has, or why it is not opened, or `None` for a newcomer."""
    arrival = visitor.arrival
    if arrival.external_id is None:
        last = people.find(connection, "token", visitor.cookie) if visitor.cookie else None
        # Where links carry IDs, a bare one may be the next person's, at a shared computer.
        had_id = last and identities.arrival_of(connection, last.id).external_id
        return Refusal.NO_ID if had_id else last
    id_hash = lab.id_hash(arrival.external_id)
    owner = identities.owner(connection, id_hash)
    if owner is None:
        return Refusal.REPEATER if identities.is_blocked(connection, id_hash) else None
    session = identities.arrival_of(connection, owner.id).session_id
    if same_secret(arrival.session_id, session):
        return owner
    # A new assignment must not lead back to an old run's completion code, and a second reward.
    is_over = payees.has_finished(connection, owner.id) or owner.wave != lab.study.wave
    if arrival.session_id and is_over:
        return Refusal.REPEATER
    if arrival.verified or same_secret(visitor.cookie, owner.token):
        return owner
    return Refusal.OVER if owner.is_over else Refusal.STARTED


def _replaces_a_dropout(connection: Connection, lab: Lab, wave: Wave) -> bool:
    """A service gives away a returned place at once, while we hold it until its owner is idle."""
    return (
        recruiter_of(lab).refills_places
        and bool(assignment.open_conditions(lab.study, wave))
        and payees.count_included(connection, wave.name) < (wave.target or 0)
    )


def same_secret(given: str | None, known: str | None) -> bool:
    return bool(given and known and hmac.compare_digest(given.encode(), known.encode()))
