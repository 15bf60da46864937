"""Whatever spends money or changes a service is first shown, and done only once confirmed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple


class Table(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Proposal:
    title: str
    lines: Sequence[str] = ()
    tables: Sequence[Table] = ()
    figures: Mapping[str, int | str | None] = field(default_factory=dict)
    """The same facts for scripts, with money in cents, or `None` where a blind wave hides it."""
    button: str = ""
    carry_out: Callable[[str], str] | None = None
    """Takes who confirmed, and says what was done. It is `None` if there is nothing to do."""

    @property
    def fingerprint(self) -> str:
        """A confirmation holds only for the very proposal that was read."""
        return sha256(repr((self.title, self.button, self.lines, self.tables)).encode()).hexdigest()
