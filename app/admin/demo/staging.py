"""Setting the demo up."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from app.admin.access.sign_in import DEMO_ACCOUNT
from app.admin.demo.past import add_past
from app.config import Config
from app.lab import Lab, start_lab
from app.processes import PYTHON
from app.storage import accounts
from app.study.own_code.client import workers_closed_after
from app.study.recruiting import RecruitingSettings
from app.study.schema import Study

TARGET = 305
MOST_AT_START = 150
MOST_STEPS_AT_START = 20_000


def stage_demo(study: Study, folder: Path) -> Lab:
    """A simulated lab in `folder`. It never touches DATABASE_URL, a recruiter or money."""
    settings = study.model_dump(mode="json", exclude=set(RecruitingSettings.model_fields))
    target = study.participants or TARGET
    study = Study.parse(settings | {"participants": target})
    lab = start_lab(Config(folder), study, simulated=True)
    lab.database.write(partial(accounts.set_password, name=DEMO_ACCOUNT, password_hash=None))
    longest_run = len(study.schedule(study.cells[0].name)) * max(
        condition.max_steps for condition in study.conditions
    )
    with workers_closed_after():
        add_past(lab, min(target // 2, MOST_AT_START, MOST_STEPS_AT_START // longest_run))
    return lab


def demo_link(lab: Lab, url: str) -> str:
    return f"{url}/admin/demo/{lab.sign('demo')}"


@contextmanager
def start_visitors(folder: Path, url: str, teacher: str = "mixed") -> Iterator[None]:
    command = [*PYTHON, "app.admin.demo.visitors", str(folder), url, teacher]
    visitors = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    assert visitors.stdin
    with visitors.stdin:
        yield
