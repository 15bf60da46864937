"""The data page: prepare an export or a report and download it, or take the private key."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import get_args

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from analysis.dataset.model import StudySettings
from app.admin import forms
from app.admin.access.guard import actor
from app.admin.downloads import jobs
from app.admin.downloads.freshness import take_stamp, why_stale
from app.admin.downloads.jobs import Job, Kind, Order
from app.admin.threads import read_aside
from app.lab import Lab, current_lab
from app.storage import audit, erasure, roster, studies
from app.storage.blinding import blind_waves
from app.storage.export.key import make_key
from app.storage.roster import Pool
from app.storage.tables.base import now
from teaching.errors import InputError

RECENT = timedelta(minutes=15)

blueprint = Blueprint("data", __name__, url_prefix="/data")


@blueprint.get("")
def show() -> str:
    lab = current_lab()
    pools = read_aside(lab.database, roster.pools)
    return render_template(
        "admin/data.html",
        blind=sorted(read_aside(lab.database, blind_waves)),
        waves={wave: Pool(wave) in pools for wave in _waves(lab, pools)},
        chosen=request.args.get("wave"),
        with_tests="tests" in request.args,
        ids_held=read_aside(lab.database, erasure.ids_held),
        offers=_offers(lab),
    )


@blueprint.post("")
def prepare() -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    kind, tests = forms.choice("kind", get_args(Kind)), "tests" in request.form
    pools = read_aside(lab.database, roster.pools)
    chosen = forms.choice("wave", [*_waves(lab, pools), ""]) if "wave" in request.form else None
    wave = None
    if kind.endswith("report"):
        wave = lab.study.wave if chosen is None else chosen
        _require_people(pools, wave, tests)
    stamp = read_aside(lab.database, partial(take_stamp, wave=wave, include_tests=tests))
    jobs.start(
        lab.config,
        Order(kind=kind, include_tests=tests, wave=wave, task=_task_of(lab, chosen), stamp=stamp),
    )
    return redirect(url_for(".show", wave=chosen, tests=1 if tests else None), 303)


@blueprint.get("/<any(export, public, report, public_report):kind>.zip")
def download(kind: Kind) -> ResponseReturnValue:
    lab = current_lab()
    _refuse_while_blind(lab)
    job = _jobs(lab).get(kind)
    if not job or job.state != "ready":
        cause = job.message if job and job.state == "stale" else "This download is not ready."
        abort(404, f"{cause} Prepare it on the Data page.")
    what = [
        "public" if job.is_public else "private",
        "report" if job.is_report else "export",
        "all-waves" if job.wave == "" else job.wave or "",
        "with-tests" * job.include_tests,
    ]
    name = _file_name(lab, what, job.started_at) + ".zip"
    lab.database.write(
        partial(audit.record, actor=actor(), kind="access", action="download", subject=name)
    )
    return _attachment(job.file, name)


@blueprint.post("/key.csv")
def key() -> ResponseReturnValue:
    """It names no condition, so a blind wave does not hold it back."""
    lab = current_lab()
    content = BytesIO(make_key(lab.database, actor()).content)
    return _attachment(content, _file_name(lab, ["private", "key"], now()) + ".csv")


def live(lab: Lab, query: Mapping[str, str]) -> dict[str, object]:
    return {"html": _offers(lab)}


def _attachment(file: Path | BytesIO, name: str) -> Response:
    response = send_file(file, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _file_name(lab: Lab, what: list[str], made_at: datetime) -> str:
    words = [lab.study.name[:40], "simulated" * lab.simulated, *what, f"{made_at:%Y-%m-%d-%H%M%S}"]
    return "-".join(re.findall(r"\w+", " ".join(words))).lower()


def _waves(lab: Lab, pools: list[Pool]) -> list[str]:
    """The one that is served, and then the others that anyone took part in."""
    return list(dict.fromkeys([lab.study.wave, *sorted(pool.wave for pool in pools)]))


def _task_of(lab: Lab, wave: str | None) -> str | None:
    if wave in (None, "", lab.study.wave):
        return None
    version = read_aside(lab.database, partial(studies.load_wave, name=wave)).study_version
    return StudySettings.parse(version, lab.study_version(version).document).task_name


def _require_people(pools: list[Pool], wave: str, tests: bool) -> None:
    found = [pool for pool in pools if wave in ("", pool.wave)]
    if not any(tests or not pool.is_test for pool in found):
        advice = "Tick the box to report on its previews and bots." if found else ""
        where = f"wave {wave}" if wave else "this study"
        raise InputError(f"Nobody has taken part in {where} yet. {advice}".strip())


def _offers(lab: Lab) -> str:
    return render_template("admin/offers.html", jobs=_jobs(lab))


def _jobs(lab: Lab) -> dict[Kind, Job]:
    found = jobs.latest(lab.config)
    for job in found.values():
        if job.state == "ready":
            take = partial(take_stamp, wave=job.wave, include_tests=job.include_tests)
            stamp = read_aside(lab.database, take)
            job.lags = stamp != job.stamp
            if cause := why_stale(job.stamp, stamp, is_recent=now() - job.heard_at < RECENT):
                job.state, job.message = "stale", cause
                # Windows refuses while someone is still downloading it.
                with suppress(OSError):
                    job.file.unlink()
    return found


def _refuse_while_blind(lab: Lab) -> None:
    if blind := read_aside(lab.database, blind_waves):
        waves = ", ".join(sorted(blind))
        abort(403, f"The data shows every condition. Unblind {waves} on the Control page first.")
