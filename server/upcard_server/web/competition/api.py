"""The competition as JSON."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from upcard_server.competition import entrants
from upcard_server.competition.results import result_rows
from upcard_server.web.competition import access, answers, evidence, schemas, uploads
from upcard_server.web.competition.access import (
    HOST_ONLY,
    Myself,
    Readable,
    TheCompetition,
    TheSubmission,
)
from upcard_server.web.context import Db
from upcard_server.web.schemas import Problem

router = APIRouter(
    prefix="/api/v1/competition",
    dependencies=[Depends(access.the_competition)],
    responses={"4XX": {"model": Problem, "description": "Refused"}},
    generate_unique_id_function=lambda route: route.name,
)

_ZIP = {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}


@router.get("", summary="The competition's terms and phase")
def get_competition(competition: TheCompetition) -> schemas.Competition:
    return answers.terms(competition)


@router.get("/results", response_model=list[schemas.Result], summary="Every entrant's result")
def get_results(request: Request, competition: TheCompetition) -> Any:
    return request.app.state.results.rows(competition.phase)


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
    return answers.submission(await uploads.receive(request, db, me, as_form=False))


@router.get("/entrants/{entrant}", summary="An entrant, for themselves or the host")
def get_entrant(db: Db, owner: Readable) -> schemas.EntrantDetail:
    return answers.entrant(db, owner)


@router.get("/entrants/{entrant}/submissions/{number}", summary="One of their submissions")
def get_submission(submission: TheSubmission) -> schemas.Submission:
    return answers.submission(submission)


@router.get(
    "/entrants/{entrant}/submissions/{number}/code",
    summary="Its zip, as it was uploaded",
    response_class=Response,
    responses={200: _ZIP},
)
def get_code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs", summary="What their bots printed")
def get_logs(
    db: Db, competition: TheCompetition, owner: Readable, page: evidence.Page = 1
) -> list[schemas.Log]:
    return evidence.logs(db, competition, owner, page)


@router.get("/entrants/{entrant}/forfeits", summary="Their forfeits, with the evidence")
def get_forfeits(
    db: Db, competition: TheCompetition, owner: Readable, page: evidence.Page = 1
) -> list[schemas.Evidence]:
    return evidence.forfeits(db, competition, owner, page)


@router.get("/entrants", dependencies=HOST_ONLY, summary="For the host: every entrant")
def get_entrants(db: Db) -> list[schemas.Entrant]:
    return answers.everyone(db)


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
    response_model=list[schemas.HostResult],
    summary="For the host: the results, with emails and problems",
)
def get_host_results(db: Db) -> Any:
    return result_rows(db, for_host=True)
