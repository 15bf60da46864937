"""Taxi actions as text: `up`, `pickup(P,L0)`, or a bare `dropoff`."""

import re
from collections.abc import Iterable, Iterator

from teaching.demonstration.mdp import Step
from teaching.demonstration.tables import as_number, find_table
from teaching.demonstration.taxi.domain import (
    ACTIONS,
    LANDMARKS,
    MOVES,
    PASSENGER,
    PRECONDITIONS,
    SIDES,
    Taxi,
    TaxiAction,
    TaxiState,
)
from teaching.demonstration.taxi.learners import TaxiStep
from teaching.errors import InputError

MAX_LESSON_STEPS = 10_000

_NAMES = {
    **{name: name for name in PRECONDITIONS},
    **{side.lower(): move for move, side in SIDES.items()},
    "putdown": "dropoff",  # The paper uses both words.
}
# Everything between actions separates them, so a JSON or Python list reads like plain text.
_WORD = r"""pick up|drop off|put down|[^\s,;|"'\[\](]+"""
_ACTION = re.compile(rf"(?:{_WORD})(?: ?\([^()]*\))?|\(", re.IGNORECASE)


def parse_action(text: str) -> TaxiAction:
    head, bracket, tail = text.strip().partition("(")
    name = _NAMES.get(re.sub(r"[\s_-]", "", head.lower()))
    if name is None:
        raise InputError(
            f"{text[:40]!r} is not an action. Use up, down, left, right, pickup or dropoff."
        )
    arguments = re.findall(r"[^\s,;)]+", tail.upper())
    if arguments[:1] in (["TAXI"], ["T"]):
        del arguments[0]
    action = TaxiAction(name, tuple(arguments))
    if (arguments and action not in ACTIONS) or (bracket and not tail.endswith(")")):
        takes = "no objects" if name in MOVES else f"two of P, L0 and L1, as in {name}(P,L0)"
        raise InputError(f"Cannot read {text[:40]!r}: {name} takes {takes}.")
    return action


def parse_lesson(text: str) -> list[TaxiAction]:
    """Read a list of actions, or a table with an `action` column. `#` starts a comment."""
    actions = []
    for number, line in _action_lines(text.splitlines()):
        for match in _ACTION.finditer(line):
            try:
                actions.append(parse_action(match[0]))
            except InputError as error:
                raise InputError(
                    f"Line {number}: {error} (A note starts with #, and a table needs a column "
                    "headed 'action'.)"
                ) from None
            _check_length(len(actions))
    return actions


def _action_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, or only the cells under the heading if there is an `action` column."""
    # People often leave pickup(P,L0) unquoted, so its comma must not end a cell.
    lines = [re.sub(r"\([^()]*\)", _spaced, line) for line in lines]
    table = find_table(lines, "action")
    if table is None:
        yield from enumerate((line.partition("#")[0] for line in lines), 1)
        return
    headings = [heading.lower() for heading in table.headings]
    previous: dict[str, str] = {}
    for number, cells in table.rows:
        row = dict(zip(headings, cells, strict=False))
        if not row.get("action"):
            raise InputError(f"Line {number} has nothing in the 'action' column.")
        if previous and not _follows(previous, row):
            raise InputError(
                f"Line {number} starts another lesson or is out of order. Give one lesson a "
                "file, sorted by step."
            )
        previous = row
        yield number, row["action"].partition(" #")[0]


def _spaced(brackets: re.Match[str]) -> str:
    return re.sub("[,;]", " ", brackets[0])


def _follows(previous: dict[str, str], row: dict[str, str]) -> bool:
    if any(previous.get(name) != row.get(name) for name in ("participant", "lesson")):
        return False
    before, after = as_number(previous.get("step", "")), as_number(row.get("step", ""))
    return before is None or after is None or before < after


def _check_length(steps: int) -> None:
    if steps > MAX_LESSON_STEPS:
        raise InputError(f"The lesson has over {MAX_LESSON_STEPS:,} steps, the limit.")


def play(taxi: Taxi, actions: str | Iterable[str | TaxiAction]) -> list[TaxiStep]:
    """Carry out the actions from the start."""
    lesson: list[TaxiStep] = []
    state = taxi.start
    for written in parse_lesson(actions) if isinstance(actions, str) else actions:
        action = with_objects(taxi, state, parse_action(str(written)))
        lesson.append(Step(state, action, taxi.move(state, action)))
        state = lesson[-1].next_state
        _check_length(len(lesson))
    return lesson


def with_objects(taxi: Taxi, state: TaxiState, action: TaxiAction) -> TaxiAction:
    """A bare pickup or dropoff means the passenger and the nearer landmark (L0 on a tie)."""
    if action.name in MOVES or action.arguments:
        return action
    nearer = LANDMARKS[sum(state.cell) > taxi.size - 1]
    return TaxiAction(action.name, (PASSENGER, nearer))
