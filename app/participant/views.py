"""What the browser is told about the task: never a learning rule, a seed or a condition."""

from typing import Any

from app.study.schema import Study
from teaching.feedback.scanner import Scan, scan
from teaching.feedback.settings import ScannerMode
from teaching.feedback.training import Dog

View = dict[str, Any]


def scene(study: Study, name: str) -> View:
    """Everything that stays the same while a condition's dogs are trained."""
    condition, garden = study.condition(name), study.tasks[name].garden
    return {
        "garden": {
            "actions": garden.actions,
            "cells": garden.cells,
            "door": garden.door,
            "size": garden.size,
            "start": garden.start,
            "flowers": sorted(garden.flowers),
            "targets": [sorted(targets) for targets in garden.targets],
            "slippery": garden.slip > 0,
        },
        "dogs": study.dogs,
        "max_steps": condition.max_steps,
        "scanner": condition.scanner,
        "control": condition.control,
        "squirrels": condition.epsilon > 0,
        "arrows": study.arrows.model_dump(),
    }


def move_view(dog: Dog | None, scanner: ScannerMode) -> View:
    """The state that awaits feedback; with no dog left to train, just that."""
    if dog is None or dog.move is None:
        return {"done": True}
    garden, move = dog.task.garden, dog.move
    return {
        "done": False,
        "dog": dog.number,
        "step": dog.steps + 1,
        "tile": move.tile,
        "action": garden.actions[move.action],
        "next_tile": garden.standing(move.landed),
        "went_home": move.went_home,
        "squirrel": move.squirrel,
        "slipped": move.slipped,
        "scanner": _scanner_view(dog, scanner),
    }


def outcome_view(dog: Dog, scanner: ScannerMode) -> View:
    return {
        "dog": dog.number,
        "success": dog.trained,
        "steps": dog.steps,
        "scanner": _scanner_view(dog, scanner),
    }


def _scanner_view(dog: Dog, scanner: ScannerMode) -> Scan | None:
    if scanner == "hidden":
        return None
    return scan(dog.task.learner, dog.mind, dog.move if scanner == "live" else None)
