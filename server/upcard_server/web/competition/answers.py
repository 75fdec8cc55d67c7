"""Describes the competition, its entrants and their submissions."""

from __future__ import annotations

from fastapi.responses import Response
from sqlmodel import col, select

from upcard_server.competition import entrants, submissions
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Submission
from upcard_server.web.competition import schemas


def terms(competition: CompetitionState) -> schemas.Competition:
    """What anybody may know."""
    return schemas.Competition(
        **vars(competition.settings),
        phase=competition.phase,
        can_join=competition.can_join,
        ladder=f"L{competition.ladder_id}",
        final=f"L{competition.final_id}" if competition.final_id else None,
    )


def submission(row: Submission) -> schemas.Submission:
    """One upload, and how its check went."""
    return schemas.Submission(**row.model_dump(), submitted=row.submitted_at, sha256=row.bundle)


def code(db: Database, row: Submission) -> Response:
    """The upload as a download. It may be anything, so a browser must not show it."""
    name = f"entrant-{row.entrant_id}-version-{row.number}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(submissions.archive(db, row), headers=headers, media_type="application/zip")


def entrant(db: Database, row: Entrant) -> schemas.EntrantDetail:
    """One entrant in full."""
    theirs, refusal = submissions.of_entrant(db, row.id), None
    try:
        submissions.may_submit(db, row.id)
    except Refused as error:
        refusal = str(error)
    return schemas.EntrantDetail(
        **_summary(row, [(s.number, s.status) for s in theirs]).model_dump(),
        submissions=[submission(s) for s in theirs],
        refusal=refusal,
    )


def everyone(db: Database) -> list[schemas.Entrant]:
    """All entrants and house bots, by name."""
    query = select(Submission.entrant_id, Submission.number, Submission.status)
    statuses: dict[int, list[tuple[int, str]]] = {}
    with db.reading() as session:
        for who, number, status in session.exec(query.order_by(col(Submission.id).desc())):
            statuses.setdefault(who, []).append((number, status))
    return [_summary(row, statuses.get(row.id, [])) for row in entrants.everyone(db)]


def _summary(row: Entrant, newest_first: list[tuple[int, str]]) -> schemas.Entrant:
    good = next((number for number, status in newest_first if status == "passed"), None)
    latest, status = newest_first[0] if newest_first else (None, None)
    in_play = None if row.disqualified else good
    return schemas.Entrant(**row.model_dump(), in_play=in_play, latest=latest, status=status)
