"""The data page: prepare the export or the report, and download it."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from app.admin import downloads, forms
from app.admin.aside import read_aside
from app.admin.downloads import Kind
from app.admin.guard import actor
from app.lab import Lab, current_lab
from app.storage import audit, roster
from app.storage.blinding import blind_waves

blueprint = Blueprint("data", __name__, url_prefix="/data")


@blueprint.get("")
def show() -> str:
    lab = current_lab()
    blind = sorted(read_aside(lab.database, blind_waves))
    return render_template("admin/data.html", blind=blind, waves=_waves(lab), offers=_offers(lab))


@blueprint.post("")
def prepare() -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    kind = forms.choice("kind", get_args(Kind))
    chooses = kind == "report" and request.form.get("wave")
    wave = forms.choice("wave", _waves(lab)) if chooses else None
    downloads.start(lab.config, kind, "tests" in request.form, wave)
    return redirect(url_for(".show"), 303)


@blueprint.get("/<any(export, public, report):kind>.zip")
def download(kind: Kind) -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    job = downloads.latest(lab.config).get(kind)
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
    """Those that real people took part in, with the one that is served first."""
    waves = {pool.wave for pool in read_aside(lab.database, roster.pools) if not pool.is_test}
    return sorted(waves, key=lambda wave: (wave != lab.study.wave, wave))


def _offers(lab: Lab) -> str:
    return render_template("admin/offers.html", jobs=downloads.latest(lab.config))


def _refuse_while_blind(lab: Lab) -> None:
    if blind := read_aside(lab.database, blind_waves):
        waves = ", ".join(sorted(blind))
        abort(403, f"The data shows every condition. Unblind {waves} on the Control page first.")
