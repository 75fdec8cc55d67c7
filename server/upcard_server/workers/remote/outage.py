"""Riding out a database that has gone away."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from procrastinate import PsycopgConnector

from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.queue import explained_queue

OUTAGE_SECONDS = 600
_RETRY_SECONDS = 0.5
_Result = TypeVar("_Result")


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
            if (since := self._since) is None:
                since = self._since = now
                span = f" for up to {self.limit / 60:g} min" if self.limit else ""
                self._log(f"{error} Trying again{span} ...")
            if self.limit is not None and now - since > self.limit:
                raise
        else:
            if self._since is not None:
                self._since = None
                self._log("The database is back.")

    def persist(self, step: Callable[[], _Result]) -> _Result:
        """Attempt a step until the database lets it through."""
        while True:
            with self.endured():
                return step()
            time.sleep(_RETRY_SECONDS)


class PatientConnector(PsycopgConnector):
    """Repeats a query until the database is back. One failure would end Procrastinate's worker."""

    def __init__(self, db: Database, outage: Outage) -> None:
        # Left to itself, the pool would wait longer and longer between its attempts to connect.
        super().__init__(
            kwargs=db.driver_options(), min_size=0, max_size=2, timeout=2, reconnect_timeout=1
        )
        # It warns of each attempt.
        logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
        self._db, self._outage = db, outage

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        await self._persist(super().execute_query_async, query, arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> Any:
        return await self._persist(super().execute_query_one_async, query, arguments)

    async def execute_query_all_async(self, query: str, **arguments: Any) -> Any:
        return await self._persist(super().execute_query_all_async, query, arguments)

    async def _persist(self, execute: Any, query: str, arguments: dict[str, Any]) -> Any:
        while True:
            with self._outage.endured(), explained_queue(self._db):
                return await execute(query, **arguments)
            await asyncio.sleep(_RETRY_SECONDS)
