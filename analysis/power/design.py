"""What a power analysis assumes: each condition's success rate, and how much people differ."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from analysis.models.formula import Crossing, Formula, Variable
from teaching.errors import InputError
from teaching.feedback.published import HUMAN_RESULTS
from teaching.tasks.factors import Factor

PAPER_SD = 1.67
"""The paper prints no SD. With its rates and group sizes, this one gives its chi-square."""
GIVEN, PUBLISHED = "as given", "published by Chuang et al. (2021)"
ASSUMED_EFFECT = 0.15
MAX_SD = 5.0
MAX_CONDITIONS = 50

_RATE = re.compile(r"(?:([^=\s]+?)\s*[=:]\s*)?([^=:%\s]+)\s*(%?)")


@dataclass(frozen=True)
class Crossed:
    name: str
    levels: tuple[str, ...]
    within: bool = False

    @classmethod
    def of(cls, factor: Factor) -> "Crossed":
        return cls(factor.name, tuple(factor.levels), factor.within)


@dataclass(frozen=True)
class Design:
    rates: Mapping[str, float]
    """The share of successes in each condition, over all people. With `residual_sd`, the mean."""
    participant_sd: float = PAPER_SD
    """The SD of people's log odds of success, or of their means."""
    dogs: int = 3
    """Rounds for one person in one condition."""
    weights: Mapping[str, int] = field(default_factory=dict)
    """How participants are shared out. A condition that is not listed has weight 1."""
    rates_source: str = GIVEN
    sd_source: str = "inferred from the paper's chi-square"
    factors: tuple[Crossed, ...] = ()
    """If there are any, `rates` has their crossings in order."""
    term: str | None = None
    """The one term to test, if not all."""
    effect_sd: float | None = None
    """How far a person departs from their own level in each condition that they meet."""
    residual_sd: float | None = None
    """The SD of one person's rounds. It makes the outcome a number, not yes or no."""
    outcome: str = "outcome"
    """That number's name."""
    nouns: tuple[str, str] = ("dog", "dogs")

    def __post_init__(self) -> None:
        if not 2 <= len(self.rates) <= MAX_CONDITIONS:
            raise InputError(
                f"Power needs 2 to {MAX_CONDITIONS} conditions to compare, not {len(self.rates)}."
            )
        for name, rate in self.rates.items():
            if self.binary and not 0 < rate < 1:
                raise InputError(
                    f"The success rate of {name} is {rate:g}, and must be above 0 and below 1. "
                    "Write 0.35 or 35%."
                )
            if not abs(rate) < 1e9:
                raise InputError(f"The mean of {name} is {rate:g}, which cannot be simulated.")
        most = MAX_SD if self.binary else 1e9
        for what, option, sd in (
            ("participant", "--sd", self.participant_sd),
            ("effect", "--effect-sd", self.effect_sd or 0),
            ("residual", "--residual-sd", self.residual_sd or 0),
        ):
            if not 0 <= sd <= most:
                raise InputError(f"The {what} SD is {sd:.3g}. Give {option} from 0 to {most:g}.")

    @property
    def binary(self) -> bool:
        return self.residual_sd is None

    @property
    def crossed(self) -> tuple[Crossed, ...]:
        return self.factors or (Crossed("condition", tuple(self.rates)),)

    @property
    def within_sd(self) -> float:
        if not any(factor.within for factor in self.factors):
            return 0.0
        return self.participant_sd / 3 if self.effect_sd is None else self.effect_sd

    @property
    def listed_rates(self) -> str:
        style = ".1%" if self.binary else "g"
        return ", ".join(f"{name} {rate:{style}}" for name, rate in self.rates.items())

    @property
    def rounds_each(self) -> str:
        where = " in each condition" if self.groups.shape[1] > 1 else " each"
        return f"{self.dogs} {self.nouns[self.dogs > 1]}{where}"

    @property
    def formula(self) -> Formula:
        """Every factor and interaction, as the report has them."""
        names = [Variable(factor.name) for factor in self.crossed]
        terms = (term for size in range(len(names)) for term in combinations(names, size + 1))
        outcome = "success" if self.binary else self.outcome
        return Formula(f"{outcome} ~ {' * '.join(map(str, names))}", Variable(outcome), (*terms,))

    @property
    def tested(self) -> tuple[Crossing, ...]:
        wanted = self.term and set(self.formula.term(self.term))
        return tuple(term for term in self.formula.terms if not wanted or set(term) == wanted)

    def without_effect(self) -> "Design":
        """The same design with every condition at the mean rate."""
        mean = sum(self.rates.values()) / len(self.rates)
        return replace(self, rates=dict.fromkeys(self.rates, mean), rates_source="no effect")

    def with_assumed_effect(self) -> "Design":
        """Each tested term spans `ASSUMED_EFFECT`: in rates, or in an interaction's differences."""
        steps = (np.linspace(0.5, -0.5, len(factor.levels)) for factor in self.crossed)
        mesh = dict(zip(self.formula.predictors, np.meshgrid(*steps, indexing="ij"), strict=True))
        pattern = np.sum([np.prod([mesh[v] for v in term], axis=0) for term in self.tested], axis=0)
        rates = np.clip(0.5 + ASSUMED_EFFECT * pattern.ravel(), 0.05, 0.95).round(6).tolist()
        source = f"assumed: an effect of {100 * ASSUMED_EFFECT:g} percentage points around 50%"
        return replace(self, rates=dict(zip(self.rates, rates, strict=True)), rates_source=source)

    def with_rates(self, given: Mapping[str, float], extra_allowed: bool = False) -> "Design":
        """Rates for each condition, or for each combination of just some factors' levels.

        Those without names are in order: for every condition, or else for the term's levels.
        """
        every = range(len(self.crossed))
        own = tuple(i for i in every if Variable(self.crossed[i].name) in self.tested[-1])
        if list(given) == [f"#{number + 1}" for number in range(len(given))]:
            options = [tuple(every), own]
        else:
            options = [some for size in reversed(every) for some in combinations(every, size + 1)]
        for chosen in options:
            cells = list(product(*(self.crossed[place].levels for place in chosen)))
            if rates := _matched(cells, given, extra_allowed):
                crossings = product(*(factor.levels for factor in self.crossed))
                values = (rates[tuple(levels[place] for place in chosen)] for levels in crossings)
                return replace(self, rates=dict(zip(self.rates, values, strict=True)))
        if missing := [name for name in self.rates if name not in given]:
            raise InputError(
                f"There is no success rate for the study's {', '.join(missing)}. "
                f"Give --rates {','.join(f'{name}=…' for name in self.rates)}."
            )
        extra = ", ".join(name for name in given if name not in self.rates)
        raise InputError(f"The study has no condition {extra}. Leave that rate out.")

    @property
    def groups(self) -> NDArray[np.intp]:
        """The places in `rates` of the conditions that each group of people meets."""
        places = np.arange(len(self.rates)).reshape([len(each.levels) for each in self.crossed])
        order = np.argsort([each.within for each in self.crossed], kind="stable")
        met = math.prod(len(each.levels) for each in self.crossed if each.within)
        return places.transpose(order).reshape(-1, met)

    @property
    def block(self) -> int:
        """The fewest participants who can be shared out exactly."""
        weights = self._weights()
        return sum(weights) // math.gcd(*weights)

    def _weights(self) -> list[int]:
        names = list(self.rates)
        return [self.weights.get(names[place], 1) for place in self.groups[:, 0]]

    def group_sizes(self, participants: int) -> NDArray[np.int64]:
        weights = np.array(self._weights())
        sizes, remainders = np.divmod(participants * weights, weights.sum())
        sizes[np.argsort(-remainders, kind="stable")[: participants - sizes.sum()]] += 1
        return np.asarray(sizes, dtype=np.int64)


