"""What every kind of task shares. A researcher's own task imports all that it needs from here."""

from teaching.tasks.columns import Column
from teaching.tasks.interface import Nouns, Summary, Task

__all__ = ["Column", "Nouns", "Summary", "Task"]
