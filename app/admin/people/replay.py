"""Replaying a participant's dogs, and watching them live."""

from collections.abc import Mapping

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from app.admin.calculator.client import calculator, describe_task
from app.admin.conditions import traits
from app.admin.people.person import load
from app.lab import Lab, current_lab
from app.participant.views import scene
from app.storage import logs, roster, steps
from app.storage.people import Participant, Stage
from teaching.errors import InputError

blueprint = Blueprint("replay", __name__, url_prefix="/participants/<pseudonym>/dogs")


@blueprint.get("")
def show(pseudonym: str) -> str:
    lab, person = current_lab(), _visible(pseudonym)
    study = lab.study_version(person.study_version)
    return render_template(
        "admin/replay.html",
        person=person,
        traits=traits(study, person.condition),
        settings=scene(study, person.condition),
        standing=_standing(lab, person),
    )


@blueprint.get("/<int(min=1, max=100):dog>")
def dog(pseudonym: str, dog: int) -> ResponseReturnValue:
    lab, person = current_lab(), _visible(pseudonym)
    study = lab.study_version(person.study_version)
    with lab.database.read() as connection:
        # A dog yet to come stays unseen: its first move follows from the secret seed.
        if dog > min(study.dogs, len(steps.finished_rounds(connection, person.id)) + 1):
            abort(404, "This participant has not met that dog.")
        responses = list(map(tuple, logs.responses(connection, study.kind, person.id, dog)))
    since = max(0, min(request.args.get("since", 0, type=int), len(responses)))
    task = describe_task(study, person.condition)
    try:
        return calculator.ask(
            "replay", task, seed=person.seed, number=dog, responses=responses, since=since
        )
    except InputError as error:
        return {"error": str(error)}, 503


def live(lab: Lab, query: Mapping[str, str]) -> dict[str, object]:
    return _standing(lab, _visible(query.get("participant", "")))


def _standing(lab: Lab, person: Participant) -> dict[str, object]:
    """How far they have got. The page fetches the steps that it lacks."""
    with lab.database.read() as connection:
        finished = steps.finished_rounds(connection, person.id)
        last = roster.last_step(connection, person.id)
    return {
        "stage": person.stage,
        "training": person.stage == Stage.TASK and not person.has_left,
        "finished": [{"success": dog.success, "steps": dog.steps} for dog in finished],
        "last": last,
    }


def _visible(pseudonym: str) -> Participant:
    person, blind = load(pseudonym)
    if blind:
        abort(403, "This wave is blind, and a replay would show the participant's condition.")
    if person.erased_at:
        abort(410, "This participant has been erased.")
    return person
