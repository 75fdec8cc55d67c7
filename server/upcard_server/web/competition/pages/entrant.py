"""An entrant's own pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from fastapi import HTTPException, Path
from fastapi.responses import Response

from upcard.v1 import referee_pb2 as pb
from upcard_server.competition import evidence, overview
from upcard_server.competition.leaderboard import leaderboard
from upcard_server.competition.recent import recent_series
from upcard_server.competition.version_ratings import RatedVersion, rated_versions
from upcard_server.records import Explanation
from upcard_server.replay.reproduce import turn_file
from upcard_server.web.charts import Axis
from upcard_server.web.competition import answers
from upcard_server.web.competition.access import Page, Readable, TheCompetition, TheSubmission
from upcard_server.web.competition.failing_turn import failing_turn
from upcard_server.web.competition.pages.layout import Render, page_router
from upcard_server.web.context import Db
from upcard_server.web.render import TEMPLATES

LATEST_VERSIONS = 8
"""How many the page has, until it is asked for all."""

router = page_router()
TEMPLATES.filters.update(failing_turn=failing_turn, explanation=Explanation.of)


@router.get("/entrants/{entrant}")
def _entrant(
    db: Db, html: Render, competition: TheCompetition, owner: Readable, show: str = ""
) -> str:
    most = None if show == "all" else LATEST_VERSIONS
    entrant, board = answers.entrant(db, owner), leaderboard(db, competition)
    rated = competition.ladder_id, competition.final_id
    entries = [own for own in overview.own_entries(db, owner.id) if own.entry.league_id in rated]
    on_ladder = [own for own in entries if own.entry.league_id == competition.ladder_id]
    versions = rated_versions(on_ladder, board.standings["ladder"])[:most]
    return html(
        "competition/entrant.html",
        entrant=entrant,
        most=most,
        board=board,
        final=leaderboard(db, competition, "final") if competition.phase == "final" else None,
        versions=versions,
        axis=_axis(versions),
        faults=evidence.faults(db, [own for own in entries if own.number == entrant.in_play]),
        recent=recent_series(db, entries),
    )


def _axis(versions: Sequence[RatedVersion]) -> Axis | None:
    ratings = [rating for version in versions for rating in version.ratings.values()]
    if not ratings:
        return None
    return Axis.over(min(r.low for r in ratings), max(r.high for r in ratings), 5, 0.08)


@router.get("/entrants/{entrant}/submissions/{number}/code")
def _code(db: Db, submission: TheSubmission) -> Response:
    return answers.code(db, submission)


@router.get("/entrants/{entrant}/logs")
def _logs(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.logs(db, owner, page), evidence.PAGE_SIZE
    return html("competition/logs.html", entrant=owner, rows=rows, page=page, size=size)


@router.get("/entrants/{entrant}/forfeits")
def _forfeits(db: Db, html: Render, owner: Readable, page: Page = 1) -> str:
    rows, size = evidence.forfeited(db, owner, page), evidence.PAGE_SIZE
    return html("competition/forfeits.html", entrant=owner, rows=rows, page=page, size=size)


@router.get("/entrants/{entrant}/forfeits/L{league}-{number}.json")
def _turn(
    db: Db,
    owner: Readable,
    league: Annotated[int, Path(ge=1, lt=2**31)],
    number: Annotated[int, Path(ge=1, lt=2**63)],
) -> Response:
    lost = evidence.one_forfeit(db, owner, league, number)
    if not lost or not lost.forfeit.turn:
        raise HTTPException(404, "This entrant's bot forfeited no turn in that match.")
    headers = {"Content-Disposition": f'attachment; filename="{lost.id}.json"'}
    data = turn_file(pb.Turn.FromString(lost.forfeit.turn))
    return Response(data, headers=headers, media_type="application/json")
