"""The one loop that plays a round: for people, for simulated teachers and in every replay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import median_low
from typing import Any, NamedTuple

import orjson

from teaching.errors import InputError
from teaching.tasks.interface import AnyTask, Cells, View, as_sent

to_json = partial(orjson.dumps, default=as_sent, option=orjson.OPT_NON_STR_KEYS)
"""Takes all that the contract allows, such as a named tuple, or a dict with numbers for keys."""


class Play(NamedTuple):
    """A round at one moment."""

    task: AnyTask
    round: int
    state: Any
    answers: tuple[Any, ...]
    is_over: bool

    @property
    def steps(self) -> int:
        return len(self.answers)

    def read(self, value: object) -> Any:
        return self.task.read(self.state, value)

    def after(self, answer: Any) -> "Play":
        task, number, state, answers, is_over = self
        if is_over:
            raise InputError(f"Round {number} is over, after {len(answers)} steps.")
        state, answers = task.step(state, answer), (*answers, answer)
        is_over = task.is_over(state) or len(answers) >= task.max_steps
        return Play(task, number, state, answers, is_over)


Teacher = Callable[[Play], Any]
"""A simulated participant's answer. One teacher serves all of a person's rounds of one task."""


class Outcome(NamedTuple):
    """A finished round in a few numbers, as the server stores them and a replay checks them."""

    round: int
    success: bool
    steps: int
    idle_steps: int
    distinct_answers: int
    median_response_ms: int
    score: float | None
    cells: Cells


def begin(task: AnyTask, seed: int, round: int = 1) -> Play:
    return Play(task, round, task.start(seed, round), (), False)


def moments(play: Play, answers: Iterable[Any]) -> Iterator[Play]:
    """The round as it stands, and then after each answer."""
    yield play
    for answer in answers:
        yield (play := play.after(answer))


def resume(play: Play, answers: Iterable[Any]) -> Play:
    for answer in answers:
        play = play.after(answer)
    return play


def taught(play: Play, teacher: Teacher) -> Iterator[Play]:
    """The round as it stands, and then after each of the teacher's answers, to its end."""
    yield play
    while not play.is_over:
        yield (play := play.after(teacher(play)))


def trial_cells(before: Play, after: Play) -> Cells:
    """The one source of a trial's row. `action` is the answer, unless the task says otherwise."""
    answer = after.answers[-1]
    cells = before.task.cells(before.state, answer, after.state)
    return cells if "action" in cells else {"action": spell(answer), **cells}


def turn_view(play: Play, round_key: str) -> View:
    """The state that awaits an answer, as the browser gets it."""
    view = play.task.view(play.state)
    return {"done": False, round_key: play.round, "step": len(play.answers) + 1, **view}


def outcome_view(play: Play, success: bool, round_key: str) -> View:
    view = play.task.view(play.state)
    return {round_key: play.round, "success": success, "steps": play.steps, **view}


def outcome(play: Play, response_ms: Sequence[int]) -> Outcome:
    summary = play.task.summary(play.state, play.answers)
    return Outcome(
        round=play.round,
        success=summary.success,
        steps=play.steps,
        idle_steps=sum(map(play.task.is_idle, play.answers)),
        distinct_answers=len(set(map(to_json, play.answers))),
        median_response_ms=median_low(response_ms),
        score=summary.score,
        cells=dict(summary.cells),
    )


def is_idle(idle_steps: int, steps: int) -> bool:
    """The exclusion rule of Chuang et al. (2021): idle on more than 90% of a person's steps."""
    return 10 * idle_steps > 9 * steps


def spell(answer: Any) -> str:
    """An answer as the text of a cell: a word as it is, and anything else as JSON.

    >>> [spell(answer) for answer in ("up", 3, "3", [1, 2])]
    ['up', '3', '"3"', '[1,2]']
    """
    is_word = isinstance(answer, str) and answer[:1].isalpha() and answer not in _JSON_WORDS
    return answer if is_word else to_json(answer).decode()


def unspell(text: str) -> Any:
    try:
        return text if text[:1].isalpha() and text not in _JSON_WORDS else orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{text!r:.60} is not an answer.") from error


_JSON_WORDS = ("true", "false", "null")
