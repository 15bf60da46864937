"""What every response shares: safe headers, plain error pages, and a line in the log."""

import logging
import time
from http import HTTPStatus

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_compress import Compress
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge, ServiceUnavailable
from werkzeug.middleware.proxy_fix import ProxyFix

from app.lab import current_lab
from app.language import t
from app.web.health import HealthCheck
from app.web.static import init_static

MAX_FORM_BYTES = 1_000_000

log = logging.getLogger(__name__)


def init_web(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = MAX_FORM_BYTES
    app.config["COMPRESS_ALGORITHM"] = ["br", "gzip"]
    # A page is a few kilobytes at any level, and these take a fraction of the default's time.
    app.config["COMPRESS_BR_LEVEL"] = 1
    app.config["COMPRESS_BR_WINDOW"] = 16
    app.config["COMPRESS_EVALUATE_CONDITIONAL_REQUEST"] = False
    Compress(app)
    init_static(app)
    app.before_request(_note_start)
    app.before_request(_require_whole_form)
    app.after_request(_log_request)
    app.after_request(_add_safe_headers)
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(SQLAlchemyError, _database_trouble)
    app.add_url_rule("/healthz", "healthz", HealthCheck().answer)


def trust_proxies(app: Flask, proxies: int) -> None:
    """Believe what the nearest `proxies` say of the client's address and scheme, and no others."""
    if proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=proxies)  # type: ignore[method-assign]


def _note_start() -> None:
    g.started = time.perf_counter()


def _require_whole_form() -> None:
    """Werkzeug parses whatever came before a cut or the limit, which may be half an answer."""
    if request.method == "POST" and request.mimetype == "application/x-www-form-urlencoded":
        received = len(request.get_data())
        if request.content_length is None and received == request.max_content_length:
            raise RequestEntityTooLarge
        if received < (request.content_length or 0):
            raise BadRequest(t("Only part of the form arrived. Nothing was saved: send it again."))


def _log_request(response: Response) -> Response:
    is_routine = request.endpoint == "healthz" and response.status_code < 400
    if log.isEnabledFor(logging.INFO) and not is_routine:
        fields = {
            "method": request.method if request.url_rule else None,
            # The pattern only: the address itself may hold a token or a recruiter's ID.
            "route": request.url_rule and request.url_rule.rule,
            "status": response.status_code,
            "ms": round(1000 * (time.perf_counter() - g.started), 1),
        }
        log.info("Answered a request.", extra={"fields": fields})
    return response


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
    if g.may_be_framed and error.description == type(error).description:
        error.description = _in_plain_words(error.code or 500)
    page = render_template("error.html", error=error, study=current_lab().study)
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return page, error.code or 500, headers


def _in_plain_words(status: int) -> str:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return t("Something went wrong on our side. Please reload the page.")
    return t("There is no such page. Please open the link that you were given again.")


def _too_large(_: RequestEntityTooLarge) -> ResponseReturnValue:
    message = t(
        "A form may hold {size} bytes in {fields} fields at most. Nothing was saved: go back and "
        "send less.",
        size=request.max_content_length,
        fields=request.max_form_parts,
    )
    return _error_page(RequestEntityTooLarge(message))


def _database_trouble(error: SQLAlchemyError) -> ResponseReturnValue:
    log.error("The database failed a request: %s", error)
    message = t("The server cannot reach its database just now. Nothing is lost: please reload.")
    return _error_page(ServiceUnavailable(message, retry_after=2))
