"""Finding the phrases that source code marks with `t` and `plural`."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.messages.extract import extract
from jinja2.ext import babel_extract

from app.language.catalogues import English

_MARKS: dict[str, Any] = {"t": None, "plural": (1, 2)}
_READERS: dict[str, str | Callable[..., Any]] = {
    ".py": "python",
    ".js": "javascript",
    ".html": babel_extract,
}


def marked_in_file(file: Path) -> English:
    return _marked(file.read_bytes(), file.suffix) if file.suffix in _READERS else {}


def marked_in_script(source: str) -> English:
    return _marked(source.encode(), ".js")


def _marked(source: bytes, suffix: str) -> English:
    options = {"silent": "false", "parse_template_string": "true"}
    found = extract(_READERS[suffix], BytesIO(source), _MARKS, options=options)
    forms = ((message, None) if isinstance(message, str) else message for _, message, *_ in found)
    return {str(form[0]): form[1] for form in forms}
