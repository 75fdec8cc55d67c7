"""What every route can ask for."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Request

from upcard_server.store.database import Database
from upcard_server.web.links import Links

LIVE = Links()


def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


Db = Annotated[Database, Depends(_database)]