def _matched(
    cells: Sequence[tuple[str, ...]], given: Mapping[str, float], extra_allowed: bool
) -> dict[tuple[str, ...], float]:
    """Each cell's rate, or nothing if the names given are not those of these cells."""
    rates = {}
    for number, cell in enumerate(cells, 1):
        names = (f"#{number}", *(mark.join(cell) for mark in "_:./"))
        if name := next((name for name in names if name in given), None):
            rates[cell] = given[name]
    return rates if len(rates) == len(cells) and (extra_allowed or len(given) == len(cells)) else {}


def paper_design() -> Design:
    rates = {name: result.success for name, result in HUMAN_RESULTS.items()}
    return Design(rates, rates_source=PUBLISHED)


def parse_rates(text: str) -> dict[str, float]:
    """Read rates with or without names.

    >>> parse_rates("hidden=0.25, live=50%"), parse_rates("0,25; 0,5")
    ({'hidden': 0.25, 'live': 0.5}, {'#1': 0.25, '#2': 0.5})
    """
    rates: dict[str, float] = {}
    parts = filter(None, map(str.strip, text.split(";" if ";" in text else ",")))
    for number, part in enumerate(parts, 1):
        mistake = InputError(f"{part!r} is not a rate. Write 0.5,0.35 or q0=56%,as=35%.")
        if not (match := _RATE.fullmatch(part)):
            raise mistake
        name = match[1] or f"#{number}"
        if name in rates:
            raise InputError(f"The rates name {name} twice. Give each condition once.")
        try:
            rates[name] = float(match[2].replace(",", ".")) / (100 if match[3] else 1)
        except ValueError:
            raise mistake from None
    return rates
