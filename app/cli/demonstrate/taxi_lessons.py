"""Commands that find, score and draw Taxi lessons."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import click

from app.cli.common import json_option, print_json, progress_bar
from app.cli.demonstrate.shared import input_file, print_table, read_file, seed_option
from teaching.demonstration.heuristic import READINGS
from teaching.demonstration.taxi import Scorer, Taxi, baselines
from teaching.demonstration.taxi.curriculum import Teacher
from teaching.demonstration.taxi.domain import ACTION_SETS
from teaching.demonstration.taxi.learners import TaxiStep
from teaching.demonstration.taxi.lessons import TIE_BREAKS
from teaching.demonstration.taxi.notation import parse_lesson
from teaching.demonstration.taxi.scoring import Verdict
from teaching.errors import InputError

TEACHER_OF: dict[str, Teacher] = {"literal": "td", "cooperative": "std"}
PICTURE_SUFFIXES = (".png", ".pdf", ".svg")


def _picture_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in PICTURE_SUFFIXES:
        raise click.BadParameter(f"the name must end in one of {', '.join(PICTURE_SUFFIXES)}.")
    return path


size_option = click.option("--size", default=5, show_default=True, help="Cells along each side.")
actions_option = click.option(
    "--actions",
    type=click.Choice(list(ACTION_SETS), case_sensitive=False),
    default="all",
    show_default=True,
    help="The actions to be taught; the others are known.",
)
draw_option = click.option(
    "--draw",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_picture_path,
    help="Draw the lesson in this PNG, PDF or SVG file.",
)
learner_option = click.option(
    "--learner",
    type=click.Choice(list(TEACHER_OF), case_sensitive=False),
    default="literal",
    show_default=True,
    help="The learner that the drawing is for.",
)


@click.command()
@size_option
@actions_option
@click.option(
    "--tie-breaks", default=TIE_BREAKS, show_default=True, help="Heuristic lessons to try."
)
@seed_option
@draw_option
@learner_option
@json_option
def taxi(
    size: int,
    actions: str,
    tie_breaks: int,
    seed: int,
    draw: Path | None,
    learner: str,
    as_json: bool,
) -> None:
    """The shortest Taxi lessons, beside the paper's heuristic."""
    grid = Taxi(size)
    with progress_bar("Finding lessons") as progress:
        found = baselines(grid, actions, tie_breaks=tie_breaks, seed=seed, progress=progress)
    if draw:
        lesson = found[TEACHER_OF[learner]].exact
        _draw(draw, grid, lesson, f"A shortest lesson for a {learner} learner: {len(lesson)} steps")
    if as_json:
        greedy: dict[str, object] = {t: at.greedy["literal"].median for t, at in found.items()}
        for reading in READINGS:
            greedy[reading] = {teacher: asdict(at.greedy[reading]) for teacher, at in found.items()}
        print_json(
            {
                "exact": {teacher: len(at.exact) for teacher, at in found.items()},
                "greedy": greedy,
                "exams": {teacher: asdict(at.exam) for teacher, at in found.items()},
                "lessons": {teacher: _spelled(at.exact) for teacher, at in found.items()},
            }
        )
        return
    print_table(
        ("Teacher", "Exact", "Literal heuristic", "Flexible heuristic"),
        [(teacher.upper(), len(at.exact), *at.greedy.values()) for teacher, at in found.items()],
    )
    click.echo(f"\nHeuristics: median steps (range) over {tie_breaks:,} random tie-breaks.")
    for name, teacher in TEACHER_OF.items():
        click.echo(f"\nA shortest lesson for a {name} learner ({teacher.upper()}):")
        _print_wrapped(" ".join(_spelled(found[teacher].exact)))
        _print_wrapped(f"Its predictions afterwards: {found[teacher].exam}")


