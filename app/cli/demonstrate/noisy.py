"""Commands that teach probabilities."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import TypeVar

import click

from app.cli.common import json_option, print_json, progress_bar
from app.cli.demonstrate.shared import (
    number_option,
    numbers,
    print_table,
    seed_option,
    whole_numbers,
)
from teaching.demonstration.bandit import MAX_ARMS, nstd_ind_expected, simulate_bandit
from teaching.demonstration.bitflip import simulate_supervised
from teaching.demonstration.coin import biased_side_expected, simulate_coin, teach_coin
from teaching.demonstration.limits import Number, require_between
from teaching.demonstration.sequential_bitflip import (
    ROUTINGS,
    Routing,
    SequentialBitflip,
    paper_noisy_bits,
)
from teaching.demonstration.stopping import Simulated
from teaching.errors import InputError

Strategy = TypeVar("Strategy", bound=str)

delta_option = number_option("--delta", "The chance of missing that accuracy.", default="0.05")


@click.command()
@number_option("--p", "The chance of heads.", required=True)
@number_option("--epsilon", "The accuracy to teach it to.", default="0.1")
@delta_option
@click.option("--runs", type=int, help="Also simulate this many NSTD lessons.")
@seed_option
@json_option
def coin(
    p: Number, epsilon: Number, delta: Number, runs: int | None, seed: int, as_json: bool
) -> None:
    """Flips to teach a coin's bias, exactly."""
    simulated = None if runs is None else simulate_coin(p, epsilon, delta, runs=runs, seed=seed)
    with progress_bar("Following every sequence of flips") as progress:
        exact = teach_coin(p, epsilon, delta, progress=progress)
    side = None if p == 0.5 else biased_side_expected(p)
    if as_json:
        extras = {"biased_side_expected": side, "nstd_simulated": simulated and asdict(simulated)}
        print_json(asdict(exact) | extras)
        return
    spread = f"median {exact.nstd_median:,}, SD {exact.nstd_sd:,.1f}"
    rows = [
        ("NTD", f"{exact.ntd:,}", f"{1 - exact.ntd_error:.2%}"),
        ("NSTD, expected", f"{exact.nstd_expected:,.2f} ({spread})", f"{1 - exact.nstd_error:.2%}"),
    ]
    if simulated:
        rows.append((f"NSTD, {runs:,} simulated", str(simulated), f"{simulated.taught:.2%}"))
    print_table(("Teacher", "Flips", "Learner within ε"), rows)
    if side:
        click.echo(f"\nTeaching only which side is favoured takes {side:g} flips on average.")


@click.command()
@click.option("--arms", type=int, help="Arms with random means, new in each run.  [default: 10]")
@click.option("--means", type=numbers, metavar="LIST", help="Or each arm's mean: 0.2,0.5,0.9.")
@number_option("--epsilon", "The accuracy for each arm.", default="1/45")
@delta_option
@click.option("--runs", default=1000, show_default=True, help="Lessons to simulate.")
@seed_option
@json_option
def bandit(
    arms: int | None,
    means: list[Number] | None,
    epsilon: Number,
    delta: Number,
    runs: int,
    seed: int,
    as_json: bool,
) -> None:
    """Pulls to teach every arm's mean payout, by four strategies."""
    if means is not None and arms not in (None, len(means)):
        raise InputError(f"--arms is {arms}, but --means lists {len(means)}. Give only one.")
    wanted = means if means is not None else 10 if arms is None else arms
    with progress_bar("Simulating lessons") as progress:
        results = simulate_bandit(wanted, epsilon, delta, runs=runs, seed=seed, progress=progress)
        exact = None
        if means:
            with suppress(InputError):  # Too large to follow exactly; the simulation stands.
                exact = nstd_ind_expected(means, epsilon, delta)
    if as_json:
        print_json(_document(results) | {"nstd_ind_expected": exact})
        return
    _print_results(results)
    if exact:
        click.echo(f"NSTD-IND's exact expectation is {exact:,.2f}.")


@click.command()
@click.option("--bits", default=10, show_default=True, help="The length of the register.")
@click.option(
    "--p",
    "chances",
    type=numbers,
    metavar="LIST",
    default="0.5",
    show_default=True,
    help="The chance that a noisy bit shifts: one for all, or one for each.",
)
@number_option("--epsilon", "The accuracy, shared among the bits.", default="0.3")
@delta_option
@click.option("--sequential", is_flag=True, help="Reach each input by flipping and shifting.")
@click.option(
    "--noisy",
    type=whole_numbers,
    metavar="LIST",
    help="Sequential: the noisy bits, from 0.  [default: the middle and the one before last]",
)
@click.option(
    "--routing",
    type=click.Choice(ROUTINGS, case_sensitive=False),
    help="Sequential: Algorithm 1, or a fixed alternating feed.  [default: planned]",
)
@click.option("--runs", default=500, show_default=True, help="Lessons to simulate.")
@seed_option
@json_option
def bitflip(
    bits: int,
    chances: list[Number],
    epsilon: Number,
    delta: Number,
    sequential: bool,
    noisy: list[int] | None,
    routing: Routing | None,
    runs: int,
    seed: int,
    as_json: bool,
) -> None:
    """Steps to teach the noisy Bitflip DBN, by three strategies."""
    if not sequential and (noisy is not None or routing):
        raise InputError("--noisy and --routing need --sequential.")
    require_between("The number of bits", bits, 1, MAX_ARMS)
    if noisy is None:
        noisy = paper_noisy_bits(bits) if sequential else list(range(bits))
    if len(set(noisy)) < len(noisy):
        raise InputError("--noisy lists a bit twice.")
    if not chances or len(chances) not in (1, len(noisy)):
        raise InputError(f"--p lists {len(chances)} chances for {len(noisy)} noisy bits.")
    chances = chances * (len(noisy) // len(chances))
    with progress_bar("Simulating lessons") as progress:
        if sequential:
            register = SequentialBitflip(
                bits, dict(zip(noisy, chances, strict=True)), epsilon, delta
            )
            results = register.simulate(
                routing=routing or "planned", runs=runs, seed=seed, progress=progress
            )
        else:
            results = simulate_supervised(
                chances, epsilon, delta, runs=runs, seed=seed, progress=progress
            )
    if as_json:
        print_json(_document(results))
    else:
        _print_results(results)


def _document(results: Mapping[Strategy, Simulated]) -> dict[str, object]:
    return {strategy.replace("-", "_"): asdict(result) for strategy, result in results.items()}


def _print_results(results: Mapping[Strategy, Simulated]) -> None:
    rows = [(name.upper(), at, f"{at.taught:.1%}", f"{at.runs:,}") for name, at in results.items()]
    print_table(("Teacher", "Steps", "Learner accurate", "Runs"), rows)
    click.echo("\nSteps are simulated means ± one standard error.")
