"""Static files: read once, compressed once, and cached under an address that names their content.

The content's hash is a folder in the address, so one script's relative import of another gets the
same release's. A newcomer needs few requests: scripts come bundled, a folder's styles as one,
and the icon within the page.
"""

import gzip
import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from hashlib import sha256
from mimetypes import MimeTypes
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication

import brotli
from flask import Flask, abort
from werkzeug.http import parse_accept_header
from werkzeug.utils import get_content_type

FOR_EVER = "public, max-age=31536000, immutable"
BUNDLES = "vendor/bundles.json"
"""Written on installing, by hatch_build.py."""
ADDRESS = re.compile(r"/static/(?:(?P<edition>[0-9a-f]{16})/)?(?P<name>.+)")


def init_static(app: Flask) -> None:
    files = StaticFiles(app.wsgi_app, Path(app.static_folder or ""))

    def add_edition(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["filename"] = f"{files.edition}/{values['filename']}"

    app.url_defaults(add_edition)
    icon = Path(app.static_folder or "", "icon.svg").read_bytes()
    app.jinja_env.globals["logo"] = f"data:image/svg+xml;base64,{b64encode(icon).decode()}"
    app.view_functions["static"] = lambda filename: abort(404)
    app.wsgi_app = files  # type: ignore[method-assign]


class StaticFiles:
    """Answers ahead of Flask: most of a newcomer's requests are these, and they need none of it."""

    def __init__(self, application: WSGIApplication, folder: Path) -> None:
        self._application = application
        self.edition, self._files = _load(folder)

    def __call__(self, environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        wanted, method = ADDRESS.fullmatch(environ.get("PATH_INFO", "")), environ["REQUEST_METHOD"]
        if not wanted or wanted["name"] not in self._files or method not in ("GET", "HEAD"):
            return self._application(environ, start_response)
        tag = f'W/"{self.edition}"'
        headers = [
            # During a deploy, a page of one release may ask an instance of the other.
            ("Cache-Control", FOR_EVER if wanted["edition"] == self.edition else "no-cache"),
            ("ETag", tag),
            ("Vary", "Accept-Encoding"),
        ]
        if environ.get("HTTP_IF_NONE_MATCH") == tag:
            start_response("304 Not Modified", headers)
            return []
        encoding = _choose_encoding(environ.get("HTTP_ACCEPT_ENCODING"))
        body, described = _encode(*self._files[wanted["name"]], encoding)
        start_response("200 OK", headers + described)
        return [body] if method == "GET" else []


@cache
def _load(folder: Path) -> tuple[str, dict[str, tuple[bytes, str]]]:
    """The edition, and each file's content and type."""
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    contents |= _fresh_bundles(contents) | _joined_styles(contents)
    # Python's own table, since the Windows registry often calls a script plain text.
    types = MimeTypes()
    files, digest = {}, sha256()
    for name, content in contents.items():
        files[name] = content, types.guess_type(name)[0] or "application/octet-stream"
        digest.update(name.encode() + sha256(content).digest())
    return digest.hexdigest()[:16], files


def _fresh_bundles(contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """A bundle stands in for its script only while nothing that went into it has been edited."""
    hashes = {name: sha256(content).hexdigest() for name, content in contents.items()}
    return {
        name: bundle["code"].encode()
        for name, bundle in json.loads(contents.get(BUNDLES, b"{}")).items()
        if bundle["sources"].items() <= hashes.items()
    }


def _joined_styles(contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """`all.css` is every sheet in its folder, in the order of their names."""
    joined = defaultdict[str, bytes](bytes)
    for name, content in contents.items():
        if sheet := re.fullmatch(r"(.+)/[^/]+\.css", name):
            joined[f"{sheet[1]}/all.css"] += content
    return joined


@lru_cache(maxsize=100)
def _choose_encoding(accepted: str | None) -> str | None:
    return parse_accept_header(accepted).best_match(["br", "gzip"])


@cache
def _encode(content: bytes, kind: str, encoding: str | None) -> tuple[bytes, list[tuple[str, str]]]:
    headers = {
        "Content-Type": get_content_type(kind, "utf-8"),
        "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    if encoding:
        content = (
            brotli.compress(content, quality=9) if encoding == "br" else gzip.compress(content)
        )
        headers["Content-Encoding"] = encoding
    return content, [*headers.items(), ("Content-Length", str(len(content)))]
