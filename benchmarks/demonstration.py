"""Time `pawlab demonstrate`, and check the known values that are too slow for the tests.

    python -m benchmarks.demonstration [times] [values]

Exits non-zero if a target is missed or a value is wrong.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from teaching.demonstration.bandit import nstd_ind_expected, simulate_bandit
from teaching.demonstration.coin import teach_coin
from teaching.demonstration.sequential_bitflip import Routing, SequentialBitflip
from teaching.demonstration.stopping import Simulated
from teaching.demonstration.taxi.domain import ACTIONS

Check = tuple[str, str, str, bool]  # What, ours, the target, and whether it is met.

# Each command with its target in seconds, where it has one.
COMMANDS = {
    "taxi": 5,
    "taxi --size 11": None,
    "score short.txt": None,
    "score long.txt": None,
    "score short.txt --draw lesson.png": None,
    "coin --p 0.37 --epsilon 0.01": None,
    "bandit": None,
    "bitflip": None,
    "bitflip --sequential": None,
    "dimension --family intervals --size 44": None,
    "reproduce": 120,
}
# For each bias: exact flips at ε = 0.005 and 0.002, and the exponent from 0.1 to 0.002.
COIN = {
    0.5: (201.985002, 491.3510, 0.94),
    0.3: (619.253493, 1696.8285, 1.23),
    0.37: (787.251681, 2570.9832, 1.32),
    0.381966: (868.913434, 2920.3017, 1.36),
}
# The rest are means and standard errors from an independent simulation.
BANDIT = {50: ((4835, 0), (6726, 28)), 100: ((9686, 0), (7973, 18))}
SEQUENTIAL: dict[tuple[float, Routing], tuple[tuple[int, int], ...]] = {
    (0.5, "feed"): ((13515, 16), (914, 33), (1338, 47)),
    (0.5, "planned"): ((13228, 16), (1131, 37), (1338, 47)),
    (0.25, "feed"): ((17149, 31), (1063, 34), (1162, 37)),
    (0.75, "feed"): ((9191, 8), (678, 20), (1346, 43)),
    (0.9, "feed"): ((6595, 5), (372, 10), (810, 24)),
}


def times() -> Iterator[Check]:
    with tempfile.TemporaryDirectory() as folder:
        for name, steps in (("short.txt", 60), ("long.txt", 10_000)):
            lesson = Random(0).choices(ACTIONS, k=steps)
            Path(folder, name).write_text("\n".join(map(str, lesson)), "utf-8")
        for command, target in COMMANDS.items():
            arguments = [sys.executable, "-m", "app", "demonstrate", *command.split()]
            began = time.perf_counter()
            subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
            took = time.perf_counter() - began
            goal = f"under {target} s" if target else ""
            yield command, f"{took:.2f} s", goal, took < (target or math.inf)


def exactly(what: str, ours: float, known: float, decimals: int) -> Check:
    return what, f"{ours:.{decimals}f}", f"{known:.{decimals}f}", round(ours, decimals) == known


def near(what: str, ours: Simulated, known: tuple[int, int]) -> Check:
    mean, error = known
    close = abs(ours.mean - mean) < 4 * math.hypot(ours.standard_error, error)
    return what, str(ours), f"{mean:,} ± {error}" if error else f"about {mean:,}", close


def values() -> Iterator[Check]:
    for p, (fine, finest, exponent) in COIN.items():
        coarse, middle, last = (teach_coin(p, epsilon, 0.05) for epsilon in (0.1, 0.005, 0.002))
        yield exactly(f"coin, p = {p}, ε = 0.005", middle.nstd_expected, fine, 6)
        yield exactly(f"coin, p = {p}, ε = 0.002", last.nstd_expected, finest, 4)
        growth = math.log(last.nstd_expected / coarse.nstd_expected, 50)
        yield exactly(f"coin, p = {p}, exponent", growth, exponent, 2)
    yield exactly("coin, NTD, ε = 0.005", middle.ntd, 73778, 0)
    yield exactly("coin, NTD, ε = 0.002", last.ntd, 461110, 0)
    for arms, (individual, parallel) in BANDIT.items():
        pulls = simulate_bandit(arms, 1 / 45, 0.05, runs=500)
        yield near(f"bandit, k = {arms}, NSTD-IND", pulls["nstd-ind"], individual)
        yield near(f"bandit, k = {arms}, NSTD-PAR", pulls["nstd-par"], parallel)
    for arms, winner in ((100, "IND"), (200, "PAR")):
        together = simulate_bandit([0.5] * arms, 1 / 45, 0.05, runs=50)["nstd-par"].mean
        ours = "PAR" if together < nstd_ind_expected([0.5] * arms, 1 / 45, 0.05) else "IND"
        yield f"bandit, {arms} fair arms, quicker NSTD", ours, winner, ours == winner
    for (p, routing), row in SEQUENTIAL.items():
        steps = SequentialBitflip(10, {5: p, 8: p}).simulate(routing=routing)
        for (strategy, result), known in zip(steps.items(), row, strict=True):
            yield near(f"Bitflip, p = {p}, {routing}, {strategy.upper()}", result, known)


def main() -> None:
    parts = {"times": times, "values": values}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    missed = 0
    for part in sys.argv[1:] or parts:
        for what, ours, target, met in parts[part]():
            print(f"{what:<42}{ours:>18}  {target:<16}{'' if met else 'MISSED'}", flush=True)
            missed += not met
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
