"""Prepared downloads. Each is a folder that every instance can read, and one process fills."""

import os
import secrets
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from app.admin.downloads.freshness import Stamp
from app.config import Config
from app.processes import PYTHON
from app.storage.tables.base import now

Kind = Literal["export", "public", "report", "public_report"]

REPLACE_TRIES = 50
SILENCE = timedelta(seconds=60)
"""A process that has not reported for this long has died."""


class Order(BaseModel):
    kind: Kind
    include_tests: bool = False
    wave: str | None = None
    """The wave that a report covers; empty for all of them."""
    task: str | None = None
    """Which to export, where waves differ in their task."""
    stamp: Stamp = Stamp()
    """From just before the data was read."""

    @property
    def is_public(self) -> bool:
        return self.kind.startswith("public")

    @property
    def is_report(self) -> bool:
        return self.kind.endswith("report")


class Job(Order):
    format: Literal[1] = 1
    folder: Path
    started_at: datetime
    heard_at: datetime
    state: Literal["running", "ready", "failed", "stale"] = "running"
    message: str = "Starting"
    share: float | None = None
    size: int = 0
    lags: bool = False
    """Whether people have taken part since."""

    @property
    def file(self) -> Path:
        return self.folder / "download.zip"

    def save(self) -> None:
        self.heard_at = now()
        draft, status = self.folder / "status.new", self.folder / "status.json"
        draft.write_text(self.model_dump_json(), encoding="utf-8")
        # Windows cannot replace a file in the instant that another process reads it.
        for _ in range(REPLACE_TRIES - 1):
            with suppress(PermissionError):
                draft.replace(status)
                return
            time.sleep(0.02)
        draft.replace(status)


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


def start(config: Config, order: Order) -> None:
    """Prepare a download in place of the last of its kind, unless that one is still running."""
    if (last := latest(config).get(order.kind)) and last.state == "running":
        return
    earlier = list(_root(config).glob(f"{order.kind}-*"))
    folder = _root(config) / f"{order.kind}-{secrets.token_hex(8)}"
    folder.mkdir(mode=0o700, parents=True)
    Job(**dict(order), folder=folder, started_at=now(), heard_at=now()).save()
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
    # Windows cannot rename it while a file in it is open, but can remove the others.
    with suppress(OSError):
        folder = folder.rename(folder.with_name(f"discarded-{secrets.token_hex(8)}"))
    shutil.rmtree(folder, ignore_errors=True)


def _root(config: Config) -> Path:
    return config.data_dir.absolute() / "downloads"
