"""What every response shares: safe headers, plain error pages, and the health check."""

import logging

from flask import Flask, Response, g, render_template
from flask.typing import ResponseReturnValue
from flask_compress import Compress
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from app.lab import current_lab
from app.storage import studies

MAX_FORM_BYTES = 1_000_000

log = logging.getLogger(__name__)


def init_web(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = MAX_FORM_BYTES
    app.config["COMPRESS_ALGORITHM"] = ["br", "gzip"]
    Compress(app)
    app.after_request(_add_safe_headers)
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(SQLAlchemyError, _database_trouble)
    app.add_url_rule("/healthz", "healthz", _health)


def _health() -> ResponseReturnValue:
    lab = current_lab()
    with lab.database.read() as connection:
        studies.load_wave(connection, lab.study.wave)
    return {"status": "ok"}


def _add_safe_headers(response: Response) -> Response:
    policy = [
        "default-src 'self'",
        "img-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        " ".join(["form-action 'self'", *g.get("form_targets", ())]),
    ]
    if not g.get("may_be_framed"):
        policy.append("frame-ancestors 'none'")
        response.headers["X-Frame-Options"] = "DENY"
    response.headers.setdefault("Content-Security-Policy", "; ".join(policy))
    response.headers["X-Content-Type-Options"] = "nosniff"
    # A participant's address holds their token, which no other site may learn.
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _error_page(error: HTTPException) -> ResponseReturnValue:
    g.may_be_framed = not g.get("is_dashboard")
    page = render_template("error.html", error=error, study=current_lab().study)
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return page, error.code or 500, headers


def _database_trouble(error: SQLAlchemyError) -> ResponseReturnValue:
    log.error("The database failed a request: %s", error)
    message = "The server cannot reach its database just now. Nothing is lost: please reload."
    return _error_page(ServiceUnavailable(message, retry_after=2))
