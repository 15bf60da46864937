"""The `[analysis]` table of a study file. The server loads this, so it imports no statistics."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from teaching.errors import InputError
from teaching.settings import Settings

Line = Annotated[str, Field(min_length=1, max_length=500)]
Amount = Annotated[float, Field(ge=-1e9, le=1e9)]
ROUNDED_THIRDS = 0.02


def _either_side(bounds: Any) -> Any:
    return (-bounds, bounds) if type(bounds) in (int, float) else bounds


class Contrast(Settings):
    name: Line
    outcome: Line = "success"
    term: Line = "condition"
    weights: Annotated[dict[str, Amount], Field(max_length=200)]
    """For each level that takes part. An interaction's levels are joined by colons."""

    @model_validator(mode="after")
    def _compares(self) -> Self:
        up, down = self._sums()
        if not up or abs(up - down) > ROUNDED_THIRDS * up:
            raise InputError(
                f"the weights of “{self.name}” must sum to zero, as in {{ live = 1, hidden = -1 }}."
            )
        return self

    def balanced(self) -> dict[str, float]:
        """The weights, summing to exactly zero even if 0.33 was typed for a third."""
        up, down = self._sums()
        whole = min(up, down, key=lambda total: abs(total - round(total)))
        return {name: x * whole / (up if x > 0 else down) for name, x in self.weights.items()}

    def written_out(self) -> str:
        """What is taken from what, so that a reader can tell what the sign means.

        >>> Contrast(name="Any", weights={"none": -1, "hint": 0.5, "rule": 0.5}).written_out()
        '0.5 × hint + 0.5 × rule − none'
        """
        added_first = sorted(self.balanced().items(), key=lambda each: each[1] < 0)
        parts = (
            f"{'−' if x < 0 else '+'} {f'{abs(x):.3g} × ' * (round(abs(x), 9) != 1)}{name}"
            for name, x in added_first
            if x
        )
        return " ".join(parts).removeprefix("+ ")

    def _sums(self) -> tuple[float, float]:
        weights = self.weights.values()
        return sum(x for x in weights if x > 0), -sum(x for x in weights if x < 0)


class Equivalence(Contrast):
    bounds: Annotated[tuple[Amount, Amount], BeforeValidator(_either_side)]
    """The smallest differences that would matter, in the outcome's units."""

    @model_validator(mode="after")
    def _surround_zero(self) -> Self:
        if not self.bounds[0] < 0 < self.bounds[1]:
            raise InputError(
                f"the bounds of “{self.name}” must lie on each side of zero: 0.1, or [-0.05, 0.1]."
            )
        return self


class AnalysisPlan(Settings):
    models: Annotated[tuple[Line, ...], Field(max_length=20)] = ()
    contrasts: Annotated[tuple[Contrast, ...], Field(max_length=100)] = ()
    correction: Literal["holm", "bonferroni", "none"] = "holm"
    """Over all the contrasts."""
    equivalence: Annotated[tuple[Equivalence, ...], Field(max_length=100)] = ()

    def or_models(self, formulas: Sequence[str]) -> Self:
        """This plan, with these models if it declares none."""
        return self if self.models else self.model_copy(update={"models": tuple(formulas)})


def default_models(
    outcomes: Sequence[str], factors: Sequence[str], round_column: str | None = None
) -> list[str]:
    """Each outcome by every factor and interaction, and by the round's number if there is one.

    >>> default_models(["success", "steps"], ["scanner", "learner"], "dog")
    ['success ~ scanner * learner + dog', 'steps ~ scanner * learner + dog']
    """
    predictors = " + ".join(filter(None, [" * ".join(factors), round_column]))
    return [f"{outcome} ~ {predictors}" for outcome in outcomes if predictors]
