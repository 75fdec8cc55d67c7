"""The uploads that have arrived in full but are not stored yet, for which the final must wait.

They are known only to this process, which is enough: a competition has one server.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from upcard_server.store.models import now

_lock = threading.Lock()
_unstored: list[datetime] = []


@contextmanager
def arrival() -> Iterator[datetime]:
    """Gives the time now, at which an upload has arrived. It is unstored until the block ends."""
    # One step, so that whoever has seen the deadline pass also sees all that came before it.
    with _lock:
        moment = now()
        _unstored.append(moment)
    try:
        yield moment
    finally:
        with _lock:
            _unstored.remove(moment)


def any_unstored(deadline: datetime) -> bool:
    """Whether an upload that arrived by then has yet to be stored or refused."""
    with _lock:
        return any(moment <= deadline for moment in _unstored)