@click.command()
@click.argument("files", metavar="LESSON...", type=input_file, nargs=-1, required=True)
@size_option
@actions_option
@draw_option
@learner_option
@json_option
def score(
    files: tuple[Path, ...], size: int, actions: str, draw: Path | None, learner: str, as_json: bool
) -> None:
    """Score Taxi lessons against the shortest ones.

    Each LESSON is a file (- for standard input) of actions such as `up left pickup(P,L0)`, or a
    table with a column headed "action".
    """
    if draw and len(files) > 1:
        raise InputError("--draw takes one lesson at a time.")
    grid = Taxi(size)
    lessons = [read_file(file, parse_lesson) for file in files]
    for file, lesson in zip(files, lessons, strict=True):
        if not lesson:
            raise InputError(f"{file} has no actions. List some, such as: up left pickup")
    scores = []
    with progress_bar("Scoring") as progress:
        scorer = Scorer(grid, actions)
        for lesson in lessons:
            scores.append(scorer.score(lesson))
            progress(len(scores), len(lessons))
    if draw:
        steps, verdict = scores[0].lesson, scores[0].verdicts[learner]
        outcome = f"a {learner} learner is {'taught' if verdict.teaches else 'not taught'}"
        title = f"{_count(len(steps), 'step')} (shortest: {verdict.exact_steps}); {outcome}"
        _draw(draw, grid, steps, title, verdict.waste)
    if as_json:
        documents = [
            {"file": str(file), "steps": len(scored.lesson), "actions": _spelled(scored.lesson)}
            | {name: _verdict_document(verdict) for name, verdict in scored.verdicts.items()}
            for file, scored in zip(files, scores, strict=True)
        ]
        print_json({"lessons": documents})
        return
    for file, scored in zip(files, scores, strict=True):
        click.echo(f"{file}: {_count(len(scored.lesson), 'step')}\n")
        for name, verdict in scored.verdicts.items():
            _print_verdict(name, verdict)


def _spelled(lesson: Sequence[TaxiStep]) -> list[str]:
    return [str(step.action) for step in lesson]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _verdict_document(verdict: Verdict) -> dict[str, object]:
    return {
        "teaches": verdict.teaches,
        "taught_after": verdict.taught_after,
        "exact_steps": verdict.exact_steps,
        "exam": asdict(verdict.exam),
        "untaught": [evidence._asdict() for evidence in verdict.untaught],
        "wasted_steps": verdict.wasted_steps,
        "waste": verdict.waste,
        "completion": _spelled(verdict.completion),
    }


def _print_verdict(learner: str, verdict: Verdict) -> None:
    outcome = f"taught after step {verdict.taught_after}" if verdict.teaches else "not taught"
    click.echo(
        f"{learner.title()} learner: {outcome}. Shortest lesson: {verdict.exact_steps} steps."
    )
    wasted = [f"{number}(+{verdict.waste[number - 1]})" for number in verdict.wasted_steps]
    _print_wrapped(f"Wasted steps: {' '.join(wasted) or 'none'}")
    if not verdict.teaches:
        _print_wrapped(f"Its predictions: {verdict.exam}")
        for claim, missing in groupby(verdict.untaught, lambda evidence: evidence.claim):
            _print_wrapped(f"Not shown: {claim} {'; '.join(each.condition for each in missing)}")
        _print_wrapped(
            f"To finish, {_count(len(verdict.completion), 'step')}: "
            f"{' '.join(_spelled(verdict.completion))}"
        )
    click.echo()


def _print_wrapped(text: str) -> None:
    click.echo(textwrap.fill(text, 98, initial_indent="  ", subsequent_indent="    "))


def _draw(
    path: Path, grid: Taxi, lesson: Sequence[TaxiStep], title: str, waste: list[int] | None = None
) -> None:
    # matplotlib is slow to import, and most calls draw nothing.
    from analysis.demonstration.lesson_figure import draw_lesson
    from analysis.style import save_figure

    figure = draw_lesson(grid, lesson, title, waste)
    (saved,) = save_figure(figure, path.with_suffix(""), (path.suffix[1:].lower(),))
    click.echo(f"Drew {saved}", err=True)
