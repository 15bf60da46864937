"""Turn a formula's terms into columns: factors sum to zero, and numbers are centred."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from analysis.models.formula import Crossing, Formula, Variable, term_name
from analysis.models.inference import listed
from analysis.models.sample import Flags, Floats
from teaching.errors import InputError

MAX_COLUMNS = 200
MAX_CELLS = 20_000


@dataclass(frozen=True)
class Factor:
    """Its values are places in `levels`."""

    levels: tuple[str, ...]
    within: bool = False

    @property
    def width(self) -> int:
        return len(self.levels) - 1

    @property
    def points(self) -> Floats:
        return np.arange(len(self.levels), dtype=float)

    @property
    def typical(self) -> Floats:
        return self.points

    def columns(self, values: Floats) -> Floats:
        codes = np.vstack([np.eye(self.width), -np.ones(self.width)])
        return np.take(codes, values.astype(int), axis=0)


@dataclass(frozen=True)
class Number:
    centre: float
    spread: float
    points: Floats
    """The values at which to give fitted means."""
    within: bool = False

    @property
    def width(self) -> int:
        return int(self.spread > 0)

    @property
    def typical(self) -> Floats:
        return np.array([self.centre])

    def columns(self, values: Floats) -> Floats:
        return ((values - self.centre) / (self.spread or 1))[:, None][:, : self.width]


@dataclass(frozen=True)
class Coding:
    formula: Formula
    scales: Mapping[Variable, Factor | Number]

    def __post_init__(self) -> None:
        columns = 1 + sum(map(self._width, self.formula.terms))
        cells = math.prod(len(scale.typical) for scale in self.scales.values())
        if columns > MAX_COLUMNS or cells > MAX_CELLS:
            raise InputError(
                f"“{self.formula.text}” has {columns:,} coefficients and {cells:,} combinations of "
                f"levels. The limits are {MAX_COLUMNS} and {MAX_CELLS:,}."
            )

    def matrix(self, values: Mapping[Variable, Floats]) -> Floats:
        coded = {variable: self.scales[variable].columns(each) for variable, each in values.items()}
        ones = np.ones((len(next(iter(values.values()))), 1))
        blocks = [ones]
        for term in self.formula.terms:
            block = ones
            for variable in term:
                block = (block[:, :, None] * coded[variable][:, None]).reshape(len(ones), -1)
            blocks.append(block)
        return np.hstack(blocks)

    def grid(self, points: Mapping[Variable, Floats]) -> Floats:
        """Rows for each combination of these points (first axis), with every combination of the
        other factors' levels (second axis) and the other numbers at their means.
        """
        others = {v: scale.typical for v, scale in self.scales.items() if v not in points}
        axes = {**points, **others}
        mesh = np.meshgrid(*axes.values(), indexing="ij")
        rows = self.matrix({v: values.ravel() for v, values in zip(axes, mesh, strict=True)})
        return rows.reshape(math.prod(map(len, points.values())), -1, rows.shape[1])

    def hypothesis(self, term: Crossing) -> Floats:
        """With this coding, a Type III test is the test of a term's own coefficients."""
        return np.eye(len(self._owners))[[owner == term for owner in self._owners]]

    @property
    def within(self) -> Flags:
        return np.array([any(self.scales[v].within for v in term) for term in self._owners])

    @property
    def numeric(self) -> Flags:
        numbers = {v for v, scale in self.scales.items() if isinstance(scale, Number)}
        return np.array([bool(numbers.intersection(term)) for term in self._owners])

    def require_estimable(self, values: Mapping[Variable, Floats], design: Floats) -> None:
        """Name the first term that these rows cannot tell from those before it, and the cause."""
        triangle = np.asarray(np.linalg.qr(design, mode="r"))

        def short(terms: list[Crossing]) -> int:
            kept = triangle[:, [owner in ((), *terms) for owner in self._owners]]
            return int(kept.shape[1] - np.linalg.matrix_rank(kept, rtol=1e-7))

        terms = list(self.formula.terms)
        if not short(terms):
            return
        last = next(place for place in range(len(terms)) if short(terms[: place + 1]))
        term, causes = terms[last], terms[:last]
        for other in reversed(terms[:last]):
            if short([*(rest := [each for each in causes if each != other]), term]):
                causes = rest
        cause = self._empty_cell(term, values) or (
            f"it is confounded with {listed(map(term_name, causes))}, so the data cannot tell them "
            "apart"
            if causes
            else "it does not vary"
        )
        raise InputError(
            f"In “{self.formula.text}”, {term_name(term)} cannot be estimated: {cause}."
        )

    def _empty_cell(self, term: Crossing, values: Mapping[Variable, Floats]) -> str | None:
        factors = {v: scale for v in term if isinstance(scale := self.scales[v], Factor)}
        seen = set(zip(*(values[v].astype(int).tolist() for v in factors), strict=True))
        for cell in product(*(range(len(scale.levels)) for scale in factors.values())):
            if cell and cell not in seen:
                levels = zip(factors.items(), cell, strict=True)
                return f"no row has {listed(f'{v} = {s.levels[i]}' for (v, s), i in levels)}"
        return None

    def _width(self, term: Crossing) -> int:
        return math.prod(self.scales[variable].width for variable in term)

    @cached_property
    def _owners(self) -> list[Crossing]:
        """The term of each column."""
        return [(), *(term for term in self.formula.terms for _ in range(self._width(term)))]
