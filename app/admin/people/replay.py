"""Replaying a participant's rounds, and watching them live."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from app.admin.calculator.client import Question, ask
from app.admin.conditions import round_name, traits
from app.admin.people.person import load
from app.lab import Lab, current_lab
from app.resources import ROOT
from app.storage import logs, roster, steps
from app.storage.people import Participant, Stage
from app.study.schema import Study
from teaching.errors import InputError

# The last part is the kind's own word for its rounds.
blueprint = Blueprint("replay", __name__, url_prefix="/participants/<pseudonym>/<rounds>")


@blueprint.get("")
def show(pseudonym: str, rounds: str) -> str:
    lab = current_lab()
    person, study = _visible(lab, pseudonym, rounds)
    folder = f"admin/tasks/{study.kind.name}"
    return render_template(
        "admin/replay.html",
        study=study,
        person=person,
        additions={
            f.suffix: f"{folder}/{f.name}" for f in (ROOT / "static" / folder).glob("replay.*")
        },
        standing=_standing(lab, person, study),
    )


@blueprint.get("/<int(min=1, max=1000):number>", defaults={"question": "replay"})
@blueprint.get("/<int(min=1, max=1000):number>/review", defaults={"question": "review"})
def round(pseudonym: str, rounds: str, number: int, question: Question) -> ResponseReturnValue:
    lab = current_lab()
    person, study = _visible(lab, pseudonym, rounds)
    schedule = study.schedule(person.condition, person.block_order)
    with lab.database.read() as connection:
        # A round yet to come stays unseen: its first step follows from the secret seed.
        if number > min(len(schedule), len(steps.finished_rounds(connection, person.id)) + 1):
            abort(404, f"This participant has not reached that {study.kind.nouns.round}.")
        given = logs.responses(connection, study.kind, person.id, number)
    where: dict[str, Any] = {"round": list(schedule[number - 1]), "seed": person.seed}
    try:
        found: dict[str, Any] = ask(question, study, answers=[r.answer for r in given], **where)
    except InputError as error:
        return {"error": str(error)}, 503
    return found | {"response_ms": [each.milliseconds for each in given]}


def live(lab: Lab, query: Mapping[str, str]) -> dict[str, object]:
    return _standing(lab, *_visible(lab, query.get("participant", "")))


def _standing(lab: Lab, person: Participant, study: Study) -> dict[str, object]:
    """How far they have got. The page fetches a round again when it has grown."""
    with lab.database.read() as connection:
        finished = steps.finished_rounds(connection, person.id)
        last = roster.last_step(connection, person.id)
    successful = study.kind.nouns.successful
    results = [
        f"{successful.capitalize()} in {each.steps:,}" if each.success else f"Not {successful}"
        for each in finished
    ]
    results += ["Unfinished"] * (person.stage == Stage.TASK)
    schedule = study.schedule(person.condition, person.block_order)
    return {
        "playing": person.stage == Stage.TASK and not person.has_left,
        "rounds": [
            {
                "name": round_name(study, each),
                "result": result,
                "condition": " · ".join([each.condition, *traits(study, each.condition)]),
            }
            for each, result in zip(schedule, results, strict=False)
        ],
        "last": last,
    }


def _visible(lab: Lab, pseudonym: str, rounds: str | None = None) -> tuple[Participant, Study]:
    person, blind = load(pseudonym)
    study = lab.study_version(person.study_version)
    if rounds not in (None, study.kind.keys.rounds):
        abort(404)
    if blind:
        abort(403, "This wave is blind, and a replay would show the participant's condition.")
    if person.erased_at:
        abort(410, "This participant has been erased.")
    return person, study
