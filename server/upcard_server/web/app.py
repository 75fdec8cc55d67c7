"""Puts the site together."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from functools import partial

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from upcard import __version__
from upcard_server.bots.bot import Bot
from upcard_server.casual.browser_tables import BrowserTables
from upcard_server.results.cache import warm_up
from upcard_server.store.database import Database
from upcard_server.web import api, health, play, routes
from upcard_server.web.competition.setup import add_competition, open_competition
from upcard_server.web.failures import explain_failures, refusal
from upcard_server.web.guard import Guard
from upcard_server.web.links import Links
from upcard_server.web.render import STATIC, TEMPLATES


def create_app(
    db: Database, bots: Sequence[Bot] = (), loopback: bool = True, stored: bool = True
) -> FastAPI:
    """The site over this database, with these bots to play against.

    Without `stored`, the bots of its leagues cannot be played. `/healthz` asks `app.state.alive`,
    if that is set to a function.

    A route that takes large bodies puts its prefix and limit in `app.state.body_limits`.
    """

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        open_competition(app)
        warm_up(db)
        # Compiled now, so that no visitor waits for it.
        for name in TEMPLATES.list_templates(["html"]):
            TEMPLATES.get_template(name)
        # A stored league names commands to run, which only this machine's users may set off.
        with closing(BrowserTables(db, list(bots), stored=stored and loopback)) as app.state.tables:
            yield

    app = FastAPI(
        title="Upcard",
        version=__version__,
        lifespan=lifespan,
        openapi_url="/api/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.db, app.state.body_limits = db, {}
    app.state.links, app.state.alive = Links(), None
    refuse = partial(refusal, app.state.links)
    app.add_middleware(Guard, refuse=refuse, loopback=loopback, body_limits=app.state.body_limits)
    explain_failures(app)
    app.mount("/static", StaticFiles(directory=STATIC))
    for part in (api, routes, play, health):
        app.include_router(part.router)
    add_competition(app)
    return app
