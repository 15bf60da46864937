"""`pawlab bots`."""

import time
from pathlib import Path

import click
import httpx

from app.bots.crowd import AT_ONCE, make_bots, send_bots
from app.cli.common import json_option, print_json, progress_bar, study_option
from app.cli.teacher_option import teacher_option
from app.study.loading import load_study
from teaching.errors import InputError
from teaching.tasks.simulated import OwnTeacher


@click.command()
@click.argument("link")
@click.option("-n", "count", type=click.IntRange(1, 100_000), default=10, help="How many to send.")
@teacher_option
@study_option
@click.option(
    "--pause", type=click.FloatRange(0, 20), default=0, help="Seconds before each answer."
)
@click.option("--at-once", type=click.IntRange(1, 5000), default=AT_ONCE, show_default=True)
@click.option("--seed", type=int, help="Seeds the teachers. The server seeds the task.")
@json_option
def bots(
    link: str,
    count: int,
    teacher: str | OwnTeacher,
    study_file: Path | None,
    pause: float,
    at_once: int,
    seed: int | None,
    as_json: bool,
) -> None:
    """Send simulated participants through LINK, the test link that `serve` prints."""
    _require_test_link(link)
    crowd = make_bots(count, load_study(study_file), teacher, seed, pause)
    started = time.monotonic()
    with progress_bar("Simulated participants") as report:
        send_bots(crowd, link, at_once, report)
    seconds = time.monotonic() - started
    finished = sum(bot.finished for bot in crowd)
    steps = sum(len(bot.acknowledged) for bot in crowd)
    if as_json:
        print_json({"simulated": count, "finished": finished, "steps": steps, "seconds": seconds})
    else:
        click.echo(
            f"{finished} of {count} simulated participants finished: "
            f"{steps:,} steps in {seconds:.1f} s. They are tests: export them with --include-tests."
        )
    if finished < count:
        raise InputError(f"{count - finished} did not finish. The server's log says why.")


def _require_test_link(link: str) -> None:
    try:
        url = httpx.URL(link)
        if "test" not in url.params:
            raise InputError(
                "Through this link, bots would count as real participants. "
                "Use the test link that `pawlab serve` prints, in quotes."
            )
        root = url.path.rstrip("/").removesuffix("/join")
        httpx.get(url.join(f"{root}/healthz"), trust_env=False).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"No server is ready at that link: {error}") from error
