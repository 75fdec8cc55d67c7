"""Gathers a bot's answers into few messages, without letting one wait for a slow move."""

from __future__ import annotations

import queue
import threading
from collections import deque
from collections.abc import Iterator

_POLL_SECONDS = 0.005
_SEND_LIMIT_SECONDS = 1.0
_MOST_PARTS = 512
"""In one message. With the longest notation and note, an answer is under 1,900 bytes."""


class Outbox:
    """The stream of requests. gRPC iterates over it in a thread of its own."""

    def __init__(self) -> None:
        self._parts: deque[bytes] = deque()
        self._signals: queue.SimpleQueue[threading.Event | None] = queue.SimpleQueue()
        self._closed = False
        self.add = self._parts.append
        """Queue a serialized `PlayRequest`. Those that go out together merge into one."""
        self.extend = self._parts.extend

    def flush(self) -> None:
        """Send what has been added, as soon as the caller is idle."""
        self._signals.put(None)

    def flush_and_wait(self) -> None:
        """Send what has been added, and keep off the interpreter's lock until it has gone."""
        sent = threading.Event()
        self._signals.put(sent)
        sent.wait(_SEND_LIMIT_SECONDS)

    def close(self) -> None:
        """End the stream."""
        self._closed = True
        self.flush()

    def __iter__(self) -> Iterator[bytes]:
        while not self._closed:
            try:
                sent = self._signals.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # `choose` may be deep in thought, with earlier answers still lying here.
                sent = None
            for left in range(len(self._parts), 0, -_MOST_PARTS):
                yield b"".join([self._parts.popleft() for _ in range(min(left, _MOST_PARTS))])
            if sent:
                sent.set()
