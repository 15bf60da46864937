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
@click.option("--no-effect", is_flag=True, help="Put every condition at the mean rate.")
@click.option("--sd", type=float, help="The SD of participants' log odds of success.")
@click.option("--dogs", type=click.IntRange(1, 100), help="Dogs for each participant. Default: 3.")
@study_option
@click.option("--alpha", type=click.FloatRange(1e-6, 0.5), default=0.05)
@click.option("--simulations", type=click.IntRange(20, 100_000), default=1000, help="At each size.")
@click.option("--seed", type=click.IntRange(0), default=0)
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
    """Simulate the test of success rates: the power of a size, and the size for a power."""
    from analysis.power.simulation import analyse_power

    if curve and curve.suffix not in (".svg", ".pdf", ".png"):
        raise InputError(f"The curve's file must end in .svg, .pdf or .png, unlike {curve}.")
    design = _design(rates, pilot, sd)
    if study_file:
        design = _following(design, study_file)
    design = replace(design, dogs=dogs or design.dogs)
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


def _design(rates: str | None, pilot: Path | None, sd: float | None) -> "Design":
    from analysis.power.design import Design, paper_design, parse_rates

    if pilot and rates is not None:
        raise InputError("Give --rates or --pilot, not both.")
    if pilot:
        from analysis.dataset.reading import read_dataset
        from analysis.power.pilot import pilot_design

        return pilot_design(read_dataset(pilot), sd)
    design = paper_design() if rates is None else Design(parse_rates(rates))
    return design if sd is None else replace(design, participant_sd=sd, sd_source="as given")


def _following(design: "Design", study_file: Path) -> "Design":
    from analysis.power.design import PUBLISHED
    from app.study.loading import load_study
    from teaching.feedback.published import human_result

    study = load_study(study_file)
    if design.rates_source == PUBLISHED and not all(map(human_result, study.conditions)):
        design = replace(design, rates_source=f"{PUBLISHED} for another task than this study's")
    return design.for_study({each.name: each.weight for each in study.conditions}, study.dogs)


def _print(found: "PowerAnalysis") -> None:
    design = found.design
    rates = ", ".join(f"{name} {rate:.1%}" for name, rate in design.rates.items())
    groups = ", ".join(map(str, design.group_sizes(found.participants)))
    dogs = f"{design.dogs} dog" + "s" * (design.dogs > 1)
    click.echo(
        f"Success rates   {rates}\n{'':16}({design.rates_source})\n"
        f"Participant SD  {design.participant_sd:.2f} in log odds ({design.sd_source})\n"
        f"Design          {found.participants:,} participants ({groups}), {dogs} each\n"
        f"Test            logistic mixed model, alpha {found.alpha:g}, pairs adjusted by Tukey\n"
    )
    rows = [("", f"Power with {found.participants:,}", f"Participants for {100 * found.target:g}%")]
    rows += [(f"Overall, {test.name}", _percent(test.power), _size(test)) for test in found.overall]
    rows += [(test.name, _percent(test.power), _size(test)) for test in found.pairs]
    widths = [max(len(row[place]) for row in rows) for place in (0, 1)]
    for name, share, size in rows:
        click.echo(f"{name:<{widths[0]}}   {share:>{widths[1]}}   {size}")
    null = " and ".join(f"{_percent(s)} ({name})" for name, s in found.false_positives.items())
    click.echo(
        f"\nWith no effect, the overall test rejects {null}.\n"
        f"± is the Monte Carlo standard error of {found.simulations:,} simulations; "
        "[ ] is a 95% interval.\n"
        "Sizes count included participants in all conditions, so recruit more for drop-out."
    )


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
