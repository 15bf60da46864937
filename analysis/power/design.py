"""What a power analysis assumes: each condition's success rate, and how much people differ."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import comb, expit, softmax

from analysis.models.likelihood import Floats
from teaching.errors import InputError
from teaching.feedback.published import HUMAN_RESULTS

PAPER_SD = 1.67
"""The paper prints no SD. With its rates and group sizes, this one gives its chi-square."""
GIVEN, PUBLISHED = "as given", "published by Chuang et al. (2021)"
MAX_SD = 5.0
MAX_CONDITIONS = 50

_NODES = np.linspace(-8, 8, 801)
_NORMAL = softmax(-(_NODES**2) / 2)
_RATE = re.compile(r"(?:([^=:\s]+)\s*[=:]\s*)?([^=:%\s]+)\s*(%?)")


@dataclass(frozen=True)
class Design:
    rates: Mapping[str, float]
    """The share of dogs trained in each condition, over all people."""
    participant_sd: float = PAPER_SD
    """The SD of people's log odds of success."""
    dogs: int = 3
    weights: Mapping[str, int] = field(default_factory=dict)
    """How participants are shared out. A condition that is not listed has weight 1."""
    rates_source: str = GIVEN
    sd_source: str = "inferred from the paper's chi-square"

    def __post_init__(self) -> None:
        if not 2 <= len(self.rates) <= MAX_CONDITIONS:
            raise InputError(
                f"Power needs 2 to {MAX_CONDITIONS} conditions to compare, not {len(self.rates)}."
            )
        for name, rate in self.rates.items():
            if not 0 < rate < 1:
                raise InputError(
                    f"The success rate of {name} is {rate:g}, and must be above 0 and below 1. "
                    "Write 0.35 or 35%."
                )
        if not 0 <= self.participant_sd <= MAX_SD:
            raise InputError(
                f"The participant SD is {self.participant_sd:.3g}. Give --sd from 0 to {MAX_SD:g}."
            )

    def without_effect(self) -> "Design":
        """The same design with every condition at the mean rate."""
        mean = sum(self.rates.values()) / len(self.rates)
        return replace(self, rates=dict.fromkeys(self.rates, mean), rates_source="no effect")

    def for_study(self, weights: Mapping[str, int], dogs: int) -> "Design":
        """These rates in a study's conditions: matched by name, or in order if they have none."""
        rates = self.rates
        if list(rates) == [f"#{number + 1}" for number in range(len(weights))]:
            rates = dict(zip(weights, rates.values(), strict=True))
        if missing := [name for name in weights if name not in rates]:
            raise InputError(
                f"There is no success rate for the study's {', '.join(missing)}. "
                f"Give --rates {','.join(f'{name}=…' for name in weights)}."
            )
        if self.rates_source == GIVEN and (extra := [n for n in rates if n not in weights]):
            raise InputError(f"The study has no condition {', '.join(extra)}. Leave that rate out.")
        return replace(self, rates={n: rates[n] for n in weights}, weights=weights, dogs=dogs)

    @property
    def block(self) -> int:
        """The fewest participants who can be shared out exactly."""
        weights = self._weights()
        return sum(weights) // math.gcd(*weights)

    def _weights(self) -> list[int]:
        return [self.weights.get(name, 1) for name in self.rates]

    def group_sizes(self, participants: int) -> NDArray[np.int64]:
        weights = np.array(self._weights())
        sizes, remainders = np.divmod(participants * weights, weights.sum())
        sizes[np.argsort(-remainders, kind="stable")[: participants - sizes.sum()]] += 1
        return np.asarray(sizes, dtype=np.int64)

    def outcome_chances(self) -> Floats:
        """For each condition, the chance that a person trains 0, 1, 2... of their dogs."""
        trained = np.arange(self.dogs + 1)[:, None]
        chances = []
        for rate in self.rates.values():
            p = expit(self._typical_logit(rate) + self.participant_sd * _NODES)
            binomial = comb(self.dogs, trained) * p**trained * (1 - p) ** (self.dogs - trained)
            chances.append(binomial @ _NORMAL)
        return np.asarray(chances / np.sum(chances, axis=1, keepdims=True))

    def _typical_logit(self, rate: float) -> float:
        """Averaging over people pulls a rate toward a half, so this is not the rate's own logit."""

        def excess(logit: float) -> float:
            return float(expit(logit + self.participant_sd * _NODES) @ _NORMAL) - rate

        return float(brentq(excess, -800, 800))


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
