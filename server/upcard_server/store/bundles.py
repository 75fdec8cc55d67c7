"""Bots' files, kept in the database so that workers need no shared disk."""

from __future__ import annotations

import hashlib
from typing import Any

from sqlalchemy.dialects import postgresql, sqlite

from upcard_server.store.database import Database
from upcard_server.store.models import Bundle


def bundle_hash(data: bytes) -> str:
    """What a zip is stored under."""
    return hashlib.sha256(data).hexdigest()


def save_bundle(db: Database, data: bytes) -> str:
    """Store a zip, unless it is there already. Gives its hash."""
    with db.writing() as session:
        return add_bundle(session, data)


def add_bundle(session: Any, data: bytes) -> str:
    """The same, as part of a larger transaction."""
    connection, digest = session.connection(), bundle_hash(data)
    dialect: Any = sqlite if connection.dialect.name == "sqlite" else postgresql
    insert = dialect.insert(Bundle).on_conflict_do_nothing()
    connection.execute(insert, {"digest": digest, "data": data})
    return digest


def load_bundle(db: Database, digest: str) -> bytes:
    """The zip with this hash."""
    with db.reading() as session:
        return session.get_one(Bundle, digest).data
