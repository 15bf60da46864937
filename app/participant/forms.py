"""The page that a participant is on before the end, and what sending its form does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from flask import request

from app.lab import current_lab
from app.language import t
from app.participant.layout import render_once, render_page
from app.participant.views import scene
from app.storage import answers, people, steps
from app.storage.answers import Marked
from app.storage.people import Participant, Stage
from app.study import pauses
from app.study.asking import Form, field_of, lay_out, read_form
from app.study.markdown import to_html
from app.study.questions import Question, SurveyQuestion
from app.study.rendering import pages
from app.study.schema import Study
from teaching.tasks.design import Round

ATTEMPTS_BEFORE_GIVING_UP = 2

Errors = Mapping[str, str]


def current_round(person: Participant, study: Study) -> Round:
    """The round whose texts and scene the page shows: outside the task, the first."""
    schedule = study.schedule(person.condition, person.block_order)
    if person.stage != Stage.TASK or schedule[0].block == schedule[-1].block:
        return schedule[0]
    with current_lab().database.read() as connection:
        finished = steps.finished_rounds(connection, person.id)
    return schedule[min(len(finished), len(schedule) - 1)]


def current_page(
    person: Participant, study: Study, given: Form | None = None, errors: Errors | None = None
) -> str:
    round = current_round(person, study)
    page, place = _due(person)
    # The link's parameters, when only a cookie has said that this run is the visitor's.
    earlier = request.args.get("earlier")

    def render(person: Participant, template: str = page, **context: object) -> str:
        shared = {
            "pages": pages(study, round.condition),
            "scene": scene(study, round.condition, round.practice and person.stage == Stage.TASK),
            "round": round,
            "page": page,
            "place": place,
            "earlier": earlier,
        }
        return render_page(template, study, person, **shared | context)

    if page == "between":
        return render(person, text=to_html(pauses.load(person.pauses)[0].text(study), study))
    questions: Sequence[Question] = _questions(person, study)
    if page == Stage.QUIZ:
        questions = pages(study, round.condition).quiz
        given, errors = _marks(person, questions)
        may_give_up = person.quiz_attempts >= ATTEMPTS_BEFORE_GIVING_UP
        render = partial(render, quiz_attempts=person.quiz_attempts, may_give_up=may_give_up)
    elif questions or page == Stage.SURVEY:
        render = partial(render, template="survey")
    shown = lay_out(questions, person.seed)
    render = partial(render, shown=shown, given=given or {}, errors=errors or {})
    is_their_own = person.pauses or errors or any(question.shuffle for question in questions)
    if is_their_own or earlier is not None:
        return render(person)
    key = (person.condition, person.stage, person.is_test, round.condition, round.block)
    return render_once(
        study, key, person.token, lambda token: render(replace(person, token=token, pseudonym=""))
    )


def submit_form(person: Participant, study: Study, form: Form) -> Errors:
    """Record the form and move on, or return what is wrong with each faulty answer."""
    page, place = _due(person)
    # A form from any other page is stale: it came from Back, a second tab or a double click.
    if form.get("stage") != [page] or (place and form.get("place") != [place]):
        return {}
    database = current_lab().database
    if page == Stage.INSTRUCTIONS:
        has_quiz = pages(study, current_round(person, study).condition).quiz
        onward = Stage.QUIZ if has_quiz else Stage.TASK
        advance = partial(people.advance, person_id=person.id, stage=Stage.INSTRUCTIONS, to=onward)
        database.write_together(advance)
    elif page == Stage.QUIZ:
        _submit_quiz(person, study)
    elif page != Stage.TASK:
        replies, errors = read_form(_questions(person, study), person.seed, form)
        if errors:
            return errors
        record = answers.pass_pause if person.pauses else answers.record_survey
        database.write_together(partial(record, study=study, person=person, replies=replies))
    return {}


def _due(person: Participant) -> tuple[str, str]:
    """The page's name and, for a pause, its place."""
    due = pauses.load(person.pauses)
    return (due[0].page, due[0].place) if due else (person.stage, "")


def _questions(person: Participant, study: Study) -> tuple[SurveyQuestion, ...]:
    if due := pauses.load(person.pauses):
        return due[0].questions(study)
    is_due = person.stage == Stage.SURVEY
    return pages(study, current_round(person, study).condition).survey if is_due else ()


def _marks(person: Participant, quiz: Sequence[Question]) -> tuple[Form, Errors]:
    """The last attempt's answers, and what was wrong with them."""
    if not person.quiz_attempts:
        return {}, {}
    with current_lab().database.read() as connection:
        marks = answers.last_attempt(connection, person)
    given, errors = {}, {}
    for question in quiz:
        if mark := marks.get(question.id):
            if mark.answer in question.values:
                given[field_of(question)] = [str(question.values.index(mark.answer))]
            if not mark.correct:
                why = t("Not quite.") if mark.answer else t("Please choose an answer.")
                errors[question.id] = why
    return given, errors


def _submit_quiz(person: Participant, study: Study) -> None:
    database = current_lab().database
    if "give_up" in request.form:
        if person.quiz_attempts >= ATTEMPTS_BEFORE_GIVING_UP:
            database.write(lambda connection: people.depart(connection, person.id, "quiz"))
        return
    marks = {}
    for shown in lay_out(pages(study, current_round(person, study).condition).quiz, person.seed):
        [question] = shown.parts
        answer = question.chosen(request.form.get(field_of(question), "")) or ""
        marks[question.id] = Marked(answer, answer == question.answer, shown.record)
    is_fresh = request.form.get("attempts") == str(person.quiz_attempts)
    record = partial(answers.record_quiz, person=person, marks=marks, is_fresh=is_fresh)
    database.write_together(record)
