"""Limits on how often one address may do something.

Counts are kept in Redis when several instances share one, and otherwise in this process. They are
filed under a keyed hash of the address, which is itself never stored.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network
from typing import TypeVar

import gevent
from flask import Flask, abort, current_app, request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage, RedisStorage, Storage
from limits.strategies import FixedWindowRateLimiter

from app.lab import Lab, current_lab
from app.language import t

Answer = TypeVar("Answer")

JOINS_A_MINUTE = 6000
"""From one address, which a whole lecture hall may share."""
REDIS_WAIT_SECONDS = 0.25
REDIS_REST_SECONDS = 10

log = logging.getLogger(__name__)


def address_key() -> str:
    """What stands for this request's address."""
    address = request.remote_addr or ""
    if ":" in address:
        with suppress(ValueError):
            parsed = IPv6Address(address)
            # One subscriber has a whole IPv6 network to choose addresses from.
            address = str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return current_lab().sign("address", address)


def init_limits(app: Flask, lab: Lab) -> None:
    redis_url = lab.config.redis_url
    counts = OptionalRedis(redis_url) if redis_url else MemoryStorage()
    app.extensions["limiter"] = FixedWindowRateLimiter(counts)


def is_within(times_a_minute: int) -> bool:
    """Count this request, and say whether its address may still ask this of this endpoint."""
    limiter: FixedWindowRateLimiter = current_app.extensions["limiter"]
    return limiter.hit(RateLimitItemPerMinute(times_a_minute), address_key(), str(request.endpoint))


def limit_joins() -> None:
    if not is_within(JOINS_A_MINUTE):
        abort(429, t("Very many people are arriving from your network. Reload in a minute."))


class OptionalRedis(Storage):
    """Redis while it answers promptly, and this process's memory while it does not.

    Waiting for it to fail would not do: a frozen server or a slow name look-up takes many seconds.
    """

    def __init__(self, uri: str) -> None:
        super().__init__(uri)
        self._shared = RedisStorage(uri)
        self._own = MemoryStorage()
        self._rest_until = 0.0

    @property
    def base_exceptions(self) -> type[Exception] | tuple[type[Exception], ...]:
        return self._shared.base_exceptions

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        return self._ask(lambda store: store.incr(key, expiry, amount))

    def get(self, key: str) -> int:
        return self._ask(lambda store: store.get(key))

    def get_expiry(self, key: str) -> float:
        return self._ask(lambda store: store.get_expiry(key))

    def check(self) -> bool:
        return True

    def reset(self) -> int | None:
        return self._ask(lambda store: store.reset())

    def clear(self, key: str) -> None:
        self._ask(lambda store: store.clear(key))

    def _ask(self, question: Callable[[Storage], Answer]) -> Answer:
        if time.monotonic() >= self._rest_until:
            with gevent.Timeout(REDIS_WAIT_SECONDS, False), suppress(Exception):
                return question(self._shared)
            if time.monotonic() >= self._rest_until:
                log.warning("Redis does not answer. For now, this instance counts limits alone.")
            self._rest_until = time.monotonic() + REDIS_REST_SECONDS
        return question(self._own)
