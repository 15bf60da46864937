"""Serving under a path, such as /lab/dogs, whether or not the proxy in front removes it."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication

from flask import Flask


def serve_under(app: Flask, prefix: str) -> None:
    """Every address that the application makes then starts with `prefix`."""
    inner: WSGIApplication = app.wsgi_app

    def outer(environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{prefix}/"):
            path = path.removeprefix(prefix)
        environ.update(SCRIPT_NAME=prefix, PATH_INFO=path or "/")
        return inner(environ, start_response)

    if prefix:
        app.wsgi_app = outer  # type: ignore[method-assign]
