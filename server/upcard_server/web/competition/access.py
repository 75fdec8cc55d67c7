"""Who is asking, and what they may have."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request

from upcard_server.competition import entrants, evidence, overview, state, submissions
from upcard_server.competition.entrants import Caller
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Submission
from upcard_server.web.competition import cookies
from upcard_server.web.context import Db

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class SignInNeeded(HTTPException):
    """The request has no token that would do. A page answers with the form to sign in."""

    def __init__(self, status: int, words: str) -> None:
        super().__init__(status, words, _CHALLENGE if status == 401 else None)


def the_competition(db: Db) -> CompetitionState:
    """The competition, without which none of its routes answers."""
    found = state.current(db)
    if found is None:
        raise HTTPException(404, "This site has no competition.")
    return found


def holder(db: Database, token: str) -> Caller:
    """Whose token it is. Tokens are too long to guess, so wrong ones are not counted."""
    caller = entrants.identify(db, token)
    if caller is None:
        words = "That token is not valid. Check it, or ask the host for a new one."
        if not token.strip().startswith("up_"):
            words = 'That token is not valid: a token starts with "up_", and is not the join code.'
        raise HTTPException(401, words, _CHALLENGE)
    return caller


def join(request: Request, db: Database, code: str, name: str, nonce: str = "") -> str:
    """Sign up, unless this address has been guessing. Gives the token."""
    request.app.state.joins.check(request)
    try:
        return entrants.join(db, code, name, nonce)
    except Refused as error:
        if error.field == "code":
            request.app.state.joins.failed(request)
        raise


def _caller(request: Request, db: Db) -> Caller:
    if request.url.path.startswith("/api/"):
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise HTTPException(401, "Send your token as Authorization: Bearer TOKEN.", _CHALLENGE)
        return holder(db, token)
    if caller := _visitor(request, db):
        return caller
    if cookies.token_of(request):
        raise SignInNeeded(401, "Your token is no longer valid. Ask the host for the new one.")
    raise SignInNeeded(401, "Sign in to go on.")


def _visitor(request: Request, db: Db) -> Caller | None:
    token = cookies.token_of(request)
    return entrants.identify(db, token) if token else None


Visitor = Annotated[Caller | None, Depends(_visitor)]
"""Whoever the browser is signed in as, on a page that anybody may see."""
TheCompetition = Annotated[CompetitionState, Depends(the_competition)]
TheCaller = Annotated[Caller, Depends(_caller)]


def _host(caller: TheCaller) -> None:
    if not caller.is_host:
        raise SignInNeeded(403, "Only the host may do that.")


def _self(caller: TheCaller) -> Entrant:
    if caller.entrant is None:
        raise SignInNeeded(403, "That is the host's token. Use an entrant's.")
    return caller.entrant


def _readable(db: Db, caller: TheCaller, entrant: Annotated[int, Path(ge=1, lt=2**31)]) -> Entrant:
    if not caller.may_read(entrant):
        raise SignInNeeded(403, "Only that entrant and the host may see this.")
    found = overview.entrant_by_id(db, entrant)
    if found is None:
        raise HTTPException(404, "There is no such entrant.")
    return found


HOST_ONLY = [Depends(_host)]
Myself = Annotated[Entrant, Depends(_self)]
Readable = Annotated[Entrant, Depends(_readable)]


def _submission(db: Db, owner: Readable, number: int) -> Submission:
    for submission in submissions.of_entrant(db, owner.id):
        if submission.number == number:
            return submission
    raise HTTPException(404, "There is no such submission.")


TheSubmission = Annotated[Submission, Depends(_submission)]
Page = Annotated[
    int, Query(ge=1, le=1_000_000, description=f"Of {evidence.PAGE_SIZE}, newest first.")
]
