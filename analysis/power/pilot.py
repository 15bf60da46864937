"""A design from a pilot's data."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis.dataset.model import Dataset
from analysis.dataset.verify import verify_dataset
from analysis.models.success import fit_success
from analysis.power.design import MAX_SD, Crossed, Design
from analysis.results.conditions import read_design
from teaching.errors import InputError
from teaching.tasks.factors import Factor, crossings, name_of


def pilot_design(pilot: Dataset, participant_sd: float | None = None) -> Design:
    """The rates of a pilot's included participants and, unless one is given, their SD."""
    dogs, factors = _analysed_rounds(pilot)
    nouns = pilot.kind.nouns
    if dogs.empty:
        raise InputError(
            "The pilot has no included participants, so it gives no rates. "
            "Previews and bots do not count."
        )
    means = dogs.groupby("condition", observed=True)["success"].mean()
    rates = {str(name): float(rate) for name, rate in means.items()}
    for name, rate in rates.items():
        if rate in (0, 1):
            raise InputError(
                f"{'Every' if rate else 'No'} {nouns.round} in the pilot's condition {name} was "
                f"{nouns.successful}, which is no rate to plan on. Give --rates instead."
            )
    each = int(dogs.groupby(["participant", "condition"], observed=True).size().max())
    people = f"{dogs['participant'].nunique():,} {'simulated ' * pilot.simulated}participants"
    design = Design(rates, dogs=each, rates_source=f"of a pilot's {people}", nouns=nouns[:2])
    if factors:
        design = _crossed(design, factors)
    elif dogs.groupby("participant")["condition"].nunique().max() > 1:
        design = replace(design, factors=(Crossed("condition", tuple(rates), within=True),))
    if participant_sd is not None:
        return replace(design, participant_sd=participant_sd, sd_source="as given")
    if each > 1 and dogs.groupby("participant")["success"].nunique().max() == 1:
        why = "the most allowed, since nobody in the pilot had both outcomes"
        return replace(design, participant_sd=MAX_SD, sd_source=why)
    model = fit_success(dogs, within=True)
    if (fitted := model.participant_sd) is None:
        return replace(design, sd_source=f"{design.sd_source}; the pilot cannot estimate it")
    if fitted > MAX_SD:
        raise InputError(
            f"The pilot's participant SD is {fitted:.3g}, which is more than can be simulated. "
            f"Give --sd from 0 to {MAX_SD:g}."
        )
    doubt = "; a small pilot often gives zero by chance, so try --sd" * model.singular
    return replace(design, participant_sd=fitted, sd_source=f"estimated from the pilot{doubt}")


def _crossed(design: Design, factors: Sequence[Factor]) -> Design:
    names = [name_of(levels) for levels in crossings(factors)]
    if missing := [name for name in names if name not in design.rates]:
        raise InputError(
            f"The pilot has no one rate for {', '.join(missing)}: nobody met it, or its settings "
            "changed. Give --study and --rates instead."
        )
    rates = {name: design.rates[name] for name in names}
    return replace(design, rates=rates, factors=tuple(map(Crossed.of, factors)))


def _analysed_rounds(pilot: Dataset) -> tuple[pd.DataFrame, tuple[Factor, ...]]:
    """As in the report: no log that fails replay, and no pooling of tasks that share a name."""
    people = pilot.participants[~pilot.participants["excluded"] & ~pilot.participants["is_test"]]
    if pilot.trials is not None:
        people = people[~people["participant"].isin(list(verify_dataset(pilot).failed))]
    design = read_design(replace(pilot, participants=people))
    rounds = pilot.counted_rounds.assign(condition=design.of_rounds)
    return rounds[rounds["participant"].isin(people["participant"])], design.factors
