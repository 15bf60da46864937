"""Cluster-robust errors, which hold however much an effect differs between people.

They are the bias-reduced kind (CR2; Bell and McCaffrey, 2002), with the degrees of freedom of an
approximate Hotelling's test (Pustejovsky and Tipton, 2018). In a balanced linear design that is
the paired t test, or Hotelling's own.
"""

from functools import partial

import numpy as np

from analysis.models.fit import Errors, Fit
from analysis.models.sample import Floats, Indices, Layouts

ROBUST = "cluster-robust"


def robust_errors(fit: Fit, layouts: Layouts) -> Errors:
    scores, information, inverse = fit.contributions()
    size = information.shape[2]
    # Where everyone's information sums to the identity, a person's own is their leverage.
    values, vectors = np.linalg.eigh(np.einsum("l,slij->sij", layouts.people, information))
    roots = np.sqrt(np.maximum(values, 1e-15 * values[:, -1:]))[:, None]
    whiten, restore = vectors / roots, vectors * roots
    leverage = whiten.swapaxes(1, 2)[:, None] @ information @ whiten[:, None]
    shares, axes = np.linalg.eigh(leverage)
    # A fit leans towards each person, and so shrinks their residual. This undoes that.
    stretch = np.where(shares < 1 - 1e-6, 1 / np.sqrt(np.maximum(1 - shares, 1e-6)), 0)
    correction = (axes * stretch[:, :, None]) @ axes.swapaxes(2, 3)
    on_scores = restore[:, None] @ correction @ whiten.swapaxes(1, 2)[:, None]
    corrected = np.einsum("snij,snj->sni", on_scores[:, layouts.of_person], scores[..., :size])
    influence = np.concatenate([corrected, scores[..., size:]], axis=2) @ inverse
    reference = partial(_hotelling, whiten, leverage, leverage @ correction, layouts.people)
    return Errors(ROBUST, influence.swapaxes(1, 2) @ influence, reference)


@np.errstate(divide="ignore", invalid="ignore")
def _hotelling(
    whiten: Floats, leverage: Floats, corrected: Floats, people: Indices, weights: Floats
) -> tuple[Floats, Floats]:
    """Match the total variance of the estimated covariance to that of a Wishart matrix."""
    q, (sets, layouts, size, _) = len(weights), leverage.shape
    tested = np.linalg.qr((weights[:, :size] @ whiten).swapaxes(1, 2))[0][:, None]
    own, shared = tested.swapaxes(2, 3) @ leverage @ tested, corrected @ tested

    def spread(blocks: Floats) -> Floats:
        return np.asarray(
            ((blocks**2).sum(axis=(2, 3)) + np.einsum("slii->sl", blocks) ** 2) @ people
        )

    flat = shared.reshape(sets, layouts, -1)
    pairs = ((flat * people[:, None]).swapaxes(1, 2) @ flat).reshape(sets, size, q, size, q)
    all_pairs = (pairs * (pairs + pairs.swapaxes(2, 4))).sum(axis=(1, 2, 3, 4))
    df = q * (q + 1) / (spread(own) + all_pairs - spread(shared.swapaxes(2, 3) @ shared))
    return df - q + 1, (df - q + 1) / df
