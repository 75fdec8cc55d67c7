"""The competition's pages and forms."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from upcard_server.competition import entrants, evidence, overview
from upcard_server.competition.results import HostResult, Result, host_results, public_results
from upcard_server.web.competition import access, answers, uploads
from upcard_server.web.competition.access import (
    COOKIE,
    HOST_ONLY,
    Myself,
    Page,
    Readable,
    TheCaller,
    TheCompetition,
    TheSubmission,
)
from upcard_server.web.context import Db
from upcard_server.web.render import render

HOME = "/competition"

router = APIRouter(
    prefix=HOME,
    dependencies=[Depends(access.the_competition)],
    include_in_schema=False,
    default_response_class=HTMLResponse,
)

Typed = Annotated[str, Form(max_length=1000)]


def _page(request: Request, name: str, **context: object) -> str:
    return render(
        f"competition/{name}.html",
        request.app.state.links,
        section="Competition",
        server=str(request.base_url).rstrip("/"),
        **context,
    )


def _signed_in(request: Request, response: Response, token: str) -> Response:
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, token, path=HOME, secure=secure, httponly=True, samesite="strict")
    return response


@router.get("")
def _front(request: Request, db: Db, competition: TheCompetition) -> str:
    token = request.cookies.get(COOKIE)
    caller = entrants.identify(db, token) if token else None
    return _page(request, "front", competition=competition, caller=caller)


@router.get("/results.csv")
def _results(db: Db) -> Response:
    return answers.results_csv(public_results(db), Result)


@router.post("/join")
def _join(
    request: Request, db: Db, competition: TheCompetition, code: Typed, name: Typed
) -> Response:
    token = access.join(request, db, code, name)
    caller = access.holder(db, token)
    page = _page(request, "joined", competition=competition, caller=caller, token=token)
    return _signed_in(request, HTMLResponse(page), token)


@router.post("/sign-in")
def _sign_in(request: Request, db: Db, token: Typed) -> Response:
    entrant = access.holder(db, token).entrant
    own = f"{HOME}/entrants/{entrant.id}" if entrant else f"{HOME}/host"
    return _signed_in(request, RedirectResponse(own, 303), token.strip())


@router.post("/sign-out")
def _sign_out() -> Response:
    response = RedirectResponse(HOME, 303)
    response.delete_cookie(COOKIE, path=HOME, httponly=True, samesite="strict")
    return response


@router.post("/submissions")
async def _upload(request: Request, db: Db, me: Myself) -> Response:
    await uploads.receive(request, db, me, as_form=True)
    return RedirectResponse(f"{HOME}/entrants/{me.id}", 303)


@router.get("/entrants/{entrant}")
def _entrant(
    request: Request, db: Db, competition: TheCompetition, caller: TheCaller, owner: Readable
) -> str:
    entrant = answers.entrant(db, owner)
    return _page(request, "entrant", competition=competition, caller=caller, entrant=entrant)


@router.get("/entrants/{entrant}/submissions/{number}/code")
def _code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs")
def _logs(
    request: Request, db: Db, competition: TheCompetition, owner: Readable, page: Page = 1
) -> str:
    rows = evidence.logs(db, owner, page)
    return _page(
        request,
        "logs",
        competition=competition,
        entrant=owner,
        rows=rows,
        page=page,
        size=evidence.PAGE_SIZE,
    )


@router.get("/entrants/{entrant}/forfeits")
def _forfeits(
    request: Request, db: Db, competition: TheCompetition, owner: Readable, page: Page = 1
) -> str:
    rows = evidence.forfeits(db, owner, page)
    return _page(
        request,
        "forfeits",
        competition=competition,
        entrant=owner,
        rows=rows,
        page=page,
        size=evidence.PAGE_SIZE,
    )


@router.get("/host", dependencies=HOST_ONLY)
def _host(request: Request, db: Db, competition: TheCompetition) -> str:
    return _page(request, "host", competition=competition, entrants=overview.entrant_rows(db))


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
