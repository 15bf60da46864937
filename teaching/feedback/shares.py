"""What share of a population holds each assumption, when each person's is uncertain."""

import numpy as np

from teaching.feedback.imagined import Floats, Whole

PRIOR = 0.5
"""Jeffreys' prior on the shares: half a person for each assumption."""
WARM_UP, DRAWS = 100, 2000


def estimate_shares(likelihoods: Floats, groups: Whole) -> Floats:
    """By group and assumption: the posterior mean share, and the ends of its 95% interval.

    A row of `likelihoods` is a person, with NaN for an assumption that was not tried. Counting best
    fits would treat a near tie as a certainty, so this samples everyone's assumption and the shares
    in turn (Gibbs sampling), from a fixed seed.
    """
    rng = np.random.default_rng(0)
    known = np.nan_to_num(likelihoods).T.copy()
    kinds, count = len(known), int(groups.max()) + 1
    tried = np.array([np.bincount(groups, ~np.isnan(each), count) > 0 for each in likelihoods.T])
    up_to = np.tri(kinds)
    shares, draws = tried.astype(float), []
    for _ in range(WARM_UP + DRAWS):
        below = up_to @ (known * shares.take(groups, axis=1))
        held = (below < rng.random(len(groups)) * below[-1]).sum(axis=0)
        people = np.bincount(held * count + groups, minlength=kinds * count).reshape(kinds, count)
        shares = rng.standard_gamma(people + PRIOR) * tried
        draws.append(shares / shares.sum(axis=0))
    kept = np.array(draws[WARM_UP:])
    found = np.stack([kept.mean(axis=0), *np.quantile(kept, [0.025, 0.975], axis=0)])
    return np.where(tried, found, np.nan).T
