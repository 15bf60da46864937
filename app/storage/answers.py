"""What people tell the study outside the task: by its pages of questions, and by their link."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from app.storage import people
from app.storage.people import UPDATE_AT_STAGE, Participant, Stage
from app.storage.statements import insert_batch
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import kept_parameters, quiz_answers, ratings, survey_answers
from app.study import pauses
from app.study.asking import Reply
from app.study.rendering import pages
from app.study.schema import Study


class Marked(NamedTuple):
    answer: str
    correct: bool
    shown: str | None = None


_ATTEMPT = select(*quiz_answers.c["question", *Marked._fields]).where(
    quiz_answers.c.participant_id == bindparam("person"),
    quiz_answers.c.attempt == bindparam("attempt"),
)
_COUNT_ATTEMPT = UPDATE_AT_STAGE.where(participants.c.quiz_attempts == bindparam("before"))
_PASS_PAUSE = UPDATE_AT_STAGE.where(participants.c.pauses == bindparam("before"))


def keep_parameters(connection: Connection, person_id: int, given: Mapping[str, str]) -> None:
    rows = [{"name": name, "detail": text} for name, text in given.items() if text]
    if rows:
        connection.execute(kept_parameters.insert().values(participant_id=person_id), rows)


def last_attempt(connection: Connection, person: Participant) -> dict[str, Marked]:
    if not person.quiz_attempts:
        return {}
    rows = connection.execute(_ATTEMPT, {"person": person.id, "attempt": person.quiz_attempts})
    return {question: Marked(*mark) for question, *mark in rows}


def record_quiz(
    connection: Connection, person: Participant, marks: Mapping[str, Marked], is_fresh: bool = False
) -> None:
    """Record an attempt, and let the person through if it is all right.

    The same answers on a form from before the last marking are a double click, and no attempt.
    """
    if not is_fresh and marks == last_attempt(connection, person):
        return
    attempt = person.quiz_attempts + 1
    expected = {"person": person.id, "at": Stage.QUIZ.value, "before": person.quiz_attempts}
    stage = Stage.TASK if all(mark.correct for mark in marks.values()) else Stage.QUIZ
    counted = {"quiz_attempts": attempt, "stage": stage.value, "last_seen_at": now()}
    if not connection.execute(_COUNT_ATTEMPT, expected | counted).rowcount:
        return
    rows = [Reply(name, each.answer, each.shown, each.correct) for name, each in marks.items()]
    shared = {"participant_id": person.id, "attempt": attempt, "answered_at": now()}
    insert_batch(connection, quiz_answers, rows, **shared)


def pass_pause(
    connection: Connection, study: Study, person: Participant, replies: Sequence[Reply]
) -> None:
    """Record the answers at the person's first pause and move them on, once and together."""
    pause, *rest = pauses.load(person.pauses)
    expected = {"person": person.id, "at": str(person.stage), "before": person.pauses}
    onward = {"pauses": pauses.dump(rest), "last_seen_at": now()}
    if not connection.execute(_PASS_PAUSE, expected | onward).rowcount:
        return
    if pause.page == "intake":
        _record(connection, study, person, replies)
    elif replies:
        place = {"round": pause.round, "step": pause.step, "answered_at": now()}
        insert_batch(connection, ratings, replies, participant_id=person.id, **place)
        _count_misses(connection, study, person, replies)
    if person.stage == Stage.SURVEY and not rest:
        first = study.schedule(person.condition, person.block_order)[0]
        if not pages(study, first.condition).survey:
            people.advance(connection, person.id, Stage.SURVEY, Stage.COMPLETE)


def record_survey(
    connection: Connection, study: Study, person: Participant, replies: Sequence[Reply]
) -> None:
    """Record the answers and complete the study, together or not at all."""
    if people.advance(connection, person.id, Stage.SURVEY, Stage.COMPLETE):
        _record(connection, study, person, replies)


def _record(
    connection: Connection, study: Study, person: Participant, replies: Sequence[Reply]
) -> None:
    if replies:
        insert_batch(connection, survey_answers, replies, participant_id=person.id)
        _count_misses(connection, study, person, replies)


def _count_misses(
    connection: Connection, study: Study, person: Participant, replies: Sequence[Reply]
) -> None:
    if missed := sum(reply.correct is False for reply in replies):
        total = participants.c.attention_misses + missed
        theirs = participants.update().where(participants.c.id == person.id)
        inattentive = total > study.attention_misses
        connection.execute(theirs.values(attention_misses=total, inattentive=inattentive))
