"""Money is counted in whole cents, and is a decimal only where it is read or written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal, Protocol

from analysis.wording import counted
from teaching.errors import InputError

Currency = Literal["USD", "GBP", "EUR", "CAD", "AUD", "CHF"]
SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€", "CAD": "CA$", "AUD": "A$", "CHF": "CHF "}
HIDDEN = "hidden"

_TYPED = re.compile(r"[0-9]{1,7}([.,][0-9]{1,2})?|[.,][0-9]{1,2}")


class Priced(Protocol):
    @property
    def amount(self) -> int: ...
    @property
    def currency(self) -> str: ...
    @property
    def hidden(self) -> bool: ...


def cents(amount: Decimal | int) -> int:
    return int(amount * 100)


def decimal(amount: int) -> str:
    """Cents as the services take them.

    >>> decimal(30), decimal(123456)
    ('0.30', '1234.56')
    """
    return f"{Decimal(amount) / 100:.2f}"


def money(amount: int, currency: str) -> str:
    """Cents as people read them.

    >>> money(123456, "GBP")
    '£1,234.56'
    """
    return f"{SYMBOLS.get(currency, currency + ' ')}{Decimal(amount) / 100:,.2f}"


def total(payments: Iterable[Priced], currency: str = "USD") -> str:
    """Their sum in each currency, unless any is hidden. `currency` is that of an empty sum."""
    amounts: Counter[str] = Counter()
    for payment in payments:
        if payment.hidden:
            return HIDDEN
        amounts[payment.currency] += payment.amount
    return " + ".join(money(amount, each) for each, amount in amounts.items()) or money(0, currency)


def summary(payments: Sequence[Priced]) -> str:
    amount = total(payments)
    return f"{counted(len(payments), 'payment')} ({'sum hidden' if amount == HIDDEN else amount})"


def read_amount(typed: str, currency: str) -> int:
    """The cents in an amount that someone typed. `1,500` could mean two things, and is refused."""
    number = typed.strip().removeprefix(SYMBOLS[currency].strip()).strip()
    if not _TYPED.fullmatch(number):
        raise InputError(
            f"{typed[:30]!r} is not an amount in {currency}. "
            "Write it like 1.50 or 1500, with no mark between the thousands."
        )
    return cents(Decimal(number.replace(",", ".")))
