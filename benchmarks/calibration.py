"""How often each default test rejects a true null hypothesis at alpha 0.05.

    python -m benchmarks.calibration [PART ...] [--simulations N]

It fails if a rate is above 6%, or at an ordinary size below 4%, by more than chance explains.
"""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.models.coding import Coding, Factor, Number
from analysis.models.effects import pair_weights, pairs_family
from analysis.models.fit import wald_test
from analysis.models.formula import parse_formula
from analysis.models.laplace import laplace_peak
from analysis.models.methods import infer
from analysis.models.plan import AnalysisPlan
from analysis.models.planned import carry_out
from analysis.models.sample import Layouts, Sample
from analysis.power.design import Crossed, Design
from analysis.power.population import Population

SDS = (0, 1, 1.67, 3)
AT_ONCE = 250
PERMUTATIONS = 399
RNG = np.random.default_rng(1)


class Row(NamedTuple):
    label: str
    rates: np.ndarray
    simulations: int
    ordinary: bool = False
    """Whether the test must also reject at least 4%."""
    default: bool = True


def rates(draw, binary, tests, simulations):
    """The share of `draw(count)`'s samples in which each of `tests(inference)` is significant."""
    found = []
    for _ in range(simulations // AT_ONCE):
        p = None
        for chosen, inference in infer(draw(AT_ONCE), binary, PERMUTATIONS):
            own = np.column_stack(tests(inference))
            p = np.empty((AT_ONCE, own.shape[1])) if p is None else p
            p[chosen] = own
        found.append(p < 0.05)
    return np.vstack(found).mean(axis=0)


def one_way(sizes, dogs, rate, sd, simulations):
    """The overall test, and whether any pair differs."""
    names = [f"c{place}" for place in range(len(sizes))]
    design = Design(dict.fromkeys(names, rate), sd, dogs, dict(zip(names, sizes, strict=True)))
    population = Population.of(design)
    pairs, family = pair_weights(len(sizes)) @ population.rows, pairs_family([len(sizes)])

    def tests(inference):
        smallest = np.fmin.reduce(inference.compare(pairs, family).p, axis=1)
        return [inference.test(np.eye(len(sizes))[1:]).p, smallest]

    return rates(lambda count: population.draw(sum(sizes), count, RNG), True, tests, simulations)


def paper(simulations) -> Iterator[Row]:
    """Five conditions of 61 with 3 dogs. Columns: participant SD 0, 1, 1.67, 3."""
    count = 3 * simulations
    overall, pairs = np.transpose([one_way([61] * 5, 3, 0.45, sd, count) for sd in SDS])
    yield Row("overall", overall, count, ordinary=True)
    yield Row("any pair", pairs, count, ordinary=True)
    laplace = []
    for sd in SDS:
        population = Population.of(Design(dict.fromkeys("abcde", 0.45), sd))
        peak = laplace_peak(population.draw(305, simulations, RNG))
        effects, inverse = peak.parameters[:, 1:-1], np.linalg.inv(peak.covariance[:, 1:-1, 1:-1])
        chi2 = np.einsum("si,sij,sj->s", effects, inverse, effects)
        laplace.append((chi2[peak.converged] > 9.4877).mean())
    yield Row("the paper's method (Laplace)", np.array(laplace), simulations, default=False)


def small(simulations) -> Iterator[Row]:
    """One factor. Columns: the overall test at each participant SD, then any pair at each."""
    for sizes, dogs, rate in (
        *(([each] * 2, 3, 0.45) for each in (3, 4, 7, 8, 16, 30)),
        *(([each] * 5, 3, 0.45) for each in (2, 4, 8, 15)),
        ([8, 40], 3, 0.45),
        ([8, 40], 3, 0.85),
        ([20] * 3, 3, 0.95),
        ([16] * 2, 1, 0.5),
        ([30] * 2, 1, 0.5),
        ([10] * 6, 1, 0.5),
        ([25] * 3, 1, 0.25),
        ([10, 10, 40], 1, 0.8),
        ([16] * 2, 2, 0.5),
        ([10] * 2, 8, 0.5),
        ([10] * 3, 20, 0.5),
    ):
        found = np.transpose([one_way(sizes, dogs, rate, sd, simulations) for sd in SDS])
        label = f"{'+'.join(map(str, sizes))} people, {dogs} dogs, {rate:.0%}"
        yield Row(label, found.ravel(), simulations)


def factorial(simulations) -> Iterator[Row]:
    """a * b. Columns: a, b and a:b; then, if b is within, b by a random intercept alone."""
    for people, within, levels, dogs, outcome in (
        (200, False, 2, 3, "yes or no"),
        (200, False, 2, 8, "yes or no"),
        (24, False, 3, 3, "yes or no"),
        (80, False, 2, 1, "yes or no"),
        (120, True, 2, 3, "yes or no"),
        (120, True, 3, 4, "yes or no"),
        (20, True, 2, 3, "yes or no"),
        (8, True, 2, 3, "yes or no"),
        (24, True, 2, 3, "90% yes"),
        (60, True, 2, 3, "90% yes"),
        (120, True, 3, 3, "number"),
        (8, True, 3, 3, "number"),
    ):
        factors = Crossed("a", ("1", "2")), Crossed("b", tuple("123"[:levels]), within)
        rate = 0.9 if outcome == "90% yes" else 0.45
        design = Design(dict.fromkeys("uvwxyz"[: 2 * levels], rate), 1.67, dogs, factors=factors)
        design = replace(design, effect_sd=1, residual_sd=1 if outcome == "number" else None)
        population = Population.of(design)
        terms = [population.coding.hypothesis(term) for term in design.formula.terms]

        def tests(inference, terms=terms):
            plain = wald_test(inference.fit, inference.fit.errors, terms[1]).p
            return [*(inference.test(each).p for each in terms), plain]

        def draw(count, population=population, people=people):
            return population.draw(people, count, RNG)

        found = rates(draw, design.binary, tests, simulations)
        label = f"{people} people, 2x{levels} {'mixed' if within else 'between'}, {outcome}"
        yield Row(f"{label}, {dogs} dogs", found[:3], simulations, ordinary=people > 100)
        if within:
            yield Row("  b, by a random intercept alone", found[3:], simulations, default=False)


def slopes(simulations) -> Iterator[Row]:
    """group * round. Columns: group, round and group:round, at each SD of people's slopes."""
    formula = parse_formula("outcome ~ group * round")
    for people, rounds, outcome in (
        (200, 3, "yes or no"),
        (100, 8, "yes or no"),
        (200, 3, "steps"),
        (100, 8, "rating"),
        (20, 8, "rating"),
    ):
        numbers = np.arange(rounds, dtype=float)
        scales = Factor(("a", "b")), Number(numbers.mean(), numbers.std(), numbers, within=True)
        coding = Coding(formula, dict(zip(formula.predictors, scales, strict=True)))
        rows = coding.grid({v: scale.points for v, scale in coding.scales.items()})
        group = np.arange(people) % 2
        shape = (2, rounds)
        layouts = Layouts(
            rows.reshape(*shape, -1), np.ones(shape), group, coding.within, coding.numeric
        )
        terms = [coding.hypothesis(term) for term in formula.terms]
        found = [
            rates(
                _slope_samples(layouts, sd, outcome),
                outcome == "yes or no",
                lambda inference, terms=terms: [inference.test(each).p for each in terms],
                simulations,
            )
            for sd in (0, 0.3, 1)
        ]
        label = f"{people} people, {rounds} rounds, {outcome}"
        yield Row(label, np.ravel(found), simulations, ordinary=people >= 100)


def _slope_samples(layouts, sd, outcome):
    def draw(count):
        own = RNG.normal(size=(2, count, len(layouts.of_person), 1))
        latent = 1.5 * own[0] + sd * own[1] * layouts.rows[0, :, 2]
        latent += RNG.logistic(size=latent.shape)
        values = {
            "yes or no": latent > 0,
            "steps": np.minimum(7 + np.exp(3 + latent / 2).round(), 40),
            "rating": np.clip((4.5 + latent).round(), 1, 7),
        }[outcome]
        return Sample(layouts, values.astype(float), np.zeros(count))

    return draw


def items(simulations) -> Iterator[Row]:
    """Two groups meet the same 8 items. Columns: item SD 0, then 2; each at participant SD 0, 1."""
    for people in (12, 40, 200):
        rows = np.array([[[1.0, 1.0]], [[1.0, -1.0]]])
        neither = np.zeros(2, dtype=bool)
        layouts = Layouts(rows, np.full((2, 1), 8.0), np.arange(people) % 2, neither, neither)

        def draw(count, item_sd, sd, layouts=layouts, people=people):
            values = RNG.normal(size=(count, people, 8)) + RNG.normal(0, item_sd, (count, 1, 8))
            values += RNG.normal(0, sd, (count, people, 1))
            scatter = 8 * values.var(axis=2).sum(axis=1)
            return Sample(layouts, values.sum(axis=2, keepdims=True), scatter)

        found = [
            rates(
                partial(draw, item_sd=item_sd, sd=sd),
                False,
                lambda inference: [inference.test(np.eye(2)[1:]).p],
                simulations,
            )
            for item_sd, sd in product((0, 2), (0, 1))
        ]
        yield Row(f"{people} people", np.ravel(found), simulations)


def plans(simulations) -> Iterator[Row]:
    """Through the study file's plan, one table at a time, so with fewer simulations."""
    count, people = simulations // 4, 120
    person = np.arange(people).repeat(3)
    table = pd.DataFrame({"participant": person, "group": np.array(list("abc"))[person % 3]})
    contrasts = [
        {"name": "two", "term": "group", "weights": {"a": 1, "b": -1}},
        {"name": "three", "term": "group", "weights": {"a": 1, "b": 1, "c": -2}},
    ]
    holm = AnalysisPlan(models=["success ~ group"], contrasts=contrasts)
    bound = AnalysisPlan(models=holm.models, equivalence=[contrasts[0] | {"bounds": 0.2}])
    feedback = AnalysisPlan(models=["feedback ~ group"])
    shift = Population.of(Design({"a": 0.6, "b": 0.4, "c": 0.5}, 1.67)).centres[person % 3]
    found = []
    for _ in range(count):
        logits = RNG.normal(0, 1.67, people)[person] + RNG.logistic(size=len(person))
        null = carry_out(holm, [table.assign(success=logits > 0)]).contrasts
        [at_bound] = carry_out(bound, [table.assign(success=logits + shift > 0)]).equivalence
        # Steps of one dog are alike, and kinder teachers take more of them.
        dog = np.arange(len(table)).repeat((7 + 33 * expit(logits)).astype(int))
        values = np.clip(logits[dog] / 5 + RNG.normal(0, 0.5, len(dog)), -1, 1)
        [model] = carry_out(feedback, [table.iloc[dog].assign(feedback=values)]).models
        found.append([min(each.p for each in null), at_bound.p, model.tests[0].p])
    labels = "any of two contrasts (Holm)", "equivalence, at its bound", "feedback on each step"
    for label, rate in zip(labels, (np.array(found) < 0.05).mean(axis=0), strict=True):
        yield Row(f"{people} people, {label}", np.array([rate]), count, ordinary=True)


PARTS = {part.__name__: part for part in (paper, small, factorial, slopes, items, plans)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--simulations", type=int, default=4000)
    arguments, failed = parser.parse_args(), False
    for name in arguments.parts:
        print(f"\n{PARTS[name].__doc__}")
        for row in PARTS[name](arguments.simulations):
            slack = 2.5 * math.sqrt(0.05 * 0.95 / row.simulations)
            low = 0.04 - slack if row.ordinary else 0
            wrong = row.default and bool(((row.rates > 0.06 + slack) | (row.rates < low)).any())
            failed |= wrong
            cells = "".join(f"{100 * rate:5.1f}" for rate in row.rates)
            print(f"  {row.label:<48}{cells}{'  OUT OF RANGE' * wrong}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
