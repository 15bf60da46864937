"""Pages of a long list."""

import math
from dataclasses import dataclass

from flask import request

PAGE_SIZE = 50


@dataclass(frozen=True)
class Paging:
    total: int
    wanted: int

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.total / PAGE_SIZE))

    @property
    def page(self) -> int:
        """A list may have shrunk since its link was made."""
        return max(1, min(self.wanted, self.pages))

    @property
    def offset(self) -> int:
        return (self.page - 1) * PAGE_SIZE

    @property
    def end(self) -> int:
        return min(self.total, self.offset + PAGE_SIZE)


def wanted_page() -> int:
    return request.args.get("page", 1, type=int)
