"""Answers to the quiz and the survey."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from app.storage import people
from app.storage.people import UPDATE_AT_STAGE, Participant, Stage
from app.storage.statements import insert_batch
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import quiz_answers, survey_answers


class Marked(NamedTuple):
    answer: str
    correct: bool


class _QuizRow(NamedTuple):
    question: str
    answer: str
    correct: bool


_ATTEMPT = select(quiz_answers.c.question, quiz_answers.c.answer, quiz_answers.c.correct).where(
    quiz_answers.c.participant_id == bindparam("person"),
    quiz_answers.c.attempt == bindparam("attempt"),
)
_COUNT_ATTEMPT = UPDATE_AT_STAGE.where(participants.c.quiz_attempts == bindparam("before"))


def last_attempt(connection: Connection, person: Participant) -> dict[str, Marked]:
    if not person.quiz_attempts:
        return {}
    rows = connection.execute(_ATTEMPT, {"person": person.id, "attempt": person.quiz_attempts})
    return {row.question: Marked(row.answer, row.correct) for row in rows}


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
    counted = {"quiz_attempts": attempt, "last_seen_at": now()}
    if not connection.execute(_COUNT_ATTEMPT, expected | counted).rowcount:
        return
    rows = [_QuizRow(question, *mark) for question, mark in marks.items()]
    shared = {"participant_id": person.id, "attempt": attempt, "answered_at": now()}
    insert_batch(connection, quiz_answers, rows, **shared)
    if all(mark.correct for mark in marks.values()):
        people.advance(connection, person.id, Stage.QUIZ, Stage.TASK)


def record_survey(connection: Connection, person: Participant, answers: Mapping[str, str]) -> None:
    """Record the answers and complete the study, together or not at all."""
    if people.advance(connection, person.id, Stage.SURVEY, Stage.COMPLETE) and answers:
        rows = [
            {"participant_id": person.id, "question": question, "answer": answer}
            for question, answer in answers.items()
        ]
        connection.execute(survey_answers.insert(), rows)
