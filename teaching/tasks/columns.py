"""The declaration of one column of the data set."""

from dataclasses import dataclass
from typing import Literal

ColumnKind = Literal["name", "choice", "flag", "whole", "number", "time", "text"]

SHELL_COLUMNS = (
    *("participant", "condition", "block", "block_order", "practice", "round", "step", "row"),
    *("success", "steps", "score", "idle_steps", "distinct_answers", "median_response_ms"),
    *("response_ms", "elapsed_ms", "recorded_at", "excluded", "is_test", "simulated"),
    *("wave", "status", "seed", "device", "teacher"),
)
"""Names that the data set has for every task, so no factor or task's column can take them."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    meaning: str
    low: float = 0
    high: float = 2**53
    choices: tuple[str, ...] = ()
    unit: str = ""
    blank: bool = False
    """Whether a cell may be empty."""
    private: bool = False
    """Whether a public export leaves the column out."""
    optional: bool = False
    """Whether the reader does without the column."""

    def holds(self, value: object) -> bool:
        """Whether a task may put this value in the column.

        >>> Column("left", "whole", "Cards left.", high=12).holds(13)
        False
        """
        if value is None:
            return self.blank
        if self.kind == "flag":
            return isinstance(value, bool)
        if self.kind in ("whole", "number"):
            numbers = int if self.kind == "whole" else int | float
            is_number = isinstance(value, numbers) and not isinstance(value, bool)
            return is_number and self.low <= value <= self.high  # type: ignore[operator]
        if self.kind == "choice":
            return value in self.choices
        return isinstance(value, str) and (self.blank or value != "")

    def advice(self, value: object) -> str:
        """What to do about a value that the column does not hold."""
        if value is None or (value == "" and self.kind == "text"):
            return "Declare it with blank=True if it may be empty."
        if self.kind == "choice":
            return f"It is declared with choices={self.choices}."
        if self.kind in ("whole", "number"):
            return f"It is declared as {self.kind!r}, with low={self.low:g} and high={self.high:g}."
        return f"It is declared as {self.kind!r}."
