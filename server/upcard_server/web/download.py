"""Streams a league's export, a few at a time, since each holds a database connection."""

from __future__ import annotations

import threading
import zlib
from collections.abc import Generator
from contextlib import closing

import anyio
from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

MAX_DOWNLOADS = 2
STALL_SECONDS = 30

_places = threading.BoundedSemaphore(MAX_DOWNLOADS)


class Download(StreamingResponse):
    """Lines, as a gzipped file with this name."""

    media_type = "application/gzip"

    def __init__(self, lines: Generator[bytes, None, None], name: str) -> None:
        self._chunks = _packed(lines)
        super().__init__(
            self._chunks, headers={"Content-Disposition": f'attachment; filename="{name}"'}
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Send the file, and give up on a reader who has stopped reading."""

        async def promptly(message: Message) -> None:
            with anyio.move_on_after(STALL_SECONDS) as wait:
                await send(message)
            if wait.cancelled_caught:
                whole.cancel()

        if not _places.acquire(blocking=False):
            raise HTTPException(429, "Other exports are being sent. Try again in a minute.")
        try:
            with anyio.CancelScope() as whole:
                await super().__call__(scope, receive, promptly)
        finally:
            _places.release()
            self._chunks.close()


def _packed(lines: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
    packer = zlib.compressobj(wbits=31)
    with closing(lines):
        yield from filter(None, map(packer.compress, lines))
        yield packer.flush()
