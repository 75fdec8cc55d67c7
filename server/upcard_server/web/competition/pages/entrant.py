"""An entrant's own pages."""

from __future__ import annotations

from collections.abc import Callable

from fastapi.responses import Response

from upcard_server.competition import evidence
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant
from upcard_server.web.competition import answers
from upcard_server.web.competition.access import Page, Readable, TheSubmission
from upcard_server.web.competition.pages.layout import Render, page_router
from upcard_server.web.context import Db

router = page_router()


@router.get("/entrants/{entrant}")
def _entrant(db: Db, html: Render, owner: Readable) -> str:
    return entrant_page(db, html, owner)


def entrant_page(db: Database, html: Callable[..., str], owner: Entrant) -> str:
    """An entrant's page, which has the form to upload."""
    return html("competition/entrant.html", entrant=answers.entrant(db, owner))


@router.get("/entrants/{entrant}/submissions/{number}/code")
def _code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs")
def _logs(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.logs(db, owner, page), evidence.PAGE_SIZE
    return html("competition/logs.html", entrant=owner, rows=rows, page=page, size=size)


@router.get("/entrants/{entrant}/forfeits")
def _forfeits(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.forfeits(db, owner, page), evidence.PAGE_SIZE
    return html("competition/forfeits.html", entrant=owner, rows=rows, page=page, size=size)
