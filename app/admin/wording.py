"""Numbers, times and answers as the dashboard's templates write them."""

import re
from collections.abc import Callable
from datetime import datetime

from markupsafe import Markup, escape

from analysis.wording import counted
from app.storage.tables.base import now
from app.study.questions import Question

NOTHING = "–"


def number(value: float | None, places: int = 0) -> str:
    return NOTHING if value is None else f"{value:,.{places}f}"


def percent(share: float | None) -> str:
    """Never 0% or 100% for a share that is only close to it."""
    if share is None:
        return NOTHING
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    minutes, rest = divmod(max(0, round(seconds)), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def moment(time: datetime | None) -> str:
    return NOTHING if time is None else f"{time.day} {time:%b %Y, %H:%M} UTC"


def ago(time: datetime) -> Markup:
    minutes = int((now() - time).total_seconds() // 60)
    if minutes < 60:
        words = f"{minutes} min ago" if minutes > 0 else "just now"
    else:
        words = f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // 1440} days ago"
    element = Markup('<time datetime="{}" title="{}">{}</time>')
    return element.format(time.isoformat(timespec="minutes"), moment(time), words)


def in_words(question: Question, stored: str) -> str:
    """An option as it was worded, where what is stored is its ID."""
    return dict(zip(question.values, question.options, strict=True)).get(stored, stored)


def with_code(message: str) -> Markup:
    """Messages mark commands with backticks, as they do in a terminal."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


FILTERS: dict[str, Callable[..., str]] = {
    each.__name__: each for each in (number, percent, counted, duration, moment, ago, with_code)
}
