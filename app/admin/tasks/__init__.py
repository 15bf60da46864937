"""What a kind of task adds to the dashboard, in a folder of its name. Each part is optional.

`traits.py` has `traits(condition, notable)`: a condition in a few words, given plain ones for
each setting that sets it apart.
`baseline.py` has `details(task)`: intervals, a published figure or a note, for the overview.
`replay.py` has `describe(moments)` and `review(moments)`, which each return `Remarks` on a round.
A replay waits for the first, and never for the second. static/admin/types.d.ts has its script.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from teaching.tasks.kinds import Kind


@cache
def part_of(kind: Kind, module: str, function: str) -> Callable[..., Any] | None:
    if not (Path(__file__).parent / kind.name / f"{module}.py").is_file():
        return None
    return getattr(import_module(f"{__name__}.{kind.name}.{module}"), function, None)
