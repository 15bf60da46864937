"""The paper's verbal claims, each checked against a reproduction's own numbers."""

import math
from itertools import pairwise
from typing import NamedTuple

from analysis.demonstration.experiments import CoinPoint, Reproduction
from analysis.demonstration.table_one import table_rows

LINEAR_EXPONENT = 1.1  # Growth up to this power of 1/ε is counted as linear.


class Claim(NamedTuple):
    source: str
    claim: str
    holds: bool
    ours: str


def check_claims(results: Reproduction) -> list[Claim]:
    checks = (_coin, _bandit, _bitflip, _taxi, _sequential_gain, _sequential_parallel)
    return [check(results) for check in checks]


def growth_exponent(points: list[CoinPoint]) -> float:
    """The power of 1/ε that joins the first and last exact NSTD expectations."""
    first, last = points[0], points[-1]
    return math.log(
        last.exact.nstd_expected / first.exact.nstd_expected, first.epsilon / last.epsilon
    )


def _coin(results: Reproduction) -> Claim:
    exponents = {p: growth_exponent(points) for p, points in results.coin.items()}
    found = ", ".join(f"{exponent:.2f} at p = {p:g}" for p, exponent in exponents.items())
    return Claim(
        "Figure 1a, Theorem 3",
        "NSTD's expected flips grow only linearly in 1/ε",
        max(exponents.values()) <= LINEAR_EXPONENT,
        f"Exact exponents: {found}. NTD's is 2. Up to {LINEAR_EXPONENT} is counted as linear.",
    )


def _bandit(results: Reproduction) -> Claim:
    parallel_wins = {
        k: at["nstd-par"].mean < at["nstd-ind"].mean for k, at in results.bandit.items()
    }
    crossings = [(a, b) for a, b in pairwise(parallel_wins) if parallel_wins[a] != parallel_wins[b]]
    holds = len(crossings) == 1 and parallel_wins[crossings[0][1]]
    found = " and ".join(f"between k = {a} and {b}" for a, b in crossings) or "nowhere in our range"
    return Claim(
        "Figure 1b",
        "NSTD-IND beats NSTD-PAR with few arms, and loses with many",
        holds,
        f"They change places {found}.",
    )


def _bitflip(results: Reproduction) -> Claim:
    ordered = [
        at["nstd-ind"].mean < at["nstd-par"].mean < at["ntd-par"].mean
        for at in results.bitflip.values()
    ]
    return Claim(
        "Figure 1c",
        "NSTD-IND beats NSTD-PAR, which beats NTD",
        all(ordered),
        f"The means are in that order at {sum(ordered)} of {len(ordered)} sizes.",
    )


def _taxi(results: Reproduction) -> Claim:
    rows = table_rows(results)
    same = sum(row.literal.median == row.paper for row in rows)
    below = sum(row.paper < row.exact for row in rows)
    return Claim(
        "Table 1",
        "The STD approximation needs fewer steps than TD",
        all(
            std.literal.median < td.literal.median
            for td, std in zip(rows[::2], rows[1::2], strict=True)
        ),
        f"Of the paper's {len(rows)} values, {same} equal our literal median and {below} lie "
        "below our exact optimum, so its domain is encoded differently.",
    )


def _sequential_gain(results: Reproduction) -> Claim:
    at = results.sequential["planned"]
    gain = at["ntd-par"].mean / max(at["nstd-par"].mean, at["nstd-ind"].mean)
    return Claim(
        "Sequential Bitflip",
        "NSTD teachers beat the NTD teacher",
        gain > 1,
        f"NTD takes {gain:.1f} times as long as the slower NSTD teacher.",
    )


def _sequential_parallel(results: Reproduction) -> Claim:
    at = results.sequential["feed"]
    return Claim(
        "Sequential Bitflip",
        "The parallel teachers are all more efficient",
        max(at["ntd-par"].mean, at["nstd-par"].mean) < at["nstd-ind"].mean,
        f"With the feed, NSTD-PAR takes {at['nstd-par']} and NTD-PAR {at['ntd-par']}, against "
        f"NSTD-IND's {at['nstd-ind']}.",
    )
