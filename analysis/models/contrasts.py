"""Find what a planned contrast refers to: its model, its term, and the levels that it weights."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from analysis.models.formula import Formula, Variable
from analysis.models.inference import listed
from analysis.models.plan import Contrast
from analysis.models.sample import Floats
from teaching.errors import InputError


def model_of(contrast: Contrast, formulas: Sequence[Formula]) -> Formula:
    """The first model of the contrast's outcome that has its term."""
    for formula in formulas:
        if contrast.outcome in (formula.outcome.column, str(formula.outcome)):
            with suppress(InputError):
                formula.term(contrast.term)
                return formula
    raise InputError(
        f"“{contrast.name}” needs a model of {contrast.outcome} with the term {contrast.term}. "
        "Set its `outcome` and `term`, or add that model to `models`."
    )


def weighted_points(
    contrast: Contrast, formula: Formula, levels: Mapping[Variable, Sequence[str]]
) -> tuple[dict[Variable, Floats], Floats]:
    """Each variable's values, and each combination's weight. One not in `levels` is a number."""
    variables, weights = formula.term(contrast.term), contrast.balanced()
    cells = []
    for name in weights:
        parts = name.split(":") if len(variables) > 1 else [name]
        if len(parts) != len(variables):
            raise InputError(
                f"In “{contrast.name}”, {name} must name a level of each of {listed(variables)}, "
                'in quotes and joined by colons: "first:second" = 1.'
            )
        typed = zip(variables, map(str.strip, parts), strict=True)
        cells.append([_value(contrast, v, part, levels.get(v)) for v, part in typed])
    axes = [np.unique(values, return_inverse=True) for values in np.transpose(cells)]
    table = np.zeros([len(points) for points, _ in axes])
    np.add.at(table, tuple(places for _, places in axes), list(weights.values()))
    if not table.any():
        raise InputError(f"The weights of “{contrast.name}” cancel, so it compares nothing.")
    return {v: points for v, (points, _) in zip(variables, axes, strict=True)}, table.reshape(1, -1)


def _value(
    contrast: Contrast, variable: Variable, text: str, levels: Sequence[str] | None
) -> float:
    if levels is None:
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return math.log(number) if variable.function == "log" else number
        raise InputError(
            f"In “{contrast.name}”, {variable} is a number, and {text} is no value of it."
        )
    if text not in levels:
        raise InputError(
            f"In “{contrast.name}”, {variable} has no level {text}. It has {listed(levels)}."
        )
    return float(levels.index(text))
