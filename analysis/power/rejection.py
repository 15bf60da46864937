"""How often the report's own tests reject, in simulated studies of one size."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from analysis.models.effects import pair_weights, pairs_family
from analysis.models.fit import f_tail
from analysis.models.methods import Inference, infer
from analysis.models.sample import Floats
from analysis.power.design import Design
from analysis.power.population import Population, typical_logits

PERMUTATIONS = 399
"""Fewer than the report's, which costs a little power and leaves the level as it is."""
TOLERANCE = 0.01
"""A fit ends with a step that gains less than this, which leaves it all but exact."""
VALUES_AT_ONCE = 400_000
LARGE_STUDY, HUGE_STUDY = 400, 5000
MANY_ROUNDS = 12
"""With this many each, a study is large at a quarter of the size."""
MANY_OUTCOMES = 20
"""Of the rarer kind, in each condition, counting at most one for each person."""
REFERENCE_STUDY = 20_000


@dataclass(frozen=True)
class Simulator:
    population: Population
    alpha: float = 0.05
    simulations: int = 1000
    seed: int = 0

    @property
    def design(self) -> Design:
        return self.population.design

    @cached_property
    def hypotheses(self) -> list[Floats]:
        return [self.population.coding.hypothesis(term) for term in self.design.tested]

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """Those whose pairs are compared: a factor's, if it is the only term tested."""
        [first, *rest], *others = self.design.tested
        factors = {each.name: each.levels for each in self.design.crossed}
        return () if rest or others else factors[first.column]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(combinations(self.levels, 2))

    @cached_property
    def pair_rows(self) -> Floats:
        points = {self.design.tested[0][0]: np.arange(len(self.levels), dtype=float)}
        coding = self.population.coding
        if not self.levels:
            return np.empty((0, len(coding.within)))
        return np.asarray(pair_weights(len(self.levels)) @ coding.grid(points).mean(axis=1))

    def without_effect(self) -> "Simulator":
        return replace(self, population=self.population.without(self.design.tested))

    def rates(self, participants: int, large: int | None = None) -> Floats:
        """For each tested term, then each pair. Above `large`, estimates may be drawn directly."""
        rng = np.random.default_rng([self.seed, participants])
        large = large or LARGE_STUDY // (4 if self.design.dogs >= MANY_ROUNDS else 1)
        if participants > large and self._is_in_the_limit(participants):
            return self._rates_in_the_limit(participants, rng)
        rows = self.population.rows
        each = max(participants * self.design.groups.shape[1] * len(rows), len(rows) ** 3)
        at_once = max(VALUES_AT_ONCE // each, 1)
        permutations = max(PERMUTATIONS, min(round(4 / self.alpha), 10_000) - 1)
        rejections = np.zeros(len(self.hypotheses) + len(self.pair_rows))
        for done in range(0, self.simulations, at_once):
            studies = min(at_once, self.simulations - done)
            p = np.empty((studies, len(rejections)))
            sample = self.population.draw(participants, studies, rng)
            for chosen, inference in infer(sample, self.design.binary, permutations, TOLERANCE):
                p[chosen] = self._p_values(inference)
            rejections += (p < self.alpha).sum(axis=0)
        return rejections / self.simulations

    def _p_values(self, inference: Inference) -> Floats:
        found = [inference.test(hypothesis).p for hypothesis in self.hypotheses]
        if self.levels:
            found.append(inference.compare(self.pair_rows, pairs_family([len(self.levels)])).p)
        return np.column_stack(found)

    def _is_in_the_limit(self, participants: int) -> bool:
        rates = np.array(list(self.design.rates.values()))[self.design.groups]
        rarer = np.minimum(rates, 1 - rates).min(axis=1) if self.design.binary else 1
        each = np.minimum(rarer * (self.design.dogs + 1) / 2, 1)
        outcomes = (self.design.group_sizes(participants) * each).min()
        return bool(participants > HUGE_STUDY or outcomes >= MANY_OUTCOMES)

    def _rates_in_the_limit(self, participants: int, rng: np.random.Generator) -> Floats:
        """In a large study the estimates are normal, with a covariance that falls with its size."""
        reference, coefficients = self._reference
        df = np.array(float(participants - len(self.design.groups)))

        def draw(weights: Floats) -> tuple[Floats, Floats]:
            size = len(coefficients)
            covariance = reference.errors(weights).covariance[0, :size, :size]
            covariance = covariance * REFERENCE_STUDY / participants
            drawn = coefficients + noise @ np.linalg.cholesky(covariance).T
            return drawn @ weights.T, weights @ covariance @ weights.T

        noise, found = rng.normal(size=(self.simulations, len(coefficients))), []
        for hypothesis in self.hypotheses:
            drawn, covariance = draw(hypothesis)
            statistic = (drawn @ np.linalg.inv(covariance) * drawn).mean(axis=1)
            found.append(f_tail(statistic, len(hypothesis), df) < self.alpha)
        if self.levels:
            drawn, covariance = draw(self.pair_rows)
            critical = pairs_family([len(self.levels)]).critical(self.alpha, df)
            found.append(np.abs(drawn) > critical * np.sqrt(np.diag(covariance)))
        return np.asarray(np.column_stack(found).mean(axis=0))

    @cached_property
    def _reference(self) -> tuple[Inference, Floats]:
        """The fit to one very large study, and the coefficients that it tends to."""
        sample = self.population.draw(REFERENCE_STUDY, 1, np.random.default_rng(self.seed))
        *_, (_, inference) = infer(sample, self.design.binary)
        centres = self.population.centres
        if self.design.binary:
            # The model has no SD of effects, so it gives the same rates by other log odds.
            centres = self.population.rates
            if inference.fit.loglik is not None:
                centres = typical_logits(centres, inference.fit.participant_sd[0])
        return inference, np.asarray(np.linalg.solve(self.population.rows, centres))


def rejection_rates(
    design: Design, participants: int, alpha: float = 0.05, simulations: int = 1000, seed: int = 0
) -> Floats:
    """How often each tested term rejects, and then each pair, with every study fitted in full."""
    simulator = Simulator(Population.of(design), alpha, simulations, seed)
    return simulator.rates(participants, large=participants)
