"""Puts the site together."""

from __future__ import annotations

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from upcard import __version__
from upcard_server.bots.bot import Bot
from upcard_server.casual.browser_tables import BrowserTables
from upcard_server.competition import state
from upcard_server.competition.intake import UploadQueue
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.network import PublicUrl
from upcard_server.results.cache import warm_up
from upcard_server.store.database import Database
from upcard_server.web import api, health, play, routes, schemas
from upcard_server.web.competition import api as competition_api
from upcard_server.web.competition import roster_form
from upcard_server.web.competition.attempts import Attempts
from upcard_server.web.competition.pacing import Pacing
from upcard_server.web.competition.pages.layout import HOME
from upcard_server.web.competition.routers import ROUTERS
from upcard_server.web.failures import explain_failures, refusal
from upcard_server.web.guard import MAX_BODY, Guard
from upcard_server.web.links import Links
from upcard_server.web.render import TEMPLATES
from upcard_server.web.static_files import SiteFiles


def create_app(
    db: Database,
    bots: Sequence[Bot] = (),
    loopback: bool = True,
    hosting: bool = False,
    public: PublicUrl | None = None,
    games: Sequence[GameSpec] = (),
) -> FastAPI:
    """The site over this database, with these bots to play against, also at these `games`.

    `hosting` says that this process runs the competition. `/healthz` asks `app.state.alive`, if
    that is set to a function, and the API tells `upcard connect` of `app.state.practice_port`.

    A route that takes large bodies puts its prefix and limit in `app.state.body_limits`.
    """

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        _open_competition(app)
        # The pages explain a database that cannot be used.
        with suppress(InputError):
            warm_up(db)
        # Compiled now, so that no visitor waits for it.
        for name in TEMPLATES.list_templates(["html"]):
            TEMPLATES.get_template(name)
        # A stored league names commands to run, which only this machine's users may set off.
        stored = loopback and not (hosting or public)
        with (
            closing(BrowserTables(db, list(bots), stored=stored, games=games)) as app.state.tables,
            closing(UploadQueue(db, hosting)) as app.state.uploads,
        ):
            yield

    app = FastAPI(
        title="Upcard",
        version=__version__,
        lifespan=lifespan,
        openapi_url="/api/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": schemas.Problem, "description": "Refused"}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.db, app.state.body_limits = db, {}
    app.state.links, app.state.alive, app.state.practice_port = Links(), None, None
    app.state.joins, app.state.arriving = Attempts(), Counter()
    refuse = partial(refusal, app.state.links)
    app.add_middleware(
        Guard, refuse=refuse, loopback=loopback, body_limits=app.state.body_limits, public=public
    )
    explain_failures(app)
    app.mount("/static", SiteFiles())
    app.state.links.hosting, app.state.pacing = hosting, Pacing()
    if hosting:
        app.add_api_route("/", lambda: RedirectResponse(HOME), include_in_schema=False)
    for router in (api.router, routes.router, play.router, health.router, *ROUTERS):
        app.include_router(router)
    return app


def _open_competition(app: FastAPI) -> None:
    """Link to the competition, if there is one, and make room for uploads."""
    # The pages explain a database that cannot be used.
    with suppress(InputError):
        if found := state.current(app.state.db):
            app.state.links.competition = True
            limit = found.settings.upload_mb * 10**6
            app.state.body_limits[f"{competition_api.router.prefix}/submissions"] = limit
            app.state.body_limits[f"{HOME}/submissions"] = limit + MAX_BODY
            app.state.body_limits[f"{HOME}/host/invite"] = roster_form.MAX_BODY
