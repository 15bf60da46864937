"""`pawlab td3`: train the paper's deep RL teacher, and compare it with the baselines."""

import time

import click

from app.cli.common import json_option, print_json, progress_bar
from teaching.chance import SEEDS


@click.command()
@click.option("--episodes", type=click.IntRange(1, 50_000), default=5000, show_default=True)
@click.option(
    "--minutes",
    type=click.IntRange(1, 10_000),
    default=30,
    show_default=True,
    help="Stop training after this long, even with episodes left.",
)
@click.option("--seed", type=click.IntRange(0, SEEDS - 1), default=0, show_default=True)
@json_option
def td3(episodes: int, minutes: int, seed: int, as_json: bool) -> None:
    """Train TD3 on the paper's task with the settings of its Table 1."""
    from teaching.feedback.baselines import baseline
    from teaching.feedback.observation import PAPER_TASK
    from teaching.feedback.td3.episodes import DIFFERENCES, FINAL_DOGS, train_td3

    deadline = time.monotonic() + 60 * minutes
    with progress_bar("Training TD3") as report:

        def keep_going(done: int, steps: int) -> bool:
            report(done, episodes)
            return done < episodes and time.monotonic() < deadline

        run = train_td3(PAPER_TASK, seed, keep_going)
    exact = baseline(PAPER_TASK)
    if as_json:
        print_json(
            {
                "published_steps": exact.published_steps,
                "exact_steps": exact.steps,
                "td3_steps": run.steps.value,
                "td3_interval": run.steps[1:],
                "success": run.success,
                "trained_steps": run.trained_steps,
                "trained_episodes": run.trained_episodes,
                "history": run.history,
                "differences": DIFFERENCES,
            }
        )
        return
    steps, low, high = run.steps
    click.echo(
        f"Published TD3   {exact.published_steps} steps\n"
        f"Exact optimum   {exact.steps:.2f} steps\n"
        f"This run        {steps:.2f} steps, 95% interval {low:.2f} to {high:.2f}\n"
        f"It trained {run.success:.1%} of {FINAL_DOGS:,} new dogs within {PAPER_TASK.max_steps} "
        f"steps, after {run.trained_episodes:,} episodes ({run.trained_steps:,} steps).\n"
        "Differences from the paper:"
    )
    for difference in DIFFERENCES:
        click.echo(f"  {difference}")
