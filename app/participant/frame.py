"""What a page's templates and scripts are told: the task's files, and the study's language."""

from functools import cache

from flask import Flask, url_for
from markupsafe import Markup, escape

from app import language
from app.resources import ROOT
from app.study.schema import Study


def init_frame(app: Flask) -> None:
    app.jinja_env.globals.update(
        t=_t, plural=_plural, spoken=language.spoken.get, task_frame=_frame, task_styles=_styles
    )


def _frame(study: Study) -> dict[str, object]:
    """`Frame` in static/participant/types.d.ts."""
    return {
        "script": url_for("static", filename="tasks/feedback/task.js"),
        "event": "feedback",
        "round_key": "dog",
        "rounds": study.dogs,
        "last_round": study.dogs,
    }


def _styles(study: Study) -> list[str]:
    return [url_for("static", filename=name) for name in _style_sheets("feedback")]


@cache
def _style_sheets(kind: str) -> list[str]:
    folder = ROOT / "static" / "tasks" / kind
    return sorted(f"tasks/{kind}/{sheet.name}" for sheet in folder.glob("*.css"))


def _t(english: str, /, **values: object) -> Markup:
    return _as_html(language.t(english), values)


def _plural(one: str, other: str, count: int, /, **values: object) -> Markup:
    return _as_html(language.plural(one, other, count), values)


def _as_html(text: str, values: dict[str, object]) -> Markup:
    """A translation stays text. Only a value that is already markup gets through as such."""
    show = language.spoken.get().show
    safe = {name: escape(show(value)) for name, value in values.items()}
    return Markup(language.fill(str(escape(text)), safe))
