"""Rerun the paper's experiments. `Settings` holds every choice; none was fitted to its results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from teaching.demonstration.bandit import Strategy as BanditStrategy
from teaching.demonstration.bandit import simulate_bandit
from teaching.demonstration.bitflip import Strategy, simulate_supervised
from teaching.demonstration.coin import CoinLesson, simulate_coin, teach_coin
from teaching.demonstration.limits import no_progress
from teaching.demonstration.sequential_bitflip import (
    ROUTINGS,
    Routing,
    SequentialBitflip,
    paper_noisy_bits,
)
from teaching.demonstration.stopping import Simulated
from teaching.demonstration.taxi.curriculum import Teacher
from teaching.demonstration.taxi.domain import ACTION_SETS, Taxi
from teaching.demonstration.taxi.lessons import TIE_BREAKS, Baseline, baselines
from teaching.progress import Progress

Job = TypeVar("Job")


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    delta: float = 0.05
    coin_biases: tuple[float, ...] = (0.5, 0.37)
    coin_epsilons: tuple[float, ...] = (0.1, 0.05, 0.02, 0.01, 0.005)
    coin_runs: int = 1000
    bandit_arms: tuple[int, ...] = (2, 5, 10, 20, 50, 100, 200)
    bandit_epsilon: float = 1 / 45
    bandit_runs: int = 1000
    bitflip_bits: tuple[int, ...] = (2, 3, 5, 7, 10, 15, 20)
    bitflip_p: float = 0.5
    bitflip_epsilon: float = 0.3
    bitflip_runs: int = 500
    sequential_bits: int = 10
    sequential_runs: int = 1000
    taxi_size: int = 5
    tie_breaks: int = TIE_BREAKS


QUICK = Settings(
    coin_epsilons=(0.1, 0.05, 0.02),
    coin_runs=100,
    bandit_arms=(2, 10, 100),
    bandit_runs=20,
    bitflip_bits=(2, 5, 10),
    bitflip_runs=50,
    sequential_runs=5,
    tie_breaks=10,
)


@dataclass(frozen=True)
class CoinPoint:
    epsilon: float
    exact: CoinLesson
    simulated: Simulated


@dataclass(frozen=True)
class Reproduction:
    settings: Settings
    coin: dict[float, list[CoinPoint]]  # By bias.
    bandit: dict[int, dict[BanditStrategy, Simulated]]  # By number of arms.
    bitflip: dict[int, dict[Strategy, Simulated]]  # By number of bits.
    sequential: dict[Routing, dict[Strategy, Simulated]]
    taxi: dict[str, dict[Teacher, Baseline]]  # By action set.


def run_experiments(settings: Settings, progress: Progress = no_progress) -> Reproduction:
    s = settings
    total = sum(map(len, (s.coin_biases, s.bandit_arms, s.bitflip_bits, ROUTINGS, ACTION_SETS)))
    started = count()
    seeds = count(s.seed * 1000)  # One for each simulated point, so that they are independent.

    def each(jobs: Iterable[Job]) -> Iterator[Job]:
        for job in jobs:
            progress(next(started), total)
            yield job

    def coin_point(p: float, epsilon: float) -> CoinPoint:
        simulated = simulate_coin(p, epsilon, s.delta, runs=s.coin_runs, seed=next(seeds))
        return CoinPoint(epsilon, teach_coin(p, epsilon, s.delta), simulated)

    noisy = dict.fromkeys(paper_noisy_bits(s.sequential_bits), s.bitflip_p)
    register = SequentialBitflip(s.sequential_bits, noisy, s.bitflip_epsilon, s.delta)
    taxi = Taxi(s.taxi_size)
    return Reproduction(
        settings,
        coin={p: [coin_point(p, e) for e in s.coin_epsilons] for p in each(s.coin_biases)},
        bandit={
            arms: simulate_bandit(
                arms, s.bandit_epsilon, s.delta, runs=s.bandit_runs, seed=next(seeds)
            )
            for arms in each(s.bandit_arms)
        },
        bitflip={
            bits: simulate_supervised(
                [s.bitflip_p] * bits,
                s.bitflip_epsilon,
                s.delta,
                runs=s.bitflip_runs,
                seed=next(seeds),
            )
            for bits in each(s.bitflip_bits)
        },
        sequential={
            routing: register.simulate(routing=routing, runs=s.sequential_runs, seed=s.seed)
            for routing in each(ROUTINGS)
        },
        taxi={
            actions: baselines(taxi, actions, tie_breaks=s.tie_breaks, seed=s.seed)
            for actions in each(ACTION_SETS)
        },
    )
