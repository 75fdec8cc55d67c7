"""What a monitor asks: whether the server is well, and how much it has done. No names."""

from __future__ import annotations

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from upcard_server.competition import overview
from upcard_server.errors import InputError
from upcard_server.store.browse import ping
from upcard_server.store.leagues import list_leagues
from upcard_server.web.context import Db

router = APIRouter(include_in_schema=False)

_STATUSES = ("queued", "checking", "passed", "failed")


@router.get("/healthz")
def _health(request: Request, db: Db) -> PlainTextResponse:
    try:
        ping(db)
    except InputError:
        return PlainTextResponse("the database does not answer\n", 503)
    alive = request.app.state.alive
    if alive and not alive():
        return PlainTextResponse("the competition is not being run\n", 503)
    return PlainTextResponse("ok\n")


@router.get("/metrics")
def _metrics(db: Db) -> PlainTextResponse:
    entrants, counts = overview.counts(db)
    statuses = {f'{{status="{status}"}}': counts.get(status, 0) for status in _STATUSES}
    leagues = {f'{{league="L{row.league.id}"}}': row for row in list_leagues(db)}
    gauges = (
        _gauge("entrants", "Entrants, without house bots.", {"": entrants}),
        _gauge("submissions", "Submissions, by status.", statuses),
        _gauge("matches_played", "Matches stored.", {k: v.played for k, v in leagues.items()}),
        _gauge(
            "matches_scheduled", "Matches planned.", {k: v.scheduled for k, v in leagues.items()}
        ),
    )
    return PlainTextResponse("".join(gauges), media_type="text/plain; version=0.0.4")


def _gauge(name: str, meaning: str, values: dict[str, int]) -> str:
    lines = [f"# HELP upcard_{name} {meaning}", f"# TYPE upcard_{name} gauge"]
    lines += [f"upcard_{name}{labels} {value}" for labels, value in values.items()]
    return "\n".join(lines) + "\n"
