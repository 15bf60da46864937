"""Bitflip as an MDP: from an empty register, the teacher must flip and shift to each input."""

from collections.abc import Mapping
from random import Random
from typing import Literal

from teaching.demonstration.bitflip import (
    STRATEGIES,
    BitStep,
    ShiftProtocol,
    Strategy,
    informative,
    share_of_error,
)
from teaching.demonstration.heuristic import HeuristicTeacher, draw_outcome
from teaching.demonstration.limits import Number, no_progress, probability, require_between
from teaching.demonstration.mdp import Curriculum, Mdp, Step
from teaching.demonstration.stopping import MAX_RUNS, Simulated
from teaching.errors import InputError
from teaching.progress import Progress

MAX_BITS = 12
MAX_NOISY_BITS = 4
LEAST_CHANCE = 0.05  # Below this, a bit is a wall that the bits above it wait behind.
MAX_LESSON_STEPS = 1_000_000
MAX_TOTAL_STEPS = 50_000_000  # If every run were as long as the NTD lesson.
NTD_RUNS = 50  # The NTD lesson is long and its length hardly varies, so this many runs are enough.
_PILOT_SAMPLES = 20

FLIP, SHIFT = 0, 1
Routing = Literal["planned", "feed"]
ROUTINGS: tuple[Routing, ...] = ("planned", "feed")


def paper_noisy_bits(bits: int) -> list[int]:
    """The middle bit and the one before last: 5 and 8 of ten, counted from 0."""
    return sorted({bits // 2, bits - 2})


def alternating_feed(register: int) -> int:
    """Feed in 0101...: shift if bits 0 and 1 differ, else flip."""
    return SHIFT if informative(register, [1]) else FLIP


class SequentialBitflip:
    """`noisy` gives p_i for the bits to be taught; the others always shift, and are known."""

    def __init__(
        self, bits: int, noisy: Mapping[int, Number], epsilon: Number = 0.3, delta: Number = 0.05
    ) -> None:
        require_between("The number of bits", bits, 2, MAX_BITS)
        require_between("The number of noisy bits", len(noisy), 1, MAX_NOISY_BITS)
        self.bits = bits
        self.chances = {bit: probability("p", chance) for bit, chance in noisy.items()}
        for bit, chance in self.chances.items():
            require_between("A noisy bit", bit, 0, bits - 1)
            if float(chance) < LEAST_CHANCE:
                raise InputError(f"A sequential lesson needs p of at least {LEAST_CHANCE}.")
        self.accuracy, self.cap = share_of_error(bits, epsilon, delta)
        self.curriculum = Curriculum(
            Mdp(0, ("flip", "shift"), self._move),
            lambda register, action: informative(register, noisy) if action == "shift" else (),
        )
        self._teacher = HeuristicTeacher(self.curriculum)

    def _move(self, register: int, action: str) -> dict[int, float]:
        if action == "flip":
            return {register ^ 1: 1.0}
        outcomes = {register << 1 & (1 << self.bits) - 1: 1.0}
        for bit in informative(register, self.chances):
            works = float(self.chances[bit])
            outcomes = {
                after ^ stuck << bit: chance * (1 - works if stuck else works)
                for after, chance in outcomes.items()
                for stuck in (0, 1)
            }
        return outcomes

    def lesson(
        self, strategy: Strategy, *, routing: Routing = "planned", seed: int = 0
    ) -> list[BitStep]:
        """`planned` is Algorithm 1; with `feed`, the parallel teachers alternate blindly."""
        self._check_size(routing, runs=1)
        return self._teach(strategy, routing, seed, self.cap)[0]

    def simulate(
        self,
        *,
        routing: Routing = "planned",
        runs: int = 500,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> dict[Strategy, Simulated]:
        require_between("The number of runs", runs, 2, MAX_RUNS)
        self._check_size(routing, runs)
        steps: dict[Strategy, list[int]] = {strategy: [] for strategy in STRATEGIES}
        taught: dict[Strategy, list[bool]] = {strategy: [] for strategy in STRATEGIES}
        for run in range(runs):
            progress(run, runs)
            for strategy in STRATEGIES:
                if strategy == "ntd-par" and run >= NTD_RUNS:
                    continue
                lesson, protocol = self._teach(strategy, routing, seed * MAX_RUNS + run, self.cap)
                steps[strategy].append(len(lesson))
                taught[strategy].append(protocol.learner.within(self.chances, self.accuracy))
        return {strategy: Simulated.of(steps[strategy], taught[strategy]) for strategy in steps}

    def _check_size(self, routing: Routing, runs: int) -> None:
        """Refuse a job that a short pilot lesson shows to be too long."""
        pilot, _ = self._teach("ntd-par", routing, 0, _PILOT_SAMPLES)
        steps = len(pilot) * self.cap // _PILOT_SAMPLES
        if steps > MAX_LESSON_STEPS:
            raise InputError(
                f"The NTD lesson would take about {steps:,} steps; the limit is "
                f"{MAX_LESSON_STEPS:,}. Raise epsilon or p."
            )
        if steps * runs > MAX_TOTAL_STEPS:
            raise InputError(
                f"{runs:,} runs of up to {steps:,} steps is over the limit of {MAX_TOTAL_STEPS:,} "
                f"in all. Raise epsilon, or use at most {MAX_TOTAL_STEPS // steps:,} runs."
            )

    def _teach(
        self, strategy: Strategy, routing: Routing, seed: int, cap: int
    ) -> tuple[list[BitStep], ShiftProtocol]:
        if routing not in ROUTINGS:
            raise InputError(f"Unknown routing {routing!r}. Choose from {', '.join(ROUTINGS)}.")
        protocol = ShiftProtocol(strategy, self.chances, self.accuracy, cap)
        if routing == "planned" or strategy == "nstd-ind":
            return self._teacher.lesson(protocol, seed=seed), protocol
        mdp, rng, lesson = self.curriculum.mdp, Random(seed), []
        feed = [alternating_feed(register) for register in mdp.states]
        state = 0
        while protocol.untaught:
            before, action = state, feed[state]
            state = draw_outcome(mdp, before, action, rng)
            lesson.append(Step(mdp.states[before], mdp.actions[action], mdp.states[state]))
            protocol.observe(lesson[-1], self.curriculum.shows[before][action])
        return lesson, protocol
