"""Calls to a service: over HTTPS, and with no address in any log."""

import logging
import os
from functools import cache
from ssl import SSLContext

import httpx

from teaching.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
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
    return httpx.Client(verify=_certificates(), timeout=seconds, trust_env=url.host not in LOOPBACK)


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
