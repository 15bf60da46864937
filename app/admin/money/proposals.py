"""A form that spends money leads to a page that says exactly what it will do."""

from collections.abc import Callable, Mapping

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from app.admin import forms
from app.admin.access.guard import actor
from app.lab import Lab, current_lab
from app.outcomes import Result
from app.payments.adjusting import find_payee
from app.payments.budget import wave_study
from app.proposal import Proposal
from app.storage.tables.study import waves
from app.study.schema import Study
from teaching.errors import InputError

Propose = Callable[[Lab, Study], Proposal]

CARRIED_FIELDS = ("task", "who", "kind", "amount", "total", "study")
LONGEST_FIELD = 300
TONES = {"done": "good", "not done": "bad", "not known": "warn"}
OUTDATED = "This has changed since you read it. Here is how it stands now."


def chosen_study() -> Study:
    return wave_study(current_lab(), request.values.get("wave"))


def wave_names() -> list[str]:
    with current_lab().database.read() as connection:
        return list(connection.scalars(select(waves.c.name).order_by(waves.c.created_at)))


def field(name: str) -> str:
    return request.values.get(name, "").strip()


def named() -> list[str]:
    return [field("who")] if field("who") else []


def back(study: Study, result: Result) -> ResponseReturnValue:
    flash(str(result), TONES[result.outcome])
    return redirect(url_for(".show", wave=study.wave), 303)


def show_proposal(
    study: Study, proposal: Proposal, action: str, fields: Mapping[str, str]
) -> ResponseReturnValue:
    page = {"study": study, "waves": wave_names(), "action": action, "fields": fields}
    return render_template("admin/proposal.html", proposal=proposal, **page)


def offer_tasks(blueprint: Blueprint, tasks: Mapping[str, Propose]) -> None:
    """Add the routes by which each task is first reviewed, and then carried out as it was read."""

    @blueprint.get("/review")
    def review() -> ResponseReturnValue:
        """It has an address, so that Back from a person's page finds it again."""
        study, propose = chosen_study(), tasks.get(field("task")) or abort(404)
        try:
            proposal = propose(current_lab(), study)
        except InputError as error:
            return back(study, Result.of_failure(error))
        fields = _carried() | {"confirmed": proposal.fingerprint}
        return show_proposal(study, proposal, url_for(".act"), fields)

    @blueprint.post("")
    def act() -> ResponseReturnValue:
        lab, study, propose = current_lab(), chosen_study(), tasks[forms.choice("task", tasks)]
        fields = _carried()
        try:
            if "who" in fields:
                # A recruiter's ID stays out of addresses, and so out of the browser's history.
                fields["who"] = find_payee(lab, study, fields["who"]).pseudonym
            if confirmed := field("confirmed"):
                proposal = propose(lab, study)
                if proposal.carry_out and confirmed == proposal.fingerprint:
                    return back(study, Result("done", proposal.carry_out(actor())))
                flash(str(Result("not done", OUTDATED)), "warn")
        except InputError as error:
            return back(study, Result.of_failure(error))
        return redirect(url_for(".review", wave=study.wave, **fields), 303)  # type: ignore[arg-type]


def _carried() -> dict[str, str]:
    return {name: field(name)[:LONGEST_FIELD] for name in CARRIED_FIELDS if field(name)}
