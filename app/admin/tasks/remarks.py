"""What a replay says of a round, beside its picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StepColumn:
    key: str
    """Its cells' class."""
    label: str
    cells: Sequence[str]
    """One for each step."""
    numeric: bool = False
    readout: str = ""
    """With this label, the cell of the step on show also stands under the picture."""


@dataclass(frozen=True)
class Remarks:
    columns: Sequence[StepColumn] = ()
    total: str = ""
    """A few words beside the table's heading."""
    note: str = ""
    """A sentence or two under the table."""
    data: Any = None
    """JSON for the kind's `replay.js`."""
