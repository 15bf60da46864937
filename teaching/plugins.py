"""Load a researcher's own class from its source text, and name their mistakes by line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from types import ModuleType
from typing import Any

from teaching.errors import InputError


def load_class(source: str, file: str, name: str, base: type = object) -> Any:
    """Run `source` and return its class `name`. The caller vouches for the source."""
    # Named by content, so that two versions of one file can serve people side by side.
    module = ModuleType(f"pawlab_own_{sha256(source.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module
    with running(f"Cannot build {name} from {file}", file):
        exec(compile(source, file, "exec"), module.__dict__)
    made = getattr(module, name, None)
    if not callable(made):
        raise InputError(f"{file} has no class named {name}.")
    if isinstance(made, type) and not issubclass(made, base):
        raise InputError(f"{name} in {file} must subclass {base.__module__}.{base.__name__}.")
    return made


@contextmanager
def running(what: str, file: str = "") -> Iterator[None]:
    """Whatever goes wrong in a researcher's file becomes a message that starts with `what`."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        if not file:
            raise
        raise InputError(f"{what}: {describe(error, file)}") from error


def describe(error: BaseException, file: str) -> str:
    """An error in a researcher's code, with the last line of their file that it came through."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")
