"""Data as the models take them: people grouped by the rows of the design that they met.

Outcomes have a leading axis of data sets. A report fits one, and a power analysis thousands with
the same code. What cannot be estimated is NaN, which compares as not significant.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Layouts:
    """A layout is the distinct rows of the design matrix that a person met, and how often."""

    rows: Floats
    """Axes (layout, row, column). The first column is the intercept."""
    repeats: Floats
    """Axes (layout, row). Zero pads a layout that has fewer rows than the longest."""
    of_person: Indices
    within: Flags
    """For each column, whether it changes within a person."""
    numeric: Flags
    """For each column, whether it comes from a number and not from factors alone."""

    @cached_property
    def people(self) -> Indices:
        return np.bincount(self.of_person)

    @cached_property
    def sizes(self) -> Floats:
        """The observations of one person, in each layout."""
        return np.asarray(self.repeats.sum(axis=1))

    @cached_property
    def centres(self) -> Floats:
        """The mean row of each layout."""
        return np.asarray(np.einsum("lm,lmp->lp", self.repeats / self.sizes[:, None], self.rows))

    @property
    def repeated(self) -> bool:
        return bool(self.sizes.max() > 1)

    @property
    def between_df(self) -> int:
        return len(self.of_person) - int((~self.within).sum())

    @cached_property
    def smallest_group(self) -> float:
        """The people behind the least certain group mean: in a full factorial, the least cell."""
        groups = self.centres[:, ~self.within & ~self.numeric]
        inverse = np.linalg.inv((groups.T * self.people) @ groups)
        leverage = ((groups @ inverse) * groups).sum(axis=1).max()
        return round(float(min(1 / leverage, len(self.of_person) / (~self.within).sum())), 6)


@dataclass(frozen=True)
class Sample:
    layouts: Layouts
    totals: Floats
    """The outcome summed over repeats. Axes (data set, person, row of their layout)."""
    scatter: Floats
    """For each data set, the squared distances of repeats from their own mean, summed."""

    def select(self, chosen: Flags) -> "Sample":
        return replace(self, totals=self.totals[chosen], scatter=self.scatter[chosen])

    @cached_property
    def means(self) -> Floats:
        """Each person's mean outcome."""
        return np.asarray(self.totals.sum(axis=2) / self.layouts.sizes[self.layouts.of_person])

    def by_column(self, values: Floats) -> Floats:
        """Values like `totals`, weighted by each column and summed for each person."""
        rows = self.layouts.rows[self.layouts.of_person]
        return np.asarray((values.swapaxes(0, 1) @ rows).swapaxes(0, 1))


def group_people(
    person: Indices, cell: Indices, outcome: Floats, design: Floats, within: Flags, numeric: Flags
) -> Sample:
    """One data set, from each observation's person and row of `design`, in whatever order."""
    pairs, pair, repeats = np.unique(
        person * len(design) + cell, return_inverse=True, return_counts=True
    )
    totals = np.bincount(pair, outcome)
    scatter = ((outcome - (totals / repeats)[pair]) ** 2).sum()
    owner, cells = np.divmod(pairs, len(design))
    place = np.arange(len(pairs)) - np.searchsorted(owner, owner)
    padded = np.zeros((owner[-1] + 1, 3, place.max() + 1))
    padded[owner, :, place] = np.column_stack([cells, repeats, totals])
    # Sorted, so that a permutation test does not depend on the order of a table's rows.
    padded = padded[np.lexsort(padded.reshape(len(padded), -1).T)]
    kinds, of_person = np.unique(padded[:, :2], axis=0, return_inverse=True)
    rows = design[kinds[:, 0].astype(int)]
    layouts = Layouts(rows, kinds[:, 1], of_person.ravel(), within, numeric)
    return Sample(layouts, padded[None, :, 2], np.array([scatter]))
