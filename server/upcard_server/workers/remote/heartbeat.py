"""A worker's sign of life, and its sweep for others that have lost theirs."""

from __future__ import annotations

import threading
import time

from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.queue import STALLED_SECONDS, Queue
from upcard_server.workers.jobs import Done, WorkerLost
from upcard_server.workers.remote.messages import item_to_json

_BEAT_SECONDS = 1


class Heartbeat:
    """Beats in a thread of its own, so that fetching a large bot does not pass for death."""

    def __init__(self, queue: Queue, slots: int, sandbox: bool) -> None:
        self._queue, self._offer = queue, (slots, sandbox)
        self.worker = queue.beat(None, *self._offer)
        """The worker's present id."""
        self.error: Exception | None = None
        """What ended the beating, if anything has."""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Heartbeat:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        last_gap = last_beat = time.monotonic()
        while not self._stop.wait(_BEAT_SECONDS):
            try:
                self.worker = self._queue.beat(self.worker, *self._offer)
                now = time.monotonic()
                if now - last_beat > STALLED_SECONDS / 2:
                    last_gap = now
                last_beat = now
                # After an outage everybody looks dead, until they have had time to speak.
                if now - last_gap > STALLED_SECONDS / 2:
                    self._queue.sweep([item_to_json(Done(WorkerLost()))])
            except DatabaseUnavailable:
                continue
            except Exception as error:
                self.error = error
                return
