"""Adds a competition's routes to the site, and what they keep between requests."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from fastapi import FastAPI

from upcard_server.competition import state
from upcard_server.errors import InputError
from upcard_server.web.competition import api, pages
from upcard_server.web.competition.attempts import Attempts
from upcard_server.web.guard import MAX_BODY


def add_competition(app: FastAPI) -> None:
    """The routes answer 404 if the database has no competition."""
    app.state.joins, app.state.arriving = Attempts(), Counter()
    app.include_router(api.router)
    app.include_router(pages.router)


def open_competition(app: FastAPI) -> None:
    """As the server starts: link to the competition, if there is one, and make room for uploads."""
    # The pages explain a database that cannot be used.
    with suppress(InputError):
        if found := state.current(app.state.db):
            app.state.links.competition = True
            limit = found.settings.upload_mb * 10**6
            app.state.body_limits[f"{api.router.prefix}/submissions"] = limit
            app.state.body_limits[f"{pages.HOME}/submissions"] = limit + MAX_BODY
