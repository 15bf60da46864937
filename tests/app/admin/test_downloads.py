import io
import re
import zipfile
from datetime import timedelta

import psutil

from app.admin.downloads import folders as downloads
from app.storage.tables.base import now
from tests.support.dashboard import finisher, rows, words
from tests.support.datasets import play
from tests.support.servers import wait_until


def prepare(researcher, kind, **form):
    researcher.post("/admin/data", kind=kind, **form)
    config = researcher.lab.config
    wait_until(lambda: downloads.latest(config)[kind].state != "running", seconds=200)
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
    left = {
        file.name for file in downloads.latest(researcher.lab.config)["public"].folder.iterdir()
    }
    assert left == {"status.json", "download.zip"}

    researcher.client.post(f"/p/{person.token}/withdraw")
    assert "has withdrawn" in words(researcher.get("/admin/data").text, "public")
    assert researcher.get("/admin/data/public.zip").status_code == 404


def test_after_a_pilot_the_report_covers_the_wave_that_is_served(run_study):
    pilot = run_study(2, dogs=1, wave="pilot")
    researcher = run_study(0, pilot.lab.config, dogs=1, wave="second")
    for _ in range(3):
        play(researcher.lab.database, researcher.lab.study)
    first_choice = re.search(r'<option value="(\w*)"', researcher.get("/admin/data").text)[1]

    assert "on wave second" in prepare(researcher, "report", wave=first_choice)

    with researcher.get("/admin/data/report.zip") as response:
        archive = zipfile.ZipFile(io.BytesIO(response.data))
    assert len(archive.read("tables/participants.csv").splitlines()) == 1 + 3
    assert researcher.post("/admin/data", kind="report", wave="other").status_code == 400


def test_a_command_that_fails_shows_its_reason(run_study):
    researcher = run_study()
    newer = "UPDATE alembic_version SET version_num = '9999'"
    researcher.lab.database.write(lambda connection: connection.exec_driver_sql(newer))
    shown = prepare(researcher, "report")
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
    downloads.discard_all(config)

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
    then = now() - downloads.SILENCE - timedelta(seconds=1)
    job = downloads.Job(
        folder=folder, kind="export", include_tests=False, started_at=then, heard_at=then
    )
    (folder / "status.json").write_text(job.model_dump_json())
    assert "stopped before it was done" in researcher.get("/admin/data").text
