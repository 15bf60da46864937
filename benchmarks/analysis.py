"""Speed of the logistic test, and speed and memory of `pawlab analyze`."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import click
import psutil

from analysis.api import fit_steps, fit_success, read_dataset

# Participants, and the targets in seconds and megabytes.
REPORTS = ((305, 5, None), (3050, 15, 1000))
SAMPLE_SECONDS = 0.1


def pawlab(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "app", *map(str, arguments)]


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak megabytes of all its processes together."""
    start, cpu, peak = time.perf_counter(), cpu_of_children(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            status = process.wait(SAMPLE_SECONDS)
            break
        except (psutil.TimeoutExpired, psutil.NoSuchProcess):
            continue
    if status:
        raise click.ClickException(f"{' '.join(command)} failed.")
    return time.perf_counter() - start, cpu_of_children() - cpu, peak / 2**20


@click.command()
@click.option("--seed", default=7, show_default=True, help="For the simulated participants.")
def main(seed: int) -> None:
    with TemporaryDirectory() as scratch:
        for people, seconds, megabytes in REPORTS:
            export, out = Path(scratch, f"export{people}"), Path(scratch, "report")
            subprocess.run(pawlab("simulate", export, "-n", people, "--seed", seed), check=True)
            target = f"{seconds} s" + (f" and {megabytes:,} MB" if megabytes else "")
            for label, options in (("default", ()), ("--jobs 1", ("--jobs", 1))):
                wall, cpu, peak = measure(pawlab("analyze", export, "--out", out, *options))
                print(
                    f"  analyze, {label:<9}{wall:5.1f} s ({cpu:4.1f} s CPU) {peak:4.0f} MB"
                    + ("" if options else f"   target {target}")
                )
            dogs = read_dataset(export).dogs
            for label, fit, goal in (
                ("logistic fit, null model and Tukey", fit_success, "   target 100 ms"),
                ("linear fit, Kenward-Roger and Tukey", fit_steps, ""),
            ):
                times = repeat(lambda fit=fit, dogs=dogs: fit(dogs), number=1, repeat=11)
                print(f"  {label:<37}{1000 * median(times):4.0f} ms{goal}")


if __name__ == "__main__":
    main()
