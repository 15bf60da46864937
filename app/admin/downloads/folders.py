"""Prepared downloads. Each is a folder that every instance can read, and one process fills."""

import os
import secrets
import shutil
import subprocess
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from app.admin.calculator.client import PYTHON
from app.config import Config
from app.storage.tables.base import now

Kind = Literal["export", "public", "report"]

SILENCE = timedelta(seconds=60)
"""A process that has not reported for this long has died."""


class Job(BaseModel):
    format: Literal[1] = 1
    folder: Path
    kind: Kind
    include_tests: bool
    wave: str | None = None
    """The wave chosen for a report; empty if all of them were."""
    started_at: datetime
    heard_at: datetime
    state: Literal["running", "ready", "failed"] = "running"
    message: str = "Starting"
    share: float | None = None
    size: int = 0

    @property
    def file(self) -> Path:
        return self.folder / "download.zip"

    def save(self) -> None:
        self.heard_at = now()
        draft = self.folder / "status.new"
        draft.write_text(self.model_dump_json())
        draft.replace(self.folder / "status.json")


def load(folder: Path) -> Job | None:
    with suppress(OSError, ValidationError):
        job = Job.model_validate_json((folder / "status.json").read_bytes())
        job.folder = folder
        return job
    return None


def latest(config: Config) -> dict[Kind, Job]:
    found = filter(None, map(load, _root(config).glob("*")))
    jobs = {job.kind: job for job in sorted(found, key=lambda job: job.started_at)}
    for job in jobs.values():
        if job.state == "running" and now() - job.heard_at > SILENCE:
            job.state, job.message = "failed", "It stopped before it was done. Prepare it again."
    return jobs


def start(config: Config, kind: Kind, include_tests: bool, wave: str | None = None) -> None:
    """Prepare a download in place of the last of its kind, unless that one is still running."""
    if (last := latest(config).get(kind)) and last.state == "running":
        return
    earlier = list(_root(config).glob(f"{kind}-*"))
    folder = _root(config) / f"{kind}-{secrets.token_hex(8)}"
    folder.mkdir(mode=0o700, parents=True)
    moment = now()
    Job(
        folder=folder,
        kind=kind,
        include_tests=include_tests,
        wave=wave,
        started_at=moment,
        heard_at=moment,
    ).save()
    process = subprocess.Popen(
        [*PYTHON, "app.admin.downloads.worker", str(folder)],
        env=os.environ | {"DATABASE_URL": config.database_url or ""},
        stdin=subprocess.DEVNULL,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    for each in earlier:
        _discard(each)


def discard_all(config: Config) -> None:
    for folder in _root(config).glob("*"):
        _discard(folder)


def _discard(folder: Path) -> None:
    """Renamed first, so that a process at work there cannot write its status back."""
    with suppress(FileNotFoundError):
        doomed = folder.rename(folder.with_name(f"discarded-{secrets.token_hex(8)}"))
        shutil.rmtree(doomed, ignore_errors=True)


def _root(config: Config) -> Path:
    return config.data_dir.absolute() / "downloads"
