"""The process that prepares one download, by running the same commands as an analyst would."""

import re
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path
from tempfile import TemporaryFile

from app.admin.downloads import jobs
from app.admin.downloads.jobs import Job
from app.processes import PYTHON, give_way
from teaching.errors import InputError

REPORT_SECONDS = 0.25


class Preparation:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._work = job.folder / "work"
        self._command: subprocess.Popen[str] | None = None

    def run(self) -> None:
        """Keep the status fresh while the work goes on, and stop if the job is discarded."""
        worker = threading.Thread(target=self._prepare, daemon=True)
        worker.start()
        try:
            while worker.is_alive() and jobs.load(self._job.folder):
                self._job.save()
                worker.join(REPORT_SECONDS)
        except FileNotFoundError:
            pass
        if jobs.load(self._job.folder):
            self._job.save()
            return
        if self._command:
            self._command.kill()
            self._command.wait()
        shutil.rmtree(self._job.folder, ignore_errors=True)

    def _prepare(self) -> None:
        job = self._job
        try:
            self._pack(self._make())
            failure = None
        except (InputError, OSError) as error:
            failure = str(error)
        shutil.rmtree(self._work, ignore_errors=True)
        job.state, job.message = ("failed", failure) if failure else ("ready", "Ready")

    def _make(self) -> Path:
        job, export, report = self._job, self._work / "export", self._work / "report"
        tests = ["--include-tests"] * job.include_tests
        which = ["--public"] * job.is_public + ([f"--task={job.task}"] if job.task else [])
        self._work.mkdir()
        data_dir = job.folder.parents[1]
        self._pawlab("Reading the database", "export", export, "--data", data_dir, *tests, *which)
        if not job.is_report:
            return export
        # These come from the lab's own database, and the server already runs them.
        learners = [f"--learner={file}" for file in export.glob("materials/*/*/*.py")]
        options = ["--jobs=1", *tests, *learners, *([f"--wave={job.wave}"] if job.wave else [])]
        self._pawlab("Analysing", "analyze", export, "--out", report, *options)
        return report

    def _pawlab(self, doing: str, *arguments: object) -> None:
        self._job.message, self._job.share = doing, None
        command = [*PYTHON, "app", *map(str, arguments), "--progress-lines"]
        with TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8"
            )
            with process as self._command:
                for line in process.stdout or ():
                    if counts := re.fullmatch(r"(\d+) ([1-9]\d*)\n", line):
                        self._job.share = int(counts[1]) / int(counts[2])
            if process.returncode:
                errors.seek(0)
                said = errors.read().strip().splitlines() or ["It was stopped."]
                raise InputError(said[-1].removeprefix("Error: "))

    def _pack(self, folder: Path) -> None:
        job = self._job
        job.message, job.share = "Compressing", None
        with zipfile.ZipFile(job.file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in sorted(folder.rglob("*")):
                archive.write(file, file.relative_to(folder))
        job.size = job.file.stat().st_size


if __name__ == "__main__":
    give_way(10)
    if wanted := jobs.load(Path(sys.argv[1])):
        Preparation(wanted).run()
