"""A large ladder's stages, which are read only for a caller who looks at them."""

from __future__ import annotations

from collections.abc import Iterator, MutableSequence
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from upcard_server.store.database import Database
from upcard_server.store.models import Stage

READ_AT_ONCE = 1000
"""A league with up to this many stages gets them with its plan."""


def read_stages(db: Database, session: Session, league_id: int) -> list[Stage] | LazyStages:
    """In order, as this session sees them."""
    totals = select(func.count(), func.sum(Stage.size), func.max(Stage.first_number))
    count, size, last = session.exec(totals.where(Stage.league_id == league_id)).one()
    if count <= READ_AT_ONCE:
        return _read(session, league_id)
    return LazyStages(db, league_id, int(size), last)


class LazyStages(MutableSequence[Stage]):
    """A stored stage never changes, so reading those up to the `last` later gives the same."""

    def __init__(self, db: Database, league_id: int, size: int, last: int) -> None:
        self._db, self._league_id, self._size = db, league_id, size
        self._known = col(Stage.first_number) <= last

    @property
    def unread_size(self) -> int | None:
        """Their matches, unless they have been read, and so may have been added to."""
        return None if "_list" in vars(self) else self._size

    def unread_with_round(self, round_: int) -> list[Stage]:
        """The stored ones that play this round, without reading the others."""
        within = col(Stage.first_round) <= round_, col(Stage.first_round) + Stage.rounds > round_
        with self._db.reading() as session:
            return _read(session, self._league_id, self._known, *within)

    @cached_property
    def _list(self) -> list[Stage]:
        with self._db.reading() as session:
            return _read(session, self._league_id, self._known)

    def __len__(self) -> int:
        return len(self._list)

    def __iter__(self) -> Iterator[Stage]:
        return iter(self._list)

    def __getitem__(self, index: Any) -> Any:
        return self._list[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._list[index] = value

    def __delitem__(self, index: int | slice) -> None:
        del self._list[index]

    def insert(self, index: int, value: Stage) -> None:
        self._list.insert(index, value)


def _read(session: Session, league_id: int, *conditions: ColumnElement[bool]) -> list[Stage]:
    query = select(Stage).where(Stage.league_id == league_id, *conditions)
    return list(session.exec(query.order_by(col(Stage.first_number))))
