import os
from contextlib import closing

import pytest

from app.processes import Pool, TooSlowError

SLEEPER = """
import time
from app.processes import answer_questions
time.sleep(2.5)
answer_questions(lambda seconds: time.sleep(seconds) or "awake")
"""


def test_a_slow_start_is_forgiven_and_a_slow_answer_is_not(tmp_path, monkeypatch):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with closing(Pool("sleeper", 1)) as pool:
        assert pool.ask(0, seconds=2) == "awake"
        with pytest.raises(TooSlowError):
            pool.ask(60, seconds=0.1)
