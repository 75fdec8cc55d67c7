"""The host's pages and forms."""

from __future__ import annotations

from fastapi.responses import RedirectResponse, Response

from upcard_server.competition import entrants, overview
from upcard_server.competition.results import HostResult, host_results
from upcard_server.web.competition import answers
from upcard_server.web.competition.access import HOST_ONLY, Readable
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.context import Db

router = page_router()


@router.get("/host", dependencies=HOST_ONLY)
def _host(db: Db, html: Render) -> str:
    return html("competition/host.html", entrants=overview.entrant_rows(db))


@router.get("/host/results.csv", dependencies=HOST_ONLY)
def _host_results(db: Db) -> Response:
    return answers.results_csv(host_results(db), HostResult)


@router.post("/entrants/{entrant}/disqualify", dependencies=HOST_ONLY)
def _disqualify(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, True)
    return RedirectResponse(f"{HOME}/host#entrant-{owner.id}", 303)


@router.post("/entrants/{entrant}/reinstate", dependencies=HOST_ONLY)
def _reinstate(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, False)
    return RedirectResponse(f"{HOME}/host#entrant-{owner.id}", 303)
