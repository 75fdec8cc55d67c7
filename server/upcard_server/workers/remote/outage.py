"""Riding out a database that has gone away."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from upcard_server.store.failures import DatabaseUnavailable

OUTAGE_SECONDS = 600
_RETRY_SECONDS = 0.5


class Outage:
    """Swallows `DatabaseUnavailable`, says so once, and spaces out the attempts."""

    def __init__(self, log: Callable[[str], None], limit: float | None = None) -> None:
        self.limit = limit
        """The seconds after which the error is let through, if ever."""
        self._log = log
        self._since: float | None = None
        self._next_try = 0.0

    @property
    def worth_trying(self) -> bool:
        """False just after a failure."""
        return time.monotonic() >= self._next_try

    @contextmanager
    def endured(self) -> Iterator[None]:
        """Around one attempt to use the database."""
        try:
            yield
        except DatabaseUnavailable as error:
            now = time.monotonic()
            self._next_try = now + _RETRY_SECONDS
            if self._since is None:
                self._since = now
                span = f" for up to {self.limit / 60:g} min" if self.limit else ""
                self._log(f"{error} Trying again{span} ...")
            if self.limit is not None and now - self._since > self.limit:
                raise
        else:
            if self._since is not None:
                self._since = None
                self._log("The database is back.")
