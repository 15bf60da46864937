"""Calls to a service: over HTTPS, and with no address in any log."""

import logging
import os
from functools import cache
from ssl import SSLContext
from urllib import request

import httpx

from teaching.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
CALL_SECONDS = 15
"""When a researcher's call is given up, with all its tries. Other time limits follow from it."""
PARTICIPANT_WAIT_SECONDS = 4
"""How long a participant's page waits for a service."""


def address_in(variable: str) -> httpx.URL | None:
    """The address in an environment variable. No error quotes it, since it may hold a token."""
    if not (text := os.environ.get(variable, "").strip()):
        return None
    mistake = InputError(f"{variable} must be a whole address that starts with https://.")
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise mistake from None
    if url.host and (url.scheme == "https" or (url.scheme == "http" and url.host in LOOPBACK)):
        return url
    raise mistake


def open_client(url: httpx.URL, seconds: float) -> httpx.Client:
    """A client that follows no redirect and repeats no request."""
    # These would log each address, with SONA's token or a submission's ID in it.
    for library in ("httpx", "httpcore"):
        logging.getLogger(library).setLevel(logging.WARNING)
    return httpx.Client(verify=_certificates(), timeout=seconds, proxy=proxy(url), trust_env=False)


def proxy(url: httpx.URL) -> str | None:
    """From the environment alone: asking macOS for its settings can kill a forked process."""
    proxies = request.getproxies_environment()
    if url.host in LOOPBACK or request.proxy_bypass_environment(url.host, proxies):  # type: ignore[attr-defined]
        return None
    address = proxies.get(url.scheme) or proxies.get("all")
    return address if not address or "://" in address else f"http://{address}"


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
