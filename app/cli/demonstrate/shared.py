"""Parsing and printing that the `demonstrate` commands share."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import click

from teaching.errors import InputError

MAX_FILE_BYTES = 2_000_000

Parsed = TypeVar("Parsed")

seed_option = click.option(
    "--seed", type=click.IntRange(0, 10**9), default=0, help="The same seed gives the same result."
)
input_file = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def number(text: str) -> float | Fraction:
    try:
        return Fraction(text) if "/" in text else float(text)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"{text[:40]!r} is not a number such as 0.05 or 1/45.") from None


def whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a list of whole numbers such as 0,2,5.") from None


def numbers(text: str) -> list[float | Fraction]:
    return [number(part) for part in text.replace(",", " ").split()]


def number_option(name: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(
        name, type=number, metavar="NUMBER", show_default=True, help=help, **settings
    )


def read_file(path: Path, parse: Callable[[str], Parsed]) -> Parsed:
    """Parse a text file, or standard input for `-`. Errors name the file."""
    with click.open_file(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES:,} bytes, the limit.")
    try:
        return parse(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 text or CSV.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
