"""`pawlab power`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.common import json_option, print_json, progress_bar, study_option
from teaching.errors import InputError

if TYPE_CHECKING:
    from analysis.power.design import Design
    from analysis.power.simulation import PowerAnalysis, Share, Test

_FRACTION = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(context_settings={"show_default": True})
@click.option(
    "-n",
    "--participants",
    type=click.IntRange(4, 100_000),
    default=305,
    help="Included participants, in all conditions together.",
)
@click.option("--power", "target", type=_FRACTION, default=0.8, help="The power to find sizes for.")
@click.option("--rates", help="Success rates, as 0.5,0.35 or q0=56%,as=35%. Default: the paper's.")
@click.option(
    "--pilot",
    type=click.Path(exists=True, path_type=Path),
    help="An export or a CSV to take the rates and the participant SD from.",
)
@click.option("--term", help="With --study, the one term to test, such as scanner:learner.")
@click.option("--means", help="In place of --rates, the means of a count, score or rating.")
@click.option("--residual-sd", type=float, help="With --means, the SD of one person's rounds.")
@click.option("--effect-sd", type=float, help="How much effects within people differ between them.")
@click.option("--no-effect", is_flag=True, help="Put every condition at the mean rate.")
@click.option("--sd", type=float, help="The SD of participants' log odds, or of their means.")
@click.option(
    "--dogs",
    "--rounds",
    type=click.IntRange(1, 100),
    help="Rounds for a participant in a condition. Default: the study's, or 3.",
)
@study_option
@click.option(
    "--alpha", type=click.FloatRange(1e-6, 0.5), default=0.05, help="The level of each test."
)
@click.option("--simulations", type=click.IntRange(20, 100_000), default=1000, help="At each size.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Fixes every simulation.")
@click.option(
    "--curve",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw power against size, to a .svg, .pdf or .png file.",
)
@json_option
def power(
    participants: int,
    target: float,
    rates: str | None,
    pilot: Path | None,
    term: str | None,
    means: str | None,
    residual_sd: float | None,
    effect_sd: float | None,
    no_effect: bool,
    sd: float | None,
    dogs: int | None,
    study_file: Path | None,
    alpha: float,
    simulations: int,
    seed: int,
    curve: Path | None,
    as_json: bool,
) -> None:
    """Simulate the report's tests: the power of a size, and the size for a power."""
    from analysis.power.simulation import analyse_power

    if curve and curve.suffix not in (".svg", ".pdf", ".png"):
        raise InputError(f"The curve's file must end in .svg, .pdf or .png, unlike {curve}.")
    design = given_design(rates, pilot, means, sd, residual_sd)
    if study_file:
        design = _following(design, study_file, term)
    elif term not in (None, "condition") and not design.factors:
        raise InputError(f"Give --study too, so that Pawlab knows the factors behind {term}.")
    design = replace(design, dogs=dogs or design.dogs, term=term, effect_sd=effect_sd)
    if no_effect:
        design = design.without_effect()
    with progress_bar("Simulating") as progress:
        found = analyse_power(design, participants, target, alpha, simulations, seed, progress)
    if as_json:
        print_json(asdict(found))
    else:
        _print(found)
    if curve:
        from analysis.power.curve import power_curve
        from analysis.style import save_figure

        save_figure(power_curve(found), curve.with_suffix(""), (curve.suffix[1:],))
        click.echo(f"Drew the curve in {curve}.", err=True)


def given_design(
    rates: str | None,
    pilot: Path | None,
    means: str | None,
    sd: float | None,
    residual_sd: float | None,
) -> "Design":
    from analysis.power.design import Design, paper_design, parse_rates

    sources = {"--rates": rates, "--pilot": pilot, "--means": means}
    if len(given := [name for name, value in sources.items() if value is not None]) > 1:
        raise InputError(f"Give {given[0]} or {given[1]}, not both.")
    if means is not None or residual_sd is not None:
        if means is None or sd is None or not residual_sd:
            raise InputError("For a count, score or rating, give --means, --sd and --residual-sd.")
        return Design(parse_rates(means), sd, sd_source="as given", residual_sd=residual_sd)
    if pilot:
        from analysis.dataset.reading import read_dataset
        from analysis.power.pilot import pilot_design

        return pilot_design(read_dataset(pilot), sd)
    design = paper_design() if rates is None else Design(parse_rates(rates))
    return design if sd is None else replace(design, participant_sd=sd, sd_source="as given")


def _following(design: "Design", study_file: Path, term: str | None) -> "Design":
    from analysis.power.study import study_design
    from app.study.loading import load_study

    return study_design(load_study(study_file), design, term)


def _print(found: "PowerAnalysis") -> None:
    design = found.design
    names = [test.name if design.factors else "Overall" for test in found.overall]
    for label, text in _assumptions(found).items():
        click.echo(f"{label:<16}{text}")
    rows = [("", f"Power with {found.participants:,}", f"Participants for {100 * found.target:g}%")]
    tests = dict(zip(names, found.overall, strict=True))
    if len(found.pairs) > 1:
        tests |= {test.name: test for test in found.pairs}
    rows += [(name, _percent(test.power), _size(test)) for name, test in tests.items()]
    widths = [max(len(row[place]) for row in rows) for place in (0, 1)]
    click.echo()
    for name, share, size in rows:
        click.echo(f"{name:<{widths[0]}}   {share:>{widths[1]}}   {size}")
    null = ", ".join(
        f"{name if design.factors else 'the overall test'} rejects {_percent(share)}"
        for name, share in found.false_positives.items()
    )
    click.echo(
        f"\nWith no effect, {null}.\n"
        f"± is the Monte Carlo standard error of {found.simulations:,} simulations; "
        "[ ] is a 95% interval.\n"
        "Sizes count included participants in all conditions, so recruit more for drop-out."
    )


def _assumptions(found: "PowerAnalysis") -> dict[str, str]:
    design = found.design
    units = " in log odds" * design.binary
    groups = ", ".join(map(str, design.group_sizes(found.participants)))
    lines = {
        "Success rates" if design.binary else "Means": design.listed_rates,
        "": f"({design.rates_source})",
        "Participant SD": f"{design.participant_sd:.2f}{units} ({design.sd_source})",
    }
    if design.groups.shape[1] > 1:
        lines["Effect SD"] = f"{design.within_sd:.2f}{units}, for a participant in a condition"
    if design.residual_sd:
        lines["Residual SD"] = f"{design.residual_sd:.2f}"
    adjusted = ", pairs adjusted by Tukey" * (len(found.pairs) > 1)
    return lines | {
        "Design": f"{found.participants:,} participants ({groups}), {design.rounds_each}",
        "Test": f"{design.formula.text} as in the report, alpha {found.alpha:g}{adjusted}",
    }


def _percent(share: "Share") -> str:
    return f"{share.value:.1%} ± {100 * share.se:.1f}"


def _size(test: "Test") -> str:
    from analysis.power.simulation import MAX_PARTICIPANTS

    over = f"over {MAX_PARTICIPANTS:,}"
    if (size := test.needed) is None:
        return over if test.has_effect else "no effect to find"
    if size.at_most:
        return f"{size.participants:>6,} or fewer"
    return f"{size.participants:>6,}  [{size.low:,} to {f'{size.high:,}' if size.high else over}]"
