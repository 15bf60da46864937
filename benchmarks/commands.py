"""Whole commands on small and on very large studies: `python -m benchmarks.commands`."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app.study.loading import load_study
from benchmarks.analysis import cpu_of_children
from tests.support.servers import PAWLAB, Server, clean_environment

SLOW_LEARNER = """
import time
from teaching.feedback.learners import QLearner

class Slow(QLearner):
    def learn(self, mind, move, feedback):
        time.sleep(0.002)
        return super().learn(mind, move, feedback)
"""
GRID = "\n".join(["> > > > > > > H", *["^ ^ ^ ^ ^ ^ ^ ^"] * 6, "S^ ^ ^ ^ ^ ^ ^ ^"])
STUDIES = {
    "the paper's": "",
    "in German": 'language = "de"',
    "11 slippery tiles": "garden = { tiles = 11, slip = 0.5 }",
    "an 8x8 grid": f'[garden]\ndrawing = """\n{GRID}\n"""',
    "50 conditions": "".join(
        f'[[conditions]]\nname = "c{n}"\nlearner = {{ kind = "q-learning", gamma = {n / 50} }}\n'
        for n in range(50)
    ),
    "a learner of 2 ms a call": (
        '[[conditions]]\nname = "own"\n'
        'learner = { kind = "python", file = "slow.py", name = "Slow" }'
    ),
}


def timed(folder: Path, *arguments: object) -> str:
    command, environment = [*PAWLAB, *map(str, arguments)], clean_environment()
    started, cpu = time.perf_counter(), cpu_of_children()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"pawlab {' '.join(command[len(PAWLAB) :])}: {done.stderr}")
    return f"{time.perf_counter() - started:4.1f} s ({cpu_of_children() - cpu:4.1f} s CPU)"


def starts(folder: Path, study: str) -> Iterator[str]:
    (folder / "slow.py").write_text(SLOW_LEARNER)
    server = Server(folder, study)
    yield f"check {timed(folder, 'check', 'study.toml')}"
    started = time.perf_counter()
    with server:
        seconds = time.perf_counter() - started
        cpu = sum(sum(each.cpu_times()[:4]) for each in (server.worker, server.worker.parent()))
        yield f"serve {seconds:4.1f} s ({cpu:4.1f} s CPU)"


def life_of(folder: Path, template: str, people: int) -> Iterator[str]:
    timed(folder, "init", "study", "--template", template)
    count = len(load_study(folder / "study").conditions)
    rates = ",".join(f"{0.3 + 0.3 * (place / count) ** 2:.3f}" for place in range(count))
    for arguments in (
        ("check", "study"),
        ("phrases", "study", "fr"),
        ("preregister", "study"),
        ("power", "--study", "study", "--rates", rates, "-n", people),
        ("simulate", "export", "--study", "study", "-n", people),
        ("verify", "export", "--study", "study"),
        ("analyze", "export", "--study", "study", "--out", "report"),
    ):
        yield f"{arguments[0]:<12}{timed(folder, *arguments)}"


@click.command(help=__doc__)
@click.option("--template", "templates", multiple=True, help="Follow this one to its report.")
@click.option("--people", type=click.IntRange(10, 10_000), default=300)
def main(templates: tuple[str, ...], people: int) -> None:
    for name, study in {} if templates else STUDIES.items():
        with TemporaryDirectory() as folder:
            print(f"{name:<26}", *starts(Path(folder), study), sep="  ", flush=True)
    for template in templates:
        with TemporaryDirectory() as folder:
            for line in life_of(Path(folder), template, people):
                print(f"{template:<12}{line}", flush=True)


if __name__ == "__main__":
    main()
