"""What every route can ask for."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Request

from upcard_server.store.database import Database
from upcard_server.web.links import Links


async def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


async def _links(request: Request) -> Links:
    links: Links = request.app.state.links
    return links


Db = Annotated[Database, Depends(_database)]
SiteLinks = Annotated[Links, Depends(_links)]
