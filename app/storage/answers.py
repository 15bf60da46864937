"""Answers to the quiz and the survey."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.storage import people
from app.storage.people import PRESENT, Participant, Stage
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import quiz_answers, survey_answers


class Marked(NamedTuple):
    answer: str
    correct: bool


def last_attempt(connection: Connection, person: Participant) -> dict[str, Marked]:
    query = select(quiz_answers.c.question, quiz_answers.c.answer, quiz_answers.c.correct).where(
        quiz_answers.c.participant_id == person.id, quiz_answers.c.attempt == person.quiz_attempts
    )
    return {row.question: Marked(row.answer, row.correct) for row in connection.execute(query)}


def record_quiz(connection: Connection, person: Participant, marks: Mapping[str, Marked]) -> None:
    """Record an attempt, and let the person through if it is all right."""
    if marks == last_attempt(connection, person):
        return
    attempt = person.quiz_attempts + 1
    attempting = participants.update().where(
        participants.c.id == person.id,
        participants.c.quiz_attempts == person.quiz_attempts,
        participants.c.stage == Stage.QUIZ.value,
        PRESENT,
    )
    if not connection.execute(
        attempting, {"quiz_attempts": attempt, "last_seen_at": now()}
    ).rowcount:
        return
    rows = [
        {"participant_id": person.id, "attempt": attempt, "question": question, **mark._asdict()}
        for question, mark in marks.items()
    ]
    connection.execute(quiz_answers.insert(), rows)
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
