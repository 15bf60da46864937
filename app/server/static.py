"""Static files: read once, compressed once, and cached under an address that names their content.

The content's hash is a folder in the address, so one script's relative import of another gets the
same release's.
"""

import gzip
import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from mimetypes import MimeTypes
from pathlib import Path
from typing import Any

import brotli
from flask import Flask, Response, abort, request

FOR_EVER = "public, max-age=31536000, immutable"
EDITION = re.compile(r"(?:(?P<edition>[0-9a-f]{16})/)?(?P<name>.*)", re.DOTALL)


@dataclass(frozen=True)
class StaticFile:
    content: bytes
    mimetype: str


def init_static(app: Flask) -> None:
    edition, files = _load(Path(app.static_folder or ""))

    def add_edition(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["filename"] = f"{edition}/{values['filename']}"

    def send(filename: str) -> Response:
        wanted = EDITION.fullmatch(filename)
        if not wanted or not (file := files.get(wanted["name"])):
            abort(404)
        encoding = request.accept_encodings.best_match(["br", "gzip"])
        response = Response(_encode(file.content, encoding), mimetype=file.mimetype)
        if encoding:
            response.content_encoding = encoding
        response.vary.add("Accept-Encoding")
        response.set_etag(edition, weak=True)
        # During a deploy, a page of one release may ask an instance of the other.
        is_current = wanted["edition"] == edition
        response.headers["Cache-Control"] = FOR_EVER if is_current else "no-cache"
        response.make_conditional(request)
        return response

    app.url_defaults(add_edition)
    app.view_functions["static"] = send


@cache
def _load(folder: Path) -> tuple[str, dict[str, StaticFile]]:
    # Python's own table, since the Windows registry often calls a script plain text.
    types = MimeTypes()
    files, digest = {}, sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name, content = path.relative_to(folder).as_posix(), path.read_bytes()
        files[name] = StaticFile(content, types.guess_type(name)[0] or "application/octet-stream")
        digest.update(name.encode() + sha256(content).digest())
    return digest.hexdigest()[:16], files


@cache
def _encode(content: bytes, encoding: str | None) -> bytes:
    if encoding == "br":
        return bytes(brotli.compress(content, quality=9))
    return gzip.compress(content) if encoding else content
