"""`/p/<token>`: always the page that a participant is on, and the form that leaves it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.lab import current_lab
from app.participant.layout import render_once, render_page
from app.participant.views import scene
from app.recruiters import recruiter_of
from app.recruiters.base import Ending, Exit
from app.sockets.server import end_task
from app.storage import answers, identities, payees, people, steps
from app.storage.answers import Marked
from app.storage.people import Participant, Stage
from app.study.rendering import pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.design import Round

ATTEMPTS_BEFORE_GIVING_UP = 2
SIGNAL_LIMITS = {
    "absences": 1000,
    "absent_ms": 24 * 3600 * 1000,
    "pastes": 1000,
    "reconnects": 1000,
    "scripted_events": 1000,
}
"""The most that one report may add to each count."""
ALREADY_PAID = Exit(
    "A payment for your time has already been arranged, so there is no code to hand in. "
    "If you are owed more, please write to the contact below."
)
"""With a code, the service would pay the whole reward on top of a part payment."""

blueprint = Blueprint("pages", __name__, url_prefix="/p/<token>")


@blueprint.get("")
def show(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    # The link's parameters, when only a cookie has said that this run is the visitor's.
    earlier = request.args.get("earlier")
    if "result" in request.args and person.stage in (Stage.SURVEY, Stage.COMPLETE):
        # The task page was reloaded while it showed a result, and leads on by itself.
        person = replace(person, stage=Stage.TASK)
    if person.is_over:
        return _last_page(person, study, _ending(person))
    if person.stage == Stage.QUIZ and person.quiz_attempts:
        return _marked_quiz_page(person, study, earlier=earlier)
    round = _current_round(person, study)
    if earlier is not None:
        return _stage_page(person, study, round=round, earlier=earlier)
    return render_once(study, person, round, partial(_stage_page, study=study, round=round))


@blueprint.post("")
def submit(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    # A form from any other stage is stale: it came from Back, a second tab or a double click.
    if request.form.get("stage") == person.stage and not person.has_left:
        if person.stage == Stage.INSTRUCTIONS:
            onward = (
                Stage.QUIZ
                if pages(study, _current_round(person, study).condition).quiz
                else Stage.TASK
            )
            leave = partial(
                people.advance, person_id=person.id, stage=Stage.INSTRUCTIONS, to=onward
            )
            current_lab().database.write(leave)
        elif person.stage == Stage.QUIZ:
            _submit_quiz(person, study)
        elif person.stage == Stage.SURVEY and (errors := _submit_survey(person, study)):
            return _stage_page(person, study, given=request.form, errors=errors), 400
    return _to_current_page(person)


@blueprint.get("/withdraw")
def confirm_withdrawal(token: str) -> ResponseReturnValue:
    person, study = _load(token)
    if person.has_left:
        return _to_current_page(person)
    return render_page("withdraw", study, person, agreed="agreed" in request.args)


@blueprint.post("/withdraw")
def withdraw(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    current_lab().database.write(
        lambda connection: people.depart(connection, person.id, "withdrew")
    )
    end_task(person.id)
    return _to_current_page(person)


@blueprint.post("/signals")
def signals(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    counts = {
        name: max(0, min(request.form.get(name, 0, type=int), most))
        for name, most in SIGNAL_LIMITS.items()
    }
    webdriver = request.form.get("webdriver") == "1"
    add = partial(people.add_signals, person_id=person.id, counts=counts, webdriver=webdriver)
    current_lab().database.write(add)
    return "", 204


@blueprint.post("/reading")
def reading(token: str) -> ResponseReturnValue:
    person, _ = _load(token)
    current_lab().database.write(partial(people.mark_reading, person_id=person.id))
    return "", 204


def _load(token: str) -> tuple[Participant, Study]:
    lab = current_lab()
    with lab.database.read() as connection:
        person = people.find(connection, "token", token)
    if person is None:
        abort(404, "This link belongs to no participant. Check that all of it was copied.")
    return person, lab.study_version(person.study_version)


def _current_round(person: Participant, study: Study) -> Round:
    """The round whose texts and scene the page shows: outside the task, the first."""
    schedule = study.schedule(person.condition, person.block_order)
    if person.stage != Stage.TASK or schedule[0].block == schedule[-1].block:
        return schedule[0]
    with current_lab().database.read() as connection:
        finished = steps.finished_rounds(connection, person.id)
    return schedule[min(len(finished), len(schedule) - 1)]


def _to_current_page(person: Participant) -> ResponseReturnValue:
    return redirect(url_for(".show", token=person.token), 303)


def _stage_page(
    person: Participant,
    study: Study,
    given: Mapping[str, str] | None = None,
    errors: Mapping[str, str] | None = None,
    round: Round | None = None,
    **context: object,
) -> str:
    round = round or _current_round(person, study)
    return render_page(
        person.stage,
        study,
        person,
        pages=pages(study, round.condition),
        scene=scene(study, round.condition, round.practice and person.stage == Stage.TASK),
        round=round,
        given=given or {},
        errors=errors or {},
        quiz_attempts=person.quiz_attempts,
        **context,
    )


def _marked_quiz_page(person: Participant, study: Study, **context: object) -> str:
    with current_lab().database.read() as connection:
        marks = answers.last_attempt(connection, person)
    given, errors = {}, {}
    for question in pages(study, _current_round(person, study).condition).quiz:
        if mark := marks.get(question.id):
            if mark.answer in question.options:
                given[f"q_{question.id}"] = str(question.options.index(mark.answer))
            if not mark.correct:
                errors[question.id] = "Not quite." if mark.answer else "Please choose an answer."
    may_give_up = person.quiz_attempts >= ATTEMPTS_BEFORE_GIVING_UP
    return _stage_page(person, study, given, errors, None, may_give_up=may_give_up, **context)


def _submit_quiz(person: Participant, study: Study) -> None:
    database = current_lab().database
    if "give_up" in request.form:
        if person.quiz_attempts >= ATTEMPTS_BEFORE_GIVING_UP:
            database.write(lambda connection: people.depart(connection, person.id, "quiz"))
        return
    marks = {}
    for question in pages(study, _current_round(person, study).condition).quiz:
        answer = question.chosen(request.form.get(f"q_{question.id}", "")) or ""
        marks[question.id] = Marked(answer, answer == question.answer)
    is_fresh = request.form.get("attempts") == str(person.quiz_attempts)
    database.write(partial(answers.record_quiz, person=person, marks=marks, is_fresh=is_fresh))


def _submit_survey(person: Participant, study: Study) -> dict[str, str]:
    """Record the survey, or return what is wrong with each faulty answer."""
    given, errors = {}, {}
    for question in pages(study, _current_round(person, study).condition).survey:
        try:
            if answer := question.read(request.form.get(f"q_{question.id}", "")):
                given[question.id] = answer
        except InputError as error:
            errors[question.id] = str(error)
    if not errors:
        current_lab().database.write(partial(answers.record_survey, person=person, answers=given))
    return errors


def _ending(person: Participant) -> Ending:
    if person.departure == "quiz":
        return Ending.QUIZ_GIVEN_UP
    # An experiment error is no fault of theirs, so they leave as a finisher does.
    is_owed = person.departure == "error" or not person.has_left
    return Ending.COMPLETE if is_owed else Ending.WITHDRAWN


def _last_page(person: Participant, study: Study, ending: Ending) -> str:
    lab = current_lab()
    with lab.database.read() as connection:
        arrival = identities.arrival_of(connection, person.id)
        dogs = steps.finished_dogs(connection, person.id)
        part_paid = payees.has_part_payment(connection, person.id)
    # Withdrawing after the end takes back the data, and not the pay.
    paid_as = Ending.COMPLETE if person.stage == Stage.COMPLETE else ending
    recruiter = recruiter_of(lab, study, is_test=person.is_test)
    pays_twice = part_paid and paid_as is Ending.COMPLETE and recruiter.pays_for_code
    way_out = ALREADY_PAID if pays_twice else recruiter.leave(paid_as, arrival, person)
    if ending is Ending.COMPLETE:
        debrief = pages(study, _current_round(person, study).condition).debrief
        if person.departure == "error":
            return render_page("stopped", study, person, debrief=debrief, exit=way_out)
        limit = study.condition(person.condition).max_steps
        saved = [limit - dog.steps for dog in dogs if dog.success]
        bonus = study.bonus and study.bonus.earned(len(saved), sum(saved))
        return render_page(
            "complete", study, person, debrief=debrief, dogs=dogs, bonus=bonus, exit=way_out
        )
    return render_page("left", study, person, ending=ending, erased=person.erased_at, exit=way_out)
