"""Build a researcher's own learner from its source text."""

import sys
import traceback
from collections.abc import Mapping
from hashlib import sha256
from types import ModuleType
from typing import Any

from teaching.errors import InputError
from teaching.feedback.learners import Learner


def load_learner(source: str, file: str, name: str, settings: Mapping[str, Any]) -> Learner[Any]:
    """Run `source` and call its class `name`. The caller vouches for the source."""
    # Named by content, so that two versions of one file can train dogs side by side.
    module = ModuleType(f"pawlab_learner_{sha256(source.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), module.__dict__)
        learner = getattr(module, name)(**settings) if hasattr(module, name) else None
    except Exception as error:
        raise InputError(f"Cannot build {name} from {file}: {describe(error, file)}") from error
    if not hasattr(module, name):
        raise InputError(f"{file} has no class named {name}.")
    if not isinstance(learner, Learner):
        raise InputError(f"{name} in {file} must subclass teaching.feedback.learners.Learner.")
    return learner


def describe(error: Exception, file: str) -> str:
    """An error in a researcher's code, with the last line of their file that it came through."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")
