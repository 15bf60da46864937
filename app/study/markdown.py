"""A text's Markdown as HTML, with its figures, pictures and blanks."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from app.study.pictures import pictures_of
from app.study.schema import Study

BLANK = re.compile(r"\[\[(.+?)\]\]", re.DOTALL)
"""A part of a template that the researcher has yet to fill in."""


def to_html(text: str, study: Study) -> Markup:
    return mark_blanks(_MARKDOWN.render(text, {"study": study}))


def mark_blanks(html: str) -> Markup:
    """Highlight the blanks in text that has already been escaped."""
    return Markup(BLANK.sub(r"<mark>[\1]</mark>", str(html)))


def pictures_in(text: str) -> Iterator[str]:
    for block in _MARKDOWN.parse(text) if "![" in text else ():
        sources = (str(each.attrs["src"]) for each in block.children or () if each.type == "image")
        yield from (unquote(each) for each in sources if not each.startswith(("figure:", "data:")))


def _render_image(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    image, study = tokens[index], env["study"]
    source = str(image.attrs["src"])
    if source.startswith("figure:"):
        figure = Markup('<span class="figure" data-figure="{}" role="img" aria-label="{}"></span>')
        return str(figure.format(source.removeprefix("figure:"), image.content))
    if picture := pictures_of(study).get(unquote(source)):
        image.attrs["src"] = f"/pictures/{study.version}/{picture.digest}"
    elif not source.startswith("data:"):
        # A study that was stored without its pictures.
        return str(escape(image.content))
    return renderer.image(tokens, index, options, env)


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.add_render_rule("image", _render_image)
