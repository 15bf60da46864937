"""Build a researcher's own learner from its source text."""

import sys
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
        learner = getattr(module, name)(**settings)
    except Exception as error:
        raise InputError(f"Cannot build {name} from {file}: {error!r}") from error
    if not isinstance(learner, Learner):
        raise InputError(f"{name} in {file} must subclass teaching.feedback.learners.Learner.")
    return learner
