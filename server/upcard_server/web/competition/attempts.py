"""Slows down each address's wrong join codes, once it has sent more than a class would."""

from __future__ import annotations

import ipaddress
import math
import threading
import time
from collections.abc import Callable

from fastapi import HTTPException, Request

from upcard_server.text import count

MAX_FAILURES = 300
"""An address starts with this many tries."""
REFILL_SECONDS = 60
"""It gets one back in this time, which sets how fast anybody can guess."""
MAX_ADDRESSES = 10_000


class Attempts:
    """A token bucket for each address, kept as the moment at which it is full again."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._lock, self._clock = threading.Lock(), clock
        self._full_at: dict[str, float] = {}

    def check(self, request: Request) -> None:
        """Refuse an address that has no try left."""
        owed = self._full_at.get(_address(request), -math.inf) - self._clock()
        wait = owed - (MAX_FAILURES - 1) * REFILL_SECONDS
        if wait > 0:
            seconds = math.ceil(wait)
            words = (
                "Too many wrong codes have come from your network. "
                f"Try again in {count(seconds, 'second')}, or ask the host for a token."
            )
            raise HTTPException(429, words, {"Retry-After": str(seconds)})

    def failed(self, request: Request) -> None:
        """Use up a try. Those made at one moment may overdraw, and are then waited for."""
        address, moment = _address(request), self._clock()
        with self._lock:
            self._full_at[address] = (
                max(self._full_at.get(address, moment), moment) + REFILL_SECONDS
            )
            if len(self._full_at) > MAX_ADDRESSES:
                del self._full_at[min(self._full_at, key=self._full_at.__getitem__)]


def _address(request: Request) -> str:
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    # One machine has a whole /64 to choose from.
    return str(address.ipv4_mapped or int(address) >> 64)
