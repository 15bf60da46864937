"""A form that spends money leads to a page that says exactly what it will do."""

from collections.abc import Callable, Mapping

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from app.admin import forms
from app.admin.access.guard import actor
from app.lab import Lab, current_lab
from app.payments.budget import wave_study
from app.proposal import Proposal
from app.storage.tables.study import waves
from app.study.schema import Study

Propose = Callable[[Lab, Study], Proposal]

CARRIED_FIELDS = ("task", "who", "kind", "amount", "total", "study")


def chosen_study() -> Study:
    return wave_study(current_lab(), request.args.get("wave"))


def wave_names() -> list[str]:
    with current_lab().database.read() as connection:
        return list(connection.scalars(select(waves.c.name).order_by(waves.c.created_at)))


def field(name: str) -> str:
    return request.form.get(name, "").strip()


def back(message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for(".show", wave=request.args.get("wave")), 303)


def offer(tasks: Mapping[str, Propose]) -> ResponseReturnValue:
    """Show the chosen task's proposal or, if that very proposal was confirmed, carry it out."""
    proposal = tasks[forms.choice("task", tasks)](current_lab(), chosen_study())
    confirmed = field("confirmed")
    if proposal.carry_out and confirmed == proposal.fingerprint:
        return back(proposal.carry_out(actor()))
    fields = {name: field(name) for name in CARRIED_FIELDS if field(name)}
    page = render_template(
        "admin/proposal.html", proposal=proposal, fields=fields, outdated=bool(confirmed)
    )
    return page, 409 if confirmed else 200
