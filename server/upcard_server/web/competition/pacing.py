"""Keeps a crowd whose pages refresh themselves from taking the cores from the bots."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

SHARE_OF_A_CORE = 0.2
BURST_SECONDS = 5


class Pacing:
    """Past its share of a core, it tells a page that refreshes itself to stay as it is for now."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paid_at = 0.0
        """When the work done so far will have been within the share."""

    def answer(self, request: Request, page: Callable[[], str]) -> Response:
        """Only live.js sends If-None-Match, so a visit or a reload always gets the page."""
        if "if-none-match" not in request.headers:
            return HTMLResponse(page())
        if self._paid_at > time.monotonic() + BURST_SECONDS:
            return Response(status_code=304)
        start = time.thread_time()
        html = page()
        self.charge(time.thread_time() - start)
        return HTMLResponse(html)

    def charge(self, cpu_seconds: float) -> None:
        """Count this much work."""
        with self._lock:
            self._paid_at = max(self._paid_at, time.monotonic()) + cpu_seconds / SHARE_OF_A_CORE
