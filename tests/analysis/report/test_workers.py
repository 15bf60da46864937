import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import pytest

from analysis.workers import ALONE, Workers
from teaching.errors import InputError


@pytest.fixture
def workers():
    """A thread stands in for the other process, which the command's own test starts for real."""
    started = Future()
    started.set_result(None)
    with ThreadPoolExecutor(1) as pool:
        yield Workers(pool, [started])


def test_jobs_are_shared_and_come_back_in_order(workers):
    both = threading.Barrier(2, timeout=60)

    def meet(number):
        both.wait()
        return number

    reports = []
    jobs = [partial(meet, number) for number in range(6)]
    assert workers.run(jobs, lambda done, total: reports.append(total)) == list(range(6))
    assert reports == [6] * 6


def test_an_error_in_another_worker_reaches_the_caller(workers):
    failed = threading.Event()

    def fail():
        failed.set()
        raise InputError("the learner is broken")

    with pytest.raises(InputError, match="the learner is broken"):
        workers.run([partial(failed.wait, 60), fail])


def test_alone_every_job_runs_in_this_process():
    assert ALONE.run([os.getpid] * 3) == [os.getpid()] * 3
