"""What one participant did and said, for their page."""

from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from analysis.dataset.questions import SEPARATOR
from app.admin.conditions import round_name
from app.admin.wording import in_words
from app.storage import steps
from app.storage.people import Participant, Stage
from app.storage.tables.responses import kept_parameters, quiz_answers, ratings, survey_answers
from app.study.questions import SurveyQuestion
from app.study.rendering import Pages
from app.study.schema import Study


def responses(
    connection: Connection, study: Study, asked: Pages, person: Participant
) -> dict[str, Any]:
    """Even which questions someone was asked can give their condition away."""

    def theirs(table: Table) -> list[Row[Any]]:
        chosen = select(table).where(table.c.participant_id == person.id)
        return list(connection.execute(chosen.order_by(*table.primary_key)))

    schedule = study.schedule(person.condition, person.block_order)
    unfinished = [None] if person.stage == Stage.TASK else []
    outcomes = [*steps.finished_rounds(connection, person.id), *unfinished]
    said = {row.question: row for row in theirs(survey_answers)}
    quiz = {each.id: each for each in asked.quiz}
    rated = {each.id: each for each in study.ratings}
    return {
        "rounds": [
            (round_name(study, round), round, outcome)
            for round, outcome in zip(schedule, outcomes, strict=False)
        ],
        "survey": [
            _answer(_prompt(question), question, said[question.id])
            for question in (*asked.intake, *asked.survey)
            if question.id in said
        ],
        # A rating's wording can change from round to round, so it goes by its ID.
        "ratings": [
            (
                f"{round_name(study, schedule[number - 1])}, after step {step}",
                [_answer(row.question, rated[row.question], row) for row in rows],
            )
            for (number, step), rows in groupby(theirs(ratings), lambda row: (row.round, row.step))
        ],
        "mistakes": [
            (row.attempt, quiz[row.question].prompt, in_words(quiz[row.question], row.answer))
            for row in theirs(quiz_answers)
            if not row.correct
        ],
        "parameters": theirs(kept_parameters),
    }


def _prompt(question: SurveyQuestion) -> str:
    return f"{question.prompt} {question.row[1]}" if question.row else question.prompt


def _answer(label: str, question: SurveyQuestion, row: Row[Any]) -> dict[str, Any]:
    if question.kind in ("scale", "slider"):
        text = f"{row.answer} ({question.min} to {question.max})"
    else:
        parts = row.answer.split(SEPARATOR) if question.kind == "several" else [row.answer]
        text = "; ".join(in_words(question, part) for part in parts)
    return {"label": label, "text": text, "correct": row.correct}
