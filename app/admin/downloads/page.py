"""The data page: prepare the export or the report, and download it."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from app.admin import forms
from app.admin.access.guard import actor
from app.admin.downloads import folders as downloads
from app.admin.downloads.folders import Job, Kind
from app.admin.threads import read_aside
from app.lab import Lab, current_lab
from app.storage import audit, people, roster
from app.storage.blinding import blind_waves

blueprint = Blueprint("data", __name__, url_prefix="/data")


@blueprint.get("")
def show() -> str:
    lab = current_lab()
    blind = sorted(read_aside(lab.database, blind_waves))
    chosen = request.args.get("wave")
    return render_template(
        "admin/data.html", blind=blind, waves=_waves(lab), chosen=chosen, offers=_offers(lab)
    )


@blueprint.post("")
def prepare() -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    kind = forms.choice("kind", get_args(Kind))
    wave = forms.choice("wave", [*_waves(lab), ""]) if "wave" in request.form else None
    downloads.start(lab.config, kind, "tests" in request.form, wave if kind == "report" else None)
    return redirect(url_for(".show", wave=wave), 303)


@blueprint.get("/<any(export, public, report):kind>.zip")
def download(kind: Kind) -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    job = _jobs(lab).get(kind)
    if not job or job.state != "ready":
        abort(404, "This download is not ready. Prepare it on the Data page.")
    name = f"pawlab-{'simulated-' * lab.simulated}{kind}-{job.started_at:%Y-%m-%d-%H%M}.zip"
    lab.database.write(
        partial(audit.record, actor=actor(), kind="access", action="download", subject=name)
    )
    response = send_file(job.file, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def live(lab: Lab, query: Mapping[str, str]) -> dict[str, object]:
    return {"html": _offers(lab)}


def _waves(lab: Lab) -> list[str]:
    """Those that anyone took part in, with the one that is served first."""
    waves = {pool.wave for pool in read_aside(lab.database, roster.pools)}
    return sorted(waves, key=lambda wave: (wave != lab.study.wave, wave))


def _offers(lab: Lab) -> str:
    return render_template("admin/offers.html", jobs=_jobs(lab))


def _jobs(lab: Lab) -> dict[Kind, Job]:
    jobs = downloads.latest(lab.config)
    if (public := jobs.get("public")) and public.state == "ready":
        since = partial(people.anyone_withdrew, since=public.started_at)
        if read_aside(lab.database, since):
            public.state, public.message = "failed", "Someone has withdrawn since it was made."
    return jobs


def _refuse_while_blind(lab: Lab) -> None:
    if blind := read_aside(lab.database, blind_waves):
        waves = ", ".join(sorted(blind))
        abort(403, f"The data shows every condition. Unblind {waves} on the Control page first.")
