"""Whatever arrives during one trip to the database shares the next: a commit, or a query."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar, cast

import gevent
from gevent.event import AsyncResult
from sqlalchemy.exc import OperationalError, TimeoutError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """`handle` takes up to `most` items at once, all or none, and gives a result for each."""

    def __init__(self, handle: Callable[[Sequence[Item]], Sequence[Result]], most: int) -> None:
        self._handle, self._most = handle, most
        self._waiting: list[tuple[Item, AsyncResult[Result]]] = []
        self._draining = False

    def submit(self, item: Item) -> Result:
        """Wait until the item is handled. It raises what the item would have raised alone."""
        outcome: AsyncResult[Result] = AsyncResult()
        self._waiting.append((item, outcome))
        if not self._draining:
            self._draining = True
            gevent.spawn(self._drain)
        return cast(Result, outcome.get())

    def _drain(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
                self._settle(batch)
        finally:
            self._draining = False

    def _settle(self, batch: list[tuple[Item, "AsyncResult[Result]"]]) -> None:
        try:
            results = self._handle([item for item, _ in batch])
        except Exception as error:
            # Unless the database itself is in trouble, halve the batch to find the item at fault.
            if len(batch) > 1 and not isinstance(error, OperationalError | TimeoutError):
                self._settle(batch[: len(batch) // 2])
                self._settle(batch[len(batch) // 2 :])
            else:
                for _, outcome in batch:
                    outcome.set_exception(error)
        else:
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set(result)
