"""Commands that teach a concept without noise."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from app.cli.common import json_option, print_json, progress_bar
from app.cli.demonstrate.shared import input_file, print_table, read_file, whole_numbers
from teaching.demonstration.concepts import FAMILIES, family
from teaching.demonstration.conjunctions import Example, std_lesson, td_lesson
from teaching.demonstration.dbn import dbn_lesson
from teaching.demonstration.dimension import Dimensions, teaching_dimensions
from teaching.demonstration.sequences import corridor_dimensions
from teaching.demonstration.tables import parse_concepts
from teaching.errors import InputError


@click.command()
@click.argument("file", type=input_file, required=False)
@click.option(
    "--family",
    "family_name",
    type=click.Choice(list(FAMILIES), case_sensitive=False),
    metavar="NAME",
    help=f"A standard class in place of FILE: {', '.join(FAMILIES)}.",
)
@click.option("--size", type=int, help="The family's points, variables or bits.  [default: 3]")
@click.option(
    "--start",
    type=int,
    help="Sequential TD and SSTD: the instances are a corridor, walked from this cell (from 0).",
)
@json_option
def dimension(
    file: Path | None, family_name: str | None, size: int | None, start: int | None, as_json: bool
) -> None:
    """TD and STD of a concept class, with its teaching sets.

    FILE has one concept a line as 0s and 1s, or is a table with a column headed "concept" and
    one column for each instance.
    """
    if file and not family_name and size is None:
        concepts = read_file(file, parse_concepts)
    elif family_name and not file:
        concepts = family(family_name, 3 if size is None else size)
    else:
        raise InputError("Give either a file, or --family NAME with --size N.")
    with progress_bar("Searching") as progress:
        if start is None:
            sets = teaching_dimensions(concepts, progress=progress)
        else:
            walks = corridor_dimensions(concepts, start, progress=progress)
    if start is None:
        _report(sets, ("TD", "STD"), lambda example: f"{example[0]}={example[1]}", as_json)
    else:
        _report(
            walks, ("Sequential TD", "SSTD"), lambda seen: f"{seen.action}={seen.label}", as_json
        )


def _report(
    found: Dimensions[Any], names: tuple[str, str], spell: Callable[[Any], str], as_json: bool
) -> None:
    lessons = {name: (own, found.cooperative[name]) for name, own in found.literal.items()}
    if as_json:
        concepts = {
            name: {"td": len(td[0]), "std": len(std[0]), "td_lessons": td, "std_lessons": std}
            for name, (td, std) in lessons.items()
        }
        print_json({"td": found.td, "std": found.std, "rounds": found.rounds, "concepts": concepts})
        return
    rounds = ", ".join(map(str, found.rounds))
    click.echo(f"{names[0]} {found.td}, {names[1]} {found.std} (by round: {rounds})\n")
    rows = [
        (name, len(td[0]), len(std[0]), *(" ".join(map(spell, own[0])) for own in (std, td)))
        for name, (td, std) in lessons.items()
    ]
    print_table(("Concept", *names, "To a cooperative learner", "To a literal learner"), rows)


@click.command()
@click.option("--variables", type=int, required=True, help="How many there are.")
@click.option(
    "--relevant",
    type=whole_numbers,
    metavar="LIST",
    required=True,
    help="Those that must all be 1, counted from 0: 0,2.",
)
@json_option
def conjunction(variables: int, relevant: list[int], as_json: bool) -> None:
    """The examples that teach a monotone conjunction."""

    def spell(example: Example) -> tuple[str, int]:
        return "".join(str(int(bit in example.on)) for bit in range(variables)), int(
            example.positive
        )

    td = [spell(example) for example in td_lesson(variables, relevant)]
    std = [spell(example) for example in std_lesson(variables, relevant)]
    if as_json:
        print_json({"td": len(td), "std": len(std), "td_lesson": td, "std_lesson": std})
    else:
        rows = [("TD", *example) for example in td] + [("STD", *example) for example in std]
        print_table(("Teacher", "Input", "Label"), rows)


@click.command()
@click.argument("parents", type=whole_numbers, nargs=-1, required=True)
@json_option
def dbn(parents: tuple[list[int], ...], as_json: bool) -> None:
    """The fewest inputs that teach a deterministic DBN.

    Give each factor's parents, counted from 0: `2 0 1` is a ring of three, and `1,2 0,2 0,1`
    gives each factor two parents.
    """
    inputs = ["".join(map(str, bits)) for bits in dbn_lesson(parents)]
    if as_json:
        print_json({"td": len(inputs), "inputs": inputs})
    else:
        click.echo(f"TD {len(inputs)}. Show what follows: {' '.join(inputs)}")
