"""What the browser is told about the task, outside the socket."""

from app.study.own_code.client import served_task
from app.study.schema import Study
from teaching.tasks.interface import View


def scene(study: Study, name: str, practice: bool = False) -> View:
    return study.scene(served_task(study, name, practice))
