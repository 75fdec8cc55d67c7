"""Answers a page that asks whether it is still up to date, without making the page again."""

from __future__ import annotations

import hashlib
import time

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from upcard_server.store.changes import fingerprint
from upcard_server.store.database import Database
from upcard_server.store.playing import being_played

STALE_SECONDS = 60
"""What a fingerprint misses, such as a new name, shows within this time."""


class Refresh:
    """One request for a page about this league, or about all.

    Only live.js, which always sends If-None-Match, is given a tag. So a reload is never stale.
    """

    def __init__(self, request: Request, db: Database, league_id: int | None = None) -> None:
        self._headers = {"Cache-Control": "private, no-cache"}
        self._tag, known = None, request.headers.get("if-none-match")
        if known is not None:
            facts = fingerprint(db, league_id), sorted(being_played(db))
            more = request.headers.get("cookie"), time.time() // STALE_SECONDS
            self._tag = f'"{hashlib.sha256(repr((facts, more)).encode()).hexdigest()[:20]}"'
        # A proxy that compresses puts W/ before the tag.
        same = self._tag and known and self._tag == known.removeprefix("W/")
        self.unchanged = Response(None, 304, self._headers) if same else None
        """The whole answer, if there is nothing new."""

    def answer(self, html: str, lagging: bool = False) -> Response:
        """The page, which must have been read after this was made. One that lags gets no tag."""
        tag = {"ETag": self._tag} if self._tag and not lagging else {}
        return HTMLResponse(html, headers=self._headers | tag)
