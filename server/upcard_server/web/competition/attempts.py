"""Counts each address's wrong join codes, and refuses it after too many."""

from __future__ import annotations

import ipaddress
import math
import threading
import time

from fastapi import HTTPException, Request

from upcard_server.text import count

MAX_FAILURES = 30
WINDOW_SECONDS = 300
MAX_ADDRESSES = 10_000


class Attempts:
    """Failures by address, each count kept for a while from its first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures: dict[str, tuple[int, float]] = {}

    def check(self, request: Request) -> None:
        """Refuse an address that has used up its attempts."""
        failures, until = self._failures.get(_address(request), (0, 0.0))
        wait = math.ceil(until - time.monotonic())
        if failures >= MAX_FAILURES and wait > 0:
            minutes = count(math.ceil(wait / 60), "minute")
            words = f"Too many wrong codes from your address. Try again in {minutes}."
            raise HTTPException(429, words, {"Retry-After": str(wait)})

    def failed(self, request: Request) -> None:
        """Count a failure."""
        address, moment = _address(request), time.monotonic()
        with self._lock:
            failures, until = self._failures.get(address, (0, 0.0))
            if until <= moment:
                failures, until = 0, moment + WINDOW_SECONDS
            self._failures[address] = failures + 1, until
            if len(self._failures) > MAX_ADDRESSES:
                del self._failures[next(iter(self._failures))]


def _address(request: Request) -> str:
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    # One machine has a whole /64 to choose from.
    return str(address.ipv4_mapped or int(address) >> 64)
