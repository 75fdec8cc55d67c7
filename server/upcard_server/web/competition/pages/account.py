"""Joining, signing in and out, and uploading."""

from __future__ import annotations

from functools import partial

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from upcard_server.web.competition import access, cookies, uploads
from upcard_server.web.competition.access import Myself
from upcard_server.web.competition.pages.front import front_page
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.context import Db
from upcard_server.web.forms import Typed, answering

router = page_router()


@router.post("/join")
def _join(request: Request, db: Db, html: Render, code: Typed = "", name: Typed = "") -> Response:
    token = access.join(request, db, code, name)
    page = html("competition/joined.html", caller=access.holder(db, token), token=token)
    return cookies.sign_in(request, HTMLResponse(page), token)


@router.post("/sign-in")
def _sign_in(request: Request, db: Db, html: Render, token: Typed = "") -> Response:
    with answering("sign-in", lambda form: front_page(db, partial(html, form=form)), "token"):
        entrant = access.holder(db, token).entrant
    own = f"{HOME}/entrants/{entrant.id}" if entrant else f"{HOME}/host"
    return cookies.sign_in(request, RedirectResponse(own, 303), token)


@router.post("/sign-out")
def _sign_out(request: Request) -> Response:
    return cookies.sign_out(request, RedirectResponse(HOME, 303))


@router.post("/submissions")
async def _upload(request: Request, db: Db, me: Myself) -> Response:
    await uploads.receive(request, db, me, as_form=True)
    return RedirectResponse(f"{HOME}/entrants/{me.id}", 303)
