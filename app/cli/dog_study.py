"""For the commands that know only the dog's task."""

from pathlib import Path

from app.study.loading import load_study
from app.study.schema import Study
from teaching.errors import InputError
from teaching.feedback.kind import KIND


def load_dog_study(file: Path) -> Study:
    study = load_study(file)
    if study.kind is not KIND:
        raise InputError(
            f"This command is for training dogs, and {file} has another task. "
            "`pawlab check --full` checks any study and gives its baselines."
        )
    return study
