"""The noisy Bitflip DBN, and teaching it when the teacher may choose every input.

A register is an int, bit 0 lowest. `flip` toggles bit 0. `shift` updates all bits at once: with
probability p_i, bit i takes the old value of the bit below (0 for bit 0), or else keeps its own.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Literal

from teaching.demonstration.bandit import MAX_ARMS, simulate_bandit
from teaching.demonstration.limits import (
    Number,
    no_progress,
    probability,
    require_between,
    tolerance,
)
from teaching.demonstration.mdp import Items, Step
from teaching.demonstration.stopping import Band, Simulated, sample_cap
from teaching.errors import InputError
from teaching.progress import Progress

Strategy = Literal["ntd-par", "nstd-par", "nstd-ind"]
STRATEGIES: tuple[Strategy, ...] = ("ntd-par", "nstd-par", "nstd-ind")
BitStep = Step[int, str]


def informative(register: int, bits: Iterable[int]) -> list[int]:
    """The bits whose shift can be seen to work or fail: the incoming value is not their own."""
    differing = register ^ register << 1
    return [bit for bit in bits if differing >> bit & 1]


def parallel_input(bits: int) -> int:
    """Alternating, with bit 0 on: informative for every bit."""
    return sum(1 << bit for bit in range(0, bits, 2))


def individual_input(bit: int) -> int:
    """Ones below the bit and zeros from it up: informative for it and for bit 0 alone."""
    return (1 << bit) - 1


class ShiftLearner:
    """Estimates each unknown p_i as the share of its informative shifts that worked."""

    def __init__(self, bits: Iterable[int]) -> None:
        self.samples = dict.fromkeys(bits, 0)
        self.successes = dict(self.samples)

    def observe(self, step: BitStep) -> None:
        if step.action == "shift":
            for bit in informative(step.state, self.samples):
                self.samples[bit] += 1
                self.successes[bit] += (step.state ^ step.next_state) >> bit & 1

    def within(self, chances: Mapping[int, Fraction], accuracy: Fraction) -> bool:
        return all(
            Band.around(chance, accuracy).holds(self.successes[bit], self.samples[bit])
            for bit, chance in chances.items()
        )


class ShiftProtocol:
    """A strategy's stopping rule. It watches a learner, and names the bits to work on.

    Every informative shift counts, so under NSTD a bit that was close can drift off again.
    """

    def __init__(
        self, strategy: Strategy, chances: Mapping[int, Fraction], accuracy: Fraction, cap: int
    ) -> None:
        if strategy not in STRATEGIES:
            raise InputError(f"Unknown strategy {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
        self.learner = ShiftLearner(chances)
        self._cap, self._stops_early = cap, strategy != "ntd-par"
        self._bands = {
            bit: Band.around(chances[bit], accuracy / 2) for bit in sorted(chances, reverse=True)
        }
        self._focus = {
            bit: frozenset([bit] if strategy == "nstd-ind" else chances) for bit in chances
        }
        self.untaught: Items = self._focus[max(chances)]

    def observe(self, step: BitStep, shown: Items) -> None:
        if not shown:
            return
        self.learner.observe(step)
        for bit, band in self._bands.items():
            samples = self.learner.samples[bit]
            close = self._stops_early and band.holds(self.learner.successes[bit], samples)
            if samples < self._cap and not close:
                self.untaught = self._focus[bit]
                return
        self.untaught = frozenset()


def share_of_error(bits: int, epsilon: Number, delta: Number) -> tuple[Fraction, int]:
    """The accuracy ε/n that each of n factors needs, and its Hoeffding count at δ/n."""
    accuracy = tolerance("Epsilon", epsilon) / bits
    return accuracy, sample_cap(accuracy, tolerance("Delta", delta) / bits)


def supervised_lesson(
    strategy: Strategy, chances: Sequence[Number], epsilon: Number, delta: Number, *, seed: int = 0
) -> list[BitStep]:
    """One lesson, example by example. `chances` are for bits 1 to n, above a reliable bit 0.

    Bit 0 is taken as known, since every individual input would sample it too.
    """
    require_between("The number of bits", len(chances), 1, MAX_ARMS)
    noisy = {bit: probability("p", chance) for bit, chance in enumerate(chances, 1)}
    protocol = ShiftProtocol(strategy, noisy, *share_of_error(len(noisy), epsilon, delta))
    rng, lesson = Random(seed), []
    while protocol.untaught:
        if strategy == "nstd-ind":
            before = individual_input(next(bit for bit in noisy if bit in protocol.untaught))
        else:
            before = parallel_input(len(noisy) + 1)
        shown = informative(before, noisy)
        changed = sum(1 << bit for bit in shown if rng.random() < noisy[bit])
        lesson.append(Step(before, "shift", (before ^ changed) & ~1))
        protocol.observe(lesson[-1], frozenset(shown))
    return lesson


def simulate_supervised(
    chances: Sequence[Number],
    epsilon: Number,
    delta: Number,
    *,
    runs: int = 500,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[Strategy, Simulated]:
    """Many supervised lessons. With free choice of input, the bits are arms with accuracy ε/n."""
    require_between("The number of bits", len(chances), 1, MAX_ARMS)
    accuracy, _ = share_of_error(len(chances), epsilon, delta)
    means = [probability("p", chance) for chance in chances]
    arms = simulate_bandit(means, accuracy, delta, runs=runs, seed=seed, progress=progress)
    return {strategy: arms[strategy] for strategy in STRATEGIES}
