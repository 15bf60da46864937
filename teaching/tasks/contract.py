"""What every task must do, as checks that run on each built-in kind and on a researcher's own."""

import json
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from random import Random
from typing import Any

from teaching.errors import InputError
from teaching.tasks.columns import SHELL_COLUMNS, Column
from teaching.tasks.interface import AnyTask, Cells, Summary, as_sent
from teaching.tasks.kinds import Condition, Kind
from teaching.tasks.machines import has_optimum
from teaching.tasks.play import Play, Teacher, begin, spell, taught, trial_cells, unspell

ROUNDS = 4
MAX_VIEW_BYTES = 200_000
SHELL_KEYS = ("done", "round", "step", "outcome", "pause", "error", "retry", "test")
OUTCOME_KEYS = ("success", "steps")
"""What the server itself puts in a state and in an outcome, beside the task's view."""


class ContractError(InputError):
    """A task or a learner would corrupt a study, or could not be replayed."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ContractError(fault)


def check_task(kind: Kind, condition: Condition, task: AnyTask) -> Iterator[str | None]:
    """Raise `ContractError` at a fault. Yield lesser warnings, and `None` after each small check.

    The most telling checks come first, so that a caller with a time budget can stop early.
    """
    columns = kind.trial_columns_in([condition])
    for declared in (columns, kind.round_columns):
        _check_names(declared)
    plain(task.scene(), "scene()")
    plain(task.facts(), "facts()")
    yield from in_turn(condition.checks(task), _check_rounds(task, columns, kind.round_columns))


def in_turn(*checks: Iterator[str | None]) -> Iterator[str | None]:
    return chain.from_iterable(zip_longest(*checks))


def _check_rounds(
    task: AnyTask, columns: Sequence[Column], round_columns: Sequence[Column]
) -> Iterator[None]:
    rng = Random(0)
    # One answer, given again and again, is the likeliest way to reach the step limit.
    teachers: list[Teacher] = [
        _choosing(lambda choices: choices[-1]),
        _choosing(rng.choice),
        _choosing(lambda choices: choices[0]),
        *([_best] if has_optimum(task) else []),
    ]
    walks = []
    for seed, teacher in enumerate(teachers):
        walks.append((yield from _walk(begin(task, seed), teacher, columns, round_columns)))
    for seed, answers in enumerate(walks):
        yield from _check_purity(task, seed, 1, answers)
    for number in range(2, ROUNDS + 1):
        answers = yield from _walk(begin(task, 0, number), teachers[1], columns, round_columns)
        yield from _check_purity(task, 0, number, answers)


def plain(value: Any, source: str) -> str:
    """The value as JSON, which it must be if it is to be stored or sent."""
    try:
        return json.dumps(dict(value) if isinstance(value, Mapping) else value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ContractError(
            f"{source} gave {value!r:.200}. It may hold only finite numbers, text, True, False, "
            "None, lists and dicts."
        ) from error


def checked_view(play: Play) -> str:
    view = play.task.view(play.state)
    require(isinstance(view, dict), f"view() gave {view!r:.80}, not a dict.")
    for key in view.keys() & {*SHELL_KEYS, *OUTCOME_KEYS}:
        raise ContractError(f"view() has the key {key!r}, which Pawlab sets itself. Rename it.")
    text = plain(view, "view()")
    require(len(text) <= MAX_VIEW_BYTES, f"view() gave more than {MAX_VIEW_BYTES:,} bytes.")
    return text


def checked_summary(play: Play, columns: Sequence[Column]) -> Summary:
    summary = play.task.summary(play.state, play.answers)
    require(isinstance(summary, Summary), f"summary() gave {summary!r:.80}, not a Summary.")
    require(isinstance(summary.success, bool), "a Summary's success is True or False.")
    score = Column("score", "number", "", -1e15, 1e15, blank=True)
    require(score.holds(summary.score), f"summary() gave the score {summary.score!r:.80}.")
    check_cells(summary.cells, columns, "summary()")
    return summary


def check_cells(cells: Cells, columns: Sequence[Column], source: str) -> None:
    plain(cells, source)
    declared = {column.name: column for column in columns}
    for name in cells.keys() - declared.keys():
        raise ContractError(f"{source} gave a cell {name!r}, and no such column is declared.")
    for name, column in declared.items():
        if not column.holds(value := cells.get(name)):
            raise ContractError(f"{source} gave {value!r:.80} for {name!r}. {column.advice(value)}")


def check_answer(play: Play, answer: Any, source: str) -> None:
    """A round is rebuilt from its stored answers, so each must be read back as itself."""
    for value in (json.loads(plain(answer, source)), unspell(spell(answer))):
        try:
            again = play.read(value)
        except InputError as error:
            raise ContractError(
                f"{source} gave {answer!r:.80}, which read() refuses: {error}"
            ) from error
        require(
            as_sent(again) == value,
            f"read() turns the answer {answer!r:.80} into {again!r:.80}, so it could not be "
            "replayed. It must leave its own result unchanged.",
        )


def _check_names(columns: Sequence[Column]) -> None:
    names = [column.name for column in columns]
    for name in names:
        require(
            name.isascii() and name.isidentifier(),
            f"{name!r} cannot name a column. Use letters, digits and _.",
        )
        is_free = name not in SHELL_COLUMNS and names.count(name) == 1
        require(is_free, f"the data already has a column {name!r}. Rename yours.")


def _choosing(choose: Callable[[Sequence[Any]], Any]) -> Teacher:
    def teach(play: Play) -> Any:
        choices = play.task.choices(play.state)
        require(isinstance(choices, Sequence), f"choices() gave {choices!r:.80}, not a list.")
        require(choices, f"choices() gave no answer at step {play.steps + 1}, before is_over().")
        return _checked(play, choose(choices), "choices()")

    return teach


def _best(play: Play) -> Any:
    return _checked(play, play.task.best(play.state), "best()")


def _checked(play: Play, answer: Any, source: str) -> Any:
    check_answer(play, answer, source)
    return play.read(as_sent(answer))


def _walk(
    play: Play, teacher: Teacher, columns: Sequence[Column], round_columns: Sequence[Column]
) -> Generator[None, None, tuple[Any, ...]]:
    """Play to the end, checking all that would be stored. Returns the answers."""
    require(not play.task.is_over(play.state), "a round is over before its first answer.")
    for after in taught(play, teacher):
        if after.answers:
            check_cells(trial_cells(play, after), columns, f"At step {after.steps}, cells()")
        play = after
        yield None
    checked_summary(play, round_columns)
    return play.answers


def _check_purity(task: AnyTask, seed: int, number: int, answers: Sequence[Any]) -> Iterator[None]:
    play, twin = begin(task, seed, number), begin(task, seed, number)
    for answer in answers:
        view = checked_view(play)
        require(checked_view(twin) == view, _IMPURE)
        require(not play.is_over, _IMPURE)
        after, twin_after = play.after(answer), twin.after(answer)
        require(
            checked_view(play) == view,
            "step() changed the state that it was given. Return a new one.",
        )
        require(trial_cells(play, after) == trial_cells(twin, twin_after), _IMPURE)
        play, twin = after, twin_after
        yield None
    require(play.is_over and checked_view(play) == checked_view(twin), _IMPURE)
    require(task.summary(play.state, answers) == task.summary(twin.state, answers), _IMPURE)


_IMPURE = (
    "the same seed and answers gave two different rounds. Take chance from teaching.chance, and "
    "keep nothing outside the state."
)
