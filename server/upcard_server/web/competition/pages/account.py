"""Joining, signing in and out, and uploading."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from upcard_server.competition.entrants import Caller
from upcard_server.web.competition import access, answers, cookies, uploads
from upcard_server.web.competition.access import Myself, Visitor
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.context import Db
from upcard_server.web.forms import Typed, answering, answering_async
from upcard_server.web.render import SentForm

router = page_router()

_OUR_PAGE = re.compile(rf"{HOME}(/[\w-][\w.-]*)*(\?[\w.=&%+-]*)?", re.ASCII)


def _own_page(caller: Caller) -> str:
    return f"{HOME}/entrants/{caller.entrant.id}" if caller.entrant else f"{HOME}/host"


@router.get("/join")
def _join_page(html: Render, caller: Visitor) -> Response:
    if caller:
        return RedirectResponse(_own_page(caller), 303)
    return HTMLResponse(html("competition/join.html"))


@router.post("/join")
def _join(
    request: Request, db: Db, html: Render, code: Typed = "", name: Typed = "", nonce: Typed = ""
) -> Response:
    def again(form: SentForm) -> str:
        return html("competition/join.html", form=form)

    # The code comes back too: it is the sender's own, and most often has one letter wrong.
    with answering("join", again, code=code, name=name):
        token = access.join(request, db, code, name, nonce)
    return cookies.sign_in(
        request, HTMLResponse(_welcome(html, access.holder(db, token), token)), token
    )


@router.get("/token")
def _token(request: Request, html: Render, me: Myself) -> str:
    return _welcome(html, Caller(me), cookies.token_of(request))


def _welcome(html: Callable[..., str], caller: Caller, token: str) -> str:
    return html("competition/joined.html", caller=caller, token=token)


@router.get("/sign-in")
def _sign_in_page(html: Render) -> str:
    return html("competition/sign_in.html")


@router.post("/sign-in")
def _sign_in(
    request: Request, db: Db, html: Render, token: Typed = "", then: Typed = ""
) -> Response:
    then = then if _OUR_PAGE.fullmatch(then) else ""

    def again(form: SentForm) -> str:
        return html("competition/sign_in.html", form=form, then=then)

    with answering("sign-in", again, "token", token=token):
        caller = access.holder(db, token)
    return cookies.sign_in(request, RedirectResponse(then or _own_page(caller), 303), token)


@router.post("/sign-out")
def _sign_out(request: Request) -> Response:
    return cookies.sign_out(request, RedirectResponse(HOME, 303))


@router.get("/submissions")
def _upload_page(db: Db, html: Render, me: Myself) -> str:
    return html("competition/upload.html", entrant=answers.entrant(db, me))


@router.post("/submissions")
async def _upload(
    request: Request, db: Db, html: Render, me: Myself, seen: Annotated[int | None, Query()] = None
) -> Response:
    def again(form: SentForm) -> str:
        return html("competition/upload.html", entrant=answers.entrant(db, me), form=form)

    async with answering_async("upload", again, "bot"):
        await uploads.receive_form(request, db, me, seen)
    return RedirectResponse(_own_page(Caller(me)), 303)
