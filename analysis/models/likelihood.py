"""The likelihood of a logistic model with a random intercept, integrated numerically.

What the data say about a person's intercept depends only on their layout and their number of
successes, so each such pair is integrated once, however many people share it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from analysis.models.newton import Surface
from analysis.models.sample import Floats, Indices, Sample

REACH = 6.5
"""The grid covers this many SDs on each side."""
CACHED = 200_000
"""About as many numbers as a processor's cache holds."""
NEGLIGIBLE = -60.0
"""Far below this log weight come numbers so small that arithmetic on them is slow."""


class Moments(NamedTuple):
    """In each layout's own coordinates, with the participant SD as the last."""

    loglik: Floats
    scores: Floats
    """For each layout and tally, less the part that is linear in the outcomes."""
    information: Floats
    """For each layout, summed over its people."""


@dataclass(frozen=True)
class Likelihood:
    repeats: Floats
    loadings: Floats
    basis: Floats
    """A layout's rows are `loadings @ basis`, in as few coordinates as they need."""
    tallies: Floats
    people: Floats
    """How many people had each tally of successes. Both have axes (data set, layout, tally)."""
    slots: Indices
    """Where each person's tally is on that last axis."""
    observed: Floats
    """Successes, weighted by each column and summed for each person."""
    observed_total: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Likelihood":
        layouts, tally = sample.layouts, sample.totals.sum(axis=2).astype(int)
        shape = len(tally), len(layouts.rows), tally.max() + 1
        keys = np.ravel_multi_index((np.arange(shape[0])[:, None], layouts.of_person, tally), shape)
        heads = np.bincount(keys.ravel(), minlength=np.prod(shape)).reshape(shape)
        slots = np.cumsum(heads > 0, axis=2).ravel()[keys] - 1
        tallies = np.argsort(heads == 0, axis=2, kind="stable")[:, :, : slots.max() + 1]
        people = np.take_along_axis(heads, tallies, axis=2).astype(float)
        loadings, basis = np.linalg.qr(layouts.rows)
        with_sd = np.pad(basis, ((0, 0), (0, 1), (0, 1)))
        with_sd[:, -1, -1] = 1
        observed = np.pad(sample.by_column(sample.totals), ((0, 0), (0, 0), (0, 1)))
        counts = tallies.astype(float), people, slots
        return cls(layouts.repeats, loadings, with_sd, *counts, observed, observed.sum(axis=1))

    def surface(self, sets: Indices, parameters: Floats) -> Surface:
        found = self.moments(sets, parameters)
        basis = self.basis.reshape(-1, parameters.shape[1])
        scores = (self.people[sets][:, :, None, :] @ found.scores).reshape(len(sets), -1)
        observed = self.observed_total[sets]
        return Surface(
            found.loglik.sum(axis=1) + (observed * parameters).sum(axis=1),
            observed + scores @ basis,
            basis.T @ (found.information @ self.basis).reshape(len(sets), *basis.shape),
        )

    def moments(self, sets: Indices, parameters: Floats) -> Moments:
        """Integrate each data set on a grid that is as fine as its own SD needs."""
        # Even spacing suits the sharp edge that a wide spread of logits gives the integrand.
        # It must resolve both that edge, and the narrowest peak that a person's data can make.
        sharpness = np.sqrt(1 + parameters[:, -1] ** 2 * (1 + self.repeats.sum(axis=1).max() / 4))
        grades = np.ceil(np.log(sharpness) / np.log(1.25))
        order, parts = [], []
        for grade in np.unique(grades):
            nodes = np.linspace(-REACH, REACH, int(2 * REACH * 1.25**grade) + 4)
            chosen = np.flatnonzero(grades == grade)
            batches = min(len(chosen) * self.people[0].size * len(nodes) // CACHED + 1, len(chosen))
            for batch in np.array_split(chosen, batches):
                order.append(batch)
                parts.append(self._by_layout(sets[batch], parameters[batch], nodes))
        back = np.argsort(np.concatenate(order))
        return Moments(*(np.concatenate(each)[back] for each in zip(*parts, strict=True)))

    def _by_layout(self, sets: Indices, parameters: Floats, z: Floats) -> Moments:
        """A few layouts at a time, since with trials for rows each person may have their own."""
        step = 5 * CACHED // (len(sets) * self.repeats.shape[1] * len(z)) + 1
        starts = range(0, len(self.repeats), step)
        parts = (self._integrate(sets, slice(at, at + step), parameters, z) for at in starts)
        return Moments(*(np.concatenate(each, axis=1) for each in zip(*parts, strict=True)))

    def _integrate(self, sets: Indices, layouts: slice, parameters: Floats, z: Floats) -> Moments:
        tallies, people = self.tallies[sets, layouts], self.people[sets, layouts]
        loadings, repeats = self.loadings[layouts], self.repeats[layouts, :, None]
        rows = loadings @ self.basis[layouts, :-1]
        shifts = (parameters[:, -1, None] * z)[:, None, None, :]
        logits = np.tensordot(parameters, rows, (1, 2))[..., None] + shifts
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        chances = np.exp(logits - softplus)

        # Each node's share of the integral, for each layout and tally.
        shares = tallies[..., None] * shifts
        shares += log_softmax(-(z**2) / 2) - (repeats * softplus).sum(axis=2, keepdims=True)
        peak = shares.max(axis=3, keepdims=True)
        shares -= peak
        np.exp(np.maximum(shares, NEGLIGIBLE, out=shares), out=shares)
        mass = shares.sum(axis=3, keepdims=True)
        shares *= 1 / mass
        loglik = (people * (peak + np.log(mass))[..., 0]).sum(axis=2)

        # At a node the SD is the coefficient of z. A score there is `tally * z` in the last
        # coordinate, less `expected`; the information is its mean curvature less its variance.
        successes = repeats * chances
        expected = np.concatenate(
            [loadings.swapaxes(1, 2) @ successes, z * successes.sum(axis=2, keepdims=True)], 2
        )
        scores = -(shares @ expected.swapaxes(2, 3))
        scores[..., -1] += tallies * (shares @ z)
        weighted = np.stack([people, people * tallies, people * tallies**2], axis=2) @ shares
        heads, firsts, seconds = np.moveaxis(weighted, 2, 0)
        curvature = (successes * (1 - chances) * heads[:, :, None]) @ np.vander(z, 3, True)
        information = (scores * people[..., None]).swapaxes(2, 3) @ scores
        information -= (expected * heads[:, :, None]) @ expected.swapaxes(2, 3)
        cross = (expected @ (firsts * z)[..., None])[..., 0]
        cross[..., :-1] += (curvature[:, :, None, :, 1] @ loadings)[:, :, 0]
        information[..., -1, :] += cross
        information[..., :, -1] += cross
        information[..., -1, -1] += curvature[..., 2].sum(axis=2) - seconds @ z**2
        bent = loadings * curvature[..., :1]
        information[..., :-1, :-1] += bent.swapaxes(2, 3) @ loadings
        return Moments(loglik, scores, information)
