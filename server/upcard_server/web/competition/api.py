"""The competition as JSON."""

from __future__ import annotations

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from upcard_server.competition import entrants, evidence, overview
from upcard_server.competition.results import HostResult, Result, host_results, public_results
from upcard_server.web.competition import access, answers, schemas, uploads
from upcard_server.web.competition.access import HOST_ONLY, Myself, Page, Readable, TheSubmission
from upcard_server.web.context import Db

router = APIRouter(prefix="/api/v1/competition", dependencies=[Depends(access.the_competition)])

_ZIP = {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}


@router.get("", summary="The competition's terms and phase")
def get_competition(request: Request, competition: access.TheCompetition) -> schemas.Competition:
    return answers.terms(competition, request.app.state.practice_port)


@router.get("/results", summary="Every entrant's result")
def get_results(db: Db) -> list[Result]:
    return public_results(db)


@router.post("/join", status_code=201, summary="Sign up with the join code")
def join(request: Request, db: Db, application: schemas.Application) -> schemas.Token:
    return schemas.Token(token=access.join(request, db, application.code, application.name))


@router.get("/me", summary="The token's entrant, with their submissions")
def get_me(db: Db, me: Myself) -> schemas.EntrantDetail:
    return answers.entrant(db, me)


@router.post(
    "/submissions",
    status_code=201,
    summary="Submit the zip in the body, as the token's entrant",
    openapi_extra={"requestBody": _ZIP},
)
async def submit(request: Request, db: Db, me: Myself) -> schemas.Submission:
    return answers.submission(await uploads.receive(request, db, me))


@router.get("/entrants/{entrant}", summary="An entrant, for themselves or the host")
def get_entrant(db: Db, owner: Readable) -> schemas.EntrantDetail:
    return answers.entrant(db, owner)


@router.get("/entrants/{entrant}/submissions/{number}", summary="One of their submissions")
def get_submission(db: Db, submission: TheSubmission) -> schemas.RatedSubmission:
    return answers.rated_submissions(db, submission.entrant_id, [submission])[0]


@router.get(
    "/entrants/{entrant}/submissions/{number}/code",
    summary="Its zip, as it was uploaded",
    response_class=Response,
    responses={200: _ZIP},
)
def get_code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs", summary="What their bots printed")
def get_logs(db: Db, owner: Readable, page: Page = 1) -> list[evidence.Log]:
    return evidence.logs(db, owner, page)


@router.get("/entrants/{entrant}/forfeits", summary="Their forfeits, with the evidence")
def get_forfeits(db: Db, owner: Readable, page: Page = 1) -> list[evidence.Evidence]:
    return evidence.forfeits(db, owner, page)


@router.get("/entrants", dependencies=HOST_ONLY, summary="For the host: every entrant")
def get_entrants(db: Db) -> list[overview.Entrant]:
    return overview.entrant_rows(db)


@router.post(
    "/entrants/{entrant}/disqualify",
    dependencies=HOST_ONLY,
    status_code=204,
    summary="For the host: take an entrant out of the ratings",
)
def disqualify(db: Db, owner: Readable) -> None:
    entrants.set_disqualified(db, owner.id, True)


@router.post(
    "/entrants/{entrant}/reinstate",
    dependencies=HOST_ONLY,
    status_code=204,
    summary="For the host: put them back",
)
def reinstate(db: Db, owner: Readable) -> None:
    entrants.set_disqualified(db, owner.id, False)


@router.get(
    "/host/results",
    dependencies=HOST_ONLY,
    summary="For the host: the results, with emails and problems",
)
def get_host_results(db: Db) -> list[HostResult]:
    return host_results(db)
