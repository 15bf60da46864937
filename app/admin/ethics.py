"""Every participant screen on one page, with a list of the data kept, to print."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from typing import Any

from flask import Blueprint, abort, current_app, render_template, request
from markupsafe import Markup

from analysis.dataset.model import StudySettings
from analysis.dataset.tables import tables_of
from app.admin.calculator.client import ask
from app.admin.conditions import traits
from app.lab import Lab, current_lab
from app.language import spoken
from app.participant.admission import Refusal
from app.participant.layout import render_page
from app.participant.views import scene
from app.recruiters import recruiter_of
from app.recruiters.base import Ending
from app.storage.identities import Arrival
from app.storage.people import Participant, Stage
from app.storage.tables.base import now
from app.study.asking import lay_out
from app.study.markdown import to_html
from app.study.own_code.client import served_task
from app.study.pauses import Pause
from app.study.proofs import sample_pauses
from app.study.questions import Question
from app.study.recruiting import Played
from app.study.rendering import consent_form, pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.interface import View
from teaching.tasks.play import Outcome, begin, turn_view

SAMPLE_SECONDS = 10

Screen = tuple[str, str, dict[str, Any]]
"""A title, a template and its context."""

blueprint = Blueprint("ethics", __name__)


@blueprint.get("/screens")
def show() -> str:
    lab = current_lab()
    study = lab.study
    spoken.set(study.words)
    name = request.args.get("condition", study.conditions[0].name)
    if name not in study.levels:
        abort(404, f"The conditions are: {', '.join(study.levels)}.")
    due = list(sample_pauses(study))
    looks = {each: _looks(study, each, due) for each in study.levels}
    played = _made_up_rounds(study, name)
    kept = tables_of([StudySettings.parse(study.version, study.document)])
    return render_template(
        "admin/ethics.html",
        study=study,
        condition=name,
        traits=traits(study, name),
        alike=[each for each in looks if looks[each] == looks[name]],
        screens=[
            (title, _render(lab, name, template, context))
            for title, template, context in screens(lab, name, played)
        ],
        settings=scene(study, name),
        first_turn=_first_turn(study, name),
        endings=played,
        tables=[table for table in kept.values() if "participant" in table.key],
        printed=now(),
        recruiter=recruiter_of(lab),
    )


def _first_turn(study: Study, condition: str) -> View:
    return turn_view(begin(served_task(study, condition), 0, study.practice_rounds + 1), "round")


def _looks(study: Study, condition: str, due: Sequence[Pause]) -> list[object]:
    """All that its print-out shows of a condition."""
    task = scene(study, condition), _first_turn(study, condition)
    return [pages(study, condition), task, *_pauses(study, condition, due)]


def _made_up_rounds(study: Study, condition: str) -> list[dict[str, Any]]:
    """One that succeeds and one that fails, as far as simulated teachers soon produce them."""
    found: dict[bool, dict[str, Any]] = {}
    for teacher in ("random", "optimal"):
        with suppress(InputError):
            for played in ask(
                "sample", study, SAMPLE_SECONDS, condition=condition, teacher=teacher
            ):
                found.setdefault(played["outcome"]["success"], played)
        if True in found:
            break
    return [found[success] for success in (True, False) if success in found]


def screens(lab: Lab, condition: str, played: Sequence[dict[str, Any]] = ()) -> Iterator[Screen]:
    shown = pages(lab.study, condition)
    # A real recruiter's way out may grant credit or show a real code.
    recruiter, person = recruiter_of(lab, is_test=True), _sample_person(lab, condition)
    leave = {ending: recruiter.leave(ending, Arrival(), person) for ending in Ending}
    consent = {"consent": consent_form(lab.study), "nonce": "", "preview": False, "changed": False}
    yield "Consent", "consent", consent
    if shown.intake:
        yield "Questions before the task", "survey", _asking("intake", shown.intake)
    yield "Instructions", "instructions", {}
    if shown.quiz:
        quiz = _asking("quiz", shown.quiz) | {"may_give_up": True}
        yield "Quiz, with the offer made after two failed attempts", "quiz", quiz
    yield f"The task: its first step, and how each {lab.study.kind.nouns.round} ends", "task", {}
    yield from _pauses(lab.study, condition, sample_pauses(lab.study))
    if shown.survey:
        yield "Survey", "survey", _asking("survey", shown.survey)
    finished = {"debrief": shown.debrief, "exit": leave[Ending.COMPLETE]}
    finished |= _results(lab.study, condition, played)
    yield "The last page, with made-up results", "complete", finished
    yield "After declining consent", "declined", {"exit": leave[Ending.NO_CONSENT]}
    yield "Withdrawing", "withdraw", {}
    left = {"ending": Ending.WITHDRAWN, "exit": leave[Ending.WITHDRAWN]}
    yield "After withdrawing or giving up on the quiz", "left", left
    yield "After a fault in the study has ended the task", "stopped", finished
    yield "A browser in which someone has taken part", "earlier_run", {"is_over": True}
    for reason in Refusal:
        if reason is not Refusal.DEVICE or lab.study.desktop_only:
            yield f"Turned away: {reason}", "turned_away", {"reason": reason, "exit": None}
    yield "A faulty link", "bad_link", {"message": "(What is wrong with the link, and what to do.)"}


def _results(study: Study, condition: str, played: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """What the last page says of someone whose rounds ended in these ways, in turn."""
    count, limit = len(study.schedule(study.cells[0].name)), study.condition(condition).max_steps
    rounds = [
        Outcome(
            number,
            each["outcome"]["success"],
            each["outcome"]["steps"],
            0,
            0,
            0,
            each["score"],
            each["cells"],
        )
        for number, each in enumerate(islice(cycle(played), count), 1)
    ]
    paid = [Played(r.success, limit - r.steps, r.score) for r in rounds[study.practice_rounds :]]
    return {"rounds": rounds, "bonus": study.bonus and study.bonus.earned(paid)}


def _asking(page: str, questions: Sequence[Question]) -> dict[str, Any]:
    return {"page": page, "shown": lay_out(questions, seed=0)}


def _pauses(study: Study, condition: str, every: Iterable[Pause]) -> Iterator[Screen]:
    """Each rating as it is first worded, and each text between blocks."""
    due = [pause for pause in every if pause.condition == condition]
    first: dict[str, Question] = {}
    for question in (question for pause in due for question in pause.questions(study)):
        first.setdefault(question.id, question)
    if ratings := [first[each.id] for each in study.ratings if each.id in first]:
        yield "Questions during the task", "survey", _asking("ratings", ratings)
    for text in filter(None, dict.fromkeys(pause.text(study) for pause in due)):
        yield "Between blocks", "between", {"text": to_html(text, study)}


def _render(lab: Lab, condition: str, template: str, context: dict[str, Any]) -> Markup:
    """The body of a participant's page, from the template that serves it."""
    shared = {"pages": pages(lab.study, condition), "scene": scene(lab.study, condition)}
    # Its own `g`, or this page would inherit a participant page's leave to be framed.
    with current_app.app_context():
        person = _sample_person(lab, condition)
        page = render_page(template, lab.study, person, given={}, errors={}, **shared | context)
    return Markup(page.partition("<main>")[2].rpartition("</main>")[0])


def _sample_person(lab: Lab, condition: str) -> Participant:
    return Participant(
        id=0,
        pseudonym="p-example",
        token="example",
        seed=0,
        completion_code="EXAMPLE",
        study_version=lab.study.version,
        wave=lab.study.wave,
        condition=condition,
        is_test=True,
        stage=Stage.TASK,
        departure=None,
        erased_at=None,
        quiz_attempts=0,
    )
