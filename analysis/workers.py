"""Share slow jobs between this process and a few others. The results are the same either way."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from threading import Thread
from typing import Any

from teaching.progress import Progress

PROCESSES = min(os.cpu_count() or 1, 4)
# The parent is reading the data meanwhile, so there is time to import the slowest backend too.
FOR_A_REPORT = ("analysis.api", "matplotlib.backends.backend_pdf")


@dataclass(frozen=True)
class Workers:
    pool: ProcessPoolExecutor | None = None
    started: Sequence[Future[None]] = ()
    """One for each process, done once it has imported the analysis."""

    def run(self, jobs: Sequence[Callable[[], Any]], progress: Progress | None = None) -> list[Any]:
        """Each job's result, in order. This process works from the front, others from the back."""
        waiting = deque(enumerate(jobs))
        results: dict[int, Any] = {}

        def work(take: Callable[[], Any], call: Callable[[Callable[[], Any]], Any]) -> None:
            try:
                for index, job in _until_empty(take):
                    results[index] = call(job)
                    if progress:
                        progress(len(results), len(jobs))
            finally:
                # After an error or an interrupt, nobody starts another job.
                waiting.clear()

        def delegate(pool: ProcessPoolExecutor, started: Future[None]) -> None:
            started.result()
            work(waiting.pop, lambda job: pool.submit(job).result())

        with ThreadPoolExecutor() as threads:
            others = [threads.submit(delegate, self.pool, x) for x in self.started if self.pool]
            work(waiting.popleft, lambda job: job())
        for other in others:
            other.result()
        return [results[index] for index in range(len(jobs))]


ALONE = Workers()


@contextmanager
def start_workers(processes: int, modules: Sequence[str] = FOR_A_REPORT) -> Iterator[Workers]:
    """Work in this many processes, counting this one. A script needs its `__main__` guard."""
    if processes < 2:
        yield ALONE
        return
    # Forking is unsafe beside a progress bar's thread, and on macOS.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(processes - 1, context, _follow_parent) as pool:
        yield Workers(pool, [pool.submit(_import, modules) for _ in range(processes - 1)])


def _until_empty(take: Callable[[], Any]) -> Iterator[Any]:
    while True:
        try:
            yield take()
        except IndexError:
            return


@contextmanager
def importing() -> Iterator[None]:
    """Spare the collector from sweeping libraries, which takes a third of the time to load them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import(modules: Sequence[str]) -> None:
    with importing():
        for name in modules:
            import_module(name)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
