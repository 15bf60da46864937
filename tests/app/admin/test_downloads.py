import io
import re
import zipfile
from datetime import timedelta
from pathlib import Path
from typing import get_args

import psutil

from app.admin.downloads import jobs
from app.admin.downloads.freshness import take_stamp
from app.storage.tables.base import now
from tests.support.dashboard import finisher, rows, words
from tests.support.datasets import play
from tests.support.reports import Q0
from tests.support.servers import wait_until


def prepare(researcher, kind, **form):
    researcher.post("/admin/data", kind=kind, **form)
    config = researcher.lab.config
    wait_until(lambda: jobs.latest(config)[kind].state != "running", seconds=200)
    return words(researcher.get("/admin/data").text, kind)


def test_a_public_export_is_prepared_downloaded_and_logged(run_study):
    researcher = run_study(6, dogs=1)
    person = finisher(researcher.lab)
    researcher.post(f"/admin/participants/{person.pseudonym}/note", note="For our eyes")
    assert researcher.get("/admin/data/public.zip").status_code == 404
    assert "Download" in prepare(researcher, "public")
    with researcher.get("/admin/data/public.zip") as response:
        archive = zipfile.ZipFile(io.BytesIO(response.data))
    table = archive.read("data/description-participants_data.csv").decode()
    assert len(table.splitlines()) == 7
    assert "For our eyes" not in table
    [(name,)] = rows(researcher.lab, "SELECT subject FROM audit_log WHERE action = 'download'")
    assert name in response.headers["Content-Disposition"]
    left = {file.name for file in jobs.latest(researcher.lab.config)["public"].folder.iterdir()}
    assert left == {"status.json", "download.zip"}


def ready(researcher, kind, age=timedelta(0), **order):
    """A download as the worker leaves it, without the wait."""
    lab = researcher.lab
    with lab.database.read() as connection:
        stamp = take_stamp(connection, order.get("wave"), False)
    folder, then = lab.config.data_dir / "downloads" / f"{kind}-José", now() - age
    folder.mkdir(parents=True, exist_ok=True)
    moments = {"started_at": then, "heard_at": then}
    job = jobs.Job(folder=folder, kind=kind, stamp=stamp, state="ready", **moments, **order)
    (folder / "status.json").write_bytes(job.model_dump_json().encode())
    job.file.write_bytes(b"zip")
    return job


def name_offered(researcher, kind):
    with researcher.get(f"/admin/data/{kind}.zip") as response:
        return response.headers.get("Content-Disposition")


def test_a_download_that_is_out_of_date_is_not_offered_or_kept(run_study):
    researcher = run_study(4, teacher="optimal", dogs=1)
    lab, person, kinds = researcher.lab, finisher(researcher.lab), get_args(jobs.Kind)
    decide = f"/admin/participants/{person.pseudonym}/decision"
    for happening, cause in [
        (lambda: researcher.post(decide, decision="exclude", reason="Asleep"), "has changed"),
        (lambda: researcher.client.post(f"/p/{person.token}/withdraw"), "has withdrawn"),
        (lambda: play(lab.database, lab.study), "More people"),
    ]:
        prepared = [ready(researcher, kind, timedelta(hours=1)) for kind in kinds]
        assert len({name_offered(researcher, kind) for kind in kinds} - {None}) == 4

        happening()

        page = researcher.get("/admin/data").text
        for job in prepared:
            assert cause in words(page, job.kind)
            assert (name_offered(researcher, job.kind), job.file.exists()) == (None, False)


def test_a_busy_study_can_be_downloaded_and_says_that_it_lags(run_study):
    researcher = run_study(1, dogs=1)
    ready(researcher, "export")
    play(researcher.lab.database, researcher.lab.study)

    assert "taken part since" in words(researcher.get("/admin/data").text, "export")
    assert "-private-export-" in name_offered(researcher, "export")


def test_a_report_names_its_wave_and_an_empty_wave_has_none(run_study):
    pilot = run_study(2, dogs=1, wave="pilot", conditions=[Q0])
    researcher = run_study(0, pilot.lab.config, dogs=1, wave="second", conditions=[Q0])
    first_choice = re.search(r'<option value="(\w*)"', researcher.get("/admin/data").text)[1]
    refusal = researcher.post("/admin/data", kind="report", wave=first_choice).text
    assert "Nobody has taken part in wave second" in refusal
    for _ in range(3):
        play(researcher.lab.database, researcher.lab.study, survey={"strategy": "Elm Street"})

    assert "on wave second" in prepare(researcher, "public_report", wave=first_choice)

    with researcher.get("/admin/data/public_report.zip") as response:
        archive = zipfile.ZipFile(io.BytesIO(response.data))
    assert "-public-report-second-" in response.headers["Content-Disposition"]
    assert len(archive.read("tables/participants.csv").splitlines()) == 1 + 3
    assert b"Elm Street" not in archive.read("report.html")
    assert researcher.post("/admin/data", kind="report", wave="other").status_code == 400


def test_the_key_is_downloaded_and_logged(run_study):
    researcher = run_study(2, dogs=1)

    table = researcher.post("/admin/data/key.csv").text.splitlines()

    people = rows(researcher.lab, "SELECT pseudonym, id FROM participants ORDER BY pseudonym")
    assert table == ["participant,recruiter_id", *(f"{p},simulated-{n:05}" for p, n in people)]
    logged = rows(researcher.lab, "SELECT actor, detail FROM audit_log WHERE action = 'key'")
    assert logged == [("researcher", "2 recruiter IDs")]


def test_a_status_is_saved_although_windows_refuses_while_it_is_read(run_study, monkeypatch):
    job, replace, refusals = ready(run_study(), "export"), Path.replace, [PermissionError] * 3

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    job.message = "Compressing"
    job.save()

    assert jobs.load(job.folder).message == "Compressing"


def test_a_command_that_fails_shows_its_reason(run_study):
    researcher = run_study()
    newer = "UPDATE alembic_version SET version_num = '9999'"
    researcher.lab.database.write(lambda connection: connection.exec_driver_sql(newer))
    shown = prepare(researcher, "export")
    assert "from a newer Pawlab" in shown
    assert "Prepare again" in shown
    assert "Download" not in shown


def test_a_job_that_is_discarded_stops_and_leaves_nothing(run_study):
    researcher = run_study(3, dogs=1)
    config = researcher.lab.config
    for _ in range(2):
        researcher.post("/admin/data", kind="report")
    [folder] = (config.data_dir / "downloads").iterdir()
    wait_until((folder / "work").exists)
    jobs.discard_all(config)

    def is_at_work(process):
        try:
            return str(folder) in " ".join(process.cmdline())
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_at_work, psutil.Process().children(recursive=True))))
    assert list(folder.parent.iterdir()) == []


def test_a_job_whose_process_died_is_shown_as_failed(run_study):
    researcher = run_study()
    folder = researcher.lab.config.data_dir / "downloads" / "export-1"
    folder.mkdir(parents=True)
    then = now() - jobs.SILENCE - timedelta(seconds=1)
    job = jobs.Job(
        folder=folder, kind="export", include_tests=False, started_at=then, heard_at=then
    )
    (folder / "status.json").write_text(job.model_dump_json())
    assert "stopped before it was done" in researcher.get("/admin/data").text
