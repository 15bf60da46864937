"""Participants' words in their study's language. English is the key, and `{places}` are filled."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from babel import Locale
from babel.numbers import format_currency, format_decimal

from app.money import money

Phrase = str | dict[str, str]
"""A translation, or one for each of the language's plural categories (`one`, `other`...)."""

PLACE = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Catalogue:
    language: str = "en"
    phrases: Mapping[str, Phrase] = field(default_factory=dict)

    @cached_property
    def locale(self) -> Locale:
        return Locale.parse(self.language, sep="-")

    def form(self, english: str, count: int | None = None) -> str | None:
        phrase = self.phrases.get(english)
        if not isinstance(phrase, dict):
            return phrase
        category = "other" if count is None else self.locale.plural_form(count)
        return phrase.get(category, phrase["other"])

    def show(self, value: object) -> object:
        is_number = type(value) in (int, float)
        return format_decimal(str(value), locale=self.locale) if is_number else value


ENGLISH = Catalogue()
spoken: ContextVar[Catalogue] = ContextVar("spoken", default=ENGLISH)


@contextmanager
def speaking(catalogue: Catalogue) -> Iterator[None]:
    before = spoken.set(catalogue)
    try:
        yield
    finally:
        spoken.reset(before)


def t(english: str, /, **values: object) -> str:
    """A whole sentence or label.

    >>> with speaking(Catalogue("de", {"At most {most}.": "Höchstens {most}."})):
    ...     t("At most {most}.", most=5000)
    'Höchstens 5.000.'
    """
    return fill(spoken.get().form(english) or english, values)


def plural(one: str, other: str, count: int, /, **values: object) -> str:
    """A sentence that depends on a number, which fills `{count}`.

    >>> plural("{count} step", "{count} steps", 2)
    '2 steps'
    """
    text = spoken.get().form(one, count) or (one if count == 1 else other)
    return fill(text, {"count": count} | values)


def local_money(cents: int, currency: str) -> str:
    """Money as the language writes it.

    >>> with speaking(Catalogue("de")):
    ...     local_money(123456, "EUR")
    '1.234,56\\xa0€'
    """
    catalogue = spoken.get()
    if catalogue.language == ENGLISH.language:
        return money(cents, currency)
    return format_currency(Decimal(cents) / 100, currency, locale=catalogue.locale)


def fill(text: str, values: Mapping[str, object]) -> str:
    show = spoken.get().show
    return PLACE.sub(lambda place: str(show(values.get(place[1], place[0]))), text)
