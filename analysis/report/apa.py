"""Numbers and test statistics as APA style writes them. Plain strings still need escaping."""

import math
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.models.model import Term
from analysis.models.permutation import PERMUTATION
from analysis.models.steps import Anova
from analysis.models.success import ChiSquare

ALPHA = 0.05
MISSING = "–"


def number(value: Any, digits: int = 2, sign: str = "") -> str:
    """A number with a real minus sign, or a dash for none.

    >>> number(-1.234), number(-0.001), number(1200, 0), number(None)
    ('−1.23', '0.00', '1,200', '–')
    """
    return MISSING if pd.isna(value) else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def whole(value: Any) -> str:
    return number(value, 0)


def percent(share: Any, digits: int = 1) -> str:
    """A share, with one more digit where that tells it from all or none.

    >>> percent(0.9996), percent(1), percent(0.0002), percent(0.996, 0), percent(1 - 1e-12)
    ('99.96%', '100.0%', '0.02%', '99.6%', '100.0%')
    """
    if pd.isna(share):
        return MISSING
    telling = (n for n in range(digits, digits + 2) if round(100 * share, n) not in (0, 100))
    return f"{share:.{next(telling, digits)}%}"


def probability(p: float) -> str:
    """A p value, which rounding never carries across .05.

    >>> probability(0.0004), probability(0.04996), probability(0.5), probability(0.9999)
    ('< .001', '.04996', '.500', '> .999')
    """
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    digits = next((n for n in range(3, 9) if (round(p, n) < ALPHA) == (p < ALPHA)), 9)
    return f"{p:.{digits}f}".removeprefix("0")


def p_is(p: float) -> Markup:
    text = probability(p)
    return stat("p", text.replace(" ", "\N{NO-BREAK SPACE}"), text[0] not in "<>")


def stat(symbol: str, value: str, equals: bool = True) -> Markup:
    return Markup("<i>{}</i>&nbsp;{}{}").format(symbol, "=\N{NO-BREAK SPACE}" * equals, value)


def degrees(df: float) -> str:
    # No separator for thousands: a comma already parts an F test's two numbers.
    return f"{df:.2f}".removesuffix(".00")


def chi_square(test: ChiSquare) -> Markup:
    return Markup("χ²({})&nbsp;=&nbsp;{}, {}").format(test.df, number(test.chi2), p_is(test.p))


def f_test(test: Anova) -> Markup:
    text = Markup("<i>F</i>({},&nbsp;{})&nbsp;=&nbsp;{}, {}")
    return text.format(test.df1, degrees(test.df2), number(test.F), p_is(test.p))


def result(test: Term) -> Markup:
    """Whichever test a term had."""
    if test.p is None:
        return Markup(MISSING)
    if test.test == PERMUTATION:
        return Markup("permutation {}").format(p_is(test.p))
    if test.chi2 is not None:
        return chi_square(ChiSquare(test.chi2, test.df1 or 0, test.p))
    if test.F is None:
        return p_is(test.p)
    return f_test(Anova(test.F, test.df1 or 0, test.df2 or 0, test.p))


def amounts(low: Any, high: Any, rate: bool, finer: int = 0) -> str:
    return "" if pd.isna(low) else f"[{_amount(low, rate, finer)}, {_amount(high, rate, finer)}]"


def _amount(value: Any, rate: bool, finer: int) -> str:
    """A difference between rates is in percentage points."""
    if pd.isna(value):
        return MISSING
    return number(100 * value, 1 + finer) if rate else number(value, 2 + finer)


def sized(value: Any, low: Any, high: Any, rate: bool) -> tuple[str, str]:
    """A difference and its interval, with more digits if they would otherwise be lost.

    >>> sized(0.0012, -0.0004, 0.0028, rate=False)
    ('0.0012', '[−0.0004, 0.0028]')
    """
    largest = max((abs(each) for each in (value, low, high) if pd.notna(each)), default=0)
    units = largest * (1000 if rate else 100)
    finer = max(0, 1 - math.floor(math.log10(units))) if units > 1e-5 else 0
    return _amount(value, rate, finer), amounts(low, high, rate, finer)


def difference(
    value: Any, low: Any, high: Any, rate: bool, confidence: int = 95, unit: str = ""
) -> str:
    """For a sentence. `unit` is that of anything but a rate.

    >>> difference(0.2, -0.01, 0.41, rate=True)
    '20.0 percentage points, 95% CI [−1.0, 41.0]'
    """
    size, limits = sized(value, low, high, rate)
    return size + (" percentage points" if rate else unit) + interval(limits, confidence)


def limits(row: Any, column: str, rate: bool = False) -> str:
    """An interval in square brackets, or nothing where there is none."""
    return amounts(row[f"{column}_low"], row[f"{column}_high"], rate)


def interval(limits: str, confidence: int = 95) -> str:
    """What follows an estimate in a sentence."""
    return f", {confidence}% CI {limits}" if limits else ""


def italic(symbol: str) -> Markup:
    return Markup("<i>{}</i>").format(symbol)
