"""A small task of a researcher's own: counting up to a goal."""

SOURCE = """
import pathlib, time
from dataclasses import dataclass
from teaching.tasks import Column, Nouns, Summary, Task

@dataclass(frozen=True)
class Count(Task):
    goal: int = 3
    wait_for: str = ""
    nouns = Nouns("tally", "tallies", "exact")
    trial_columns = (Column("sum", "whole", "The sum so far."),)

    def start(self, seed, round): return 0
    def choices(self, state): return [1, 2]
    def step(self, state, answer): return state + answer
    def is_over(self, state): return state >= self.goal
    def summary(self, state, answers): return Summary(state == self.goal, score=state / 2)
    def view(self, state): return {"sum": state}
    def cells(self, before, answer, after): return {"sum": after}

    def best(self, state):
        while pathlib.Path(self.wait_for).is_file():
            time.sleep(0.02)
        return min(2, self.goal - state)
"""


def write_own_task(folder):
    """Returns the study's `task`."""
    (folder / "own.py").write_text(SOURCE)
    (folder / "own.js").write_text("export default () => ({})")
    return {"file": "own.py", "name": "Count", "script": "own.js"}
