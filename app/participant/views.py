"""What the browser is told about the task, outside the socket."""

from dataclasses import replace

from app.study.own_code.client import served_task
from app.study.schema import Study
from teaching.feedback.training import Dog, ScannerMode
from teaching.tasks.interface import View


def scene(study: Study, name: str, practice: bool = False) -> View:
    return study.scene(served_task(study, name, practice))


def move_view(dog: Dog, scanner: ScannerMode) -> View:
    view = replace(dog.task, display=dog.task.display._replace(scanner=scanner)).view(dog)
    return {"done": False, "dog": dog.number, "step": dog.steps + 1, **view}
