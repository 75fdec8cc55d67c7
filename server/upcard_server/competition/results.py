"""A competition's results, with a row for every entrant."""

from __future__ import annotations

from typing import Any

from sqlmodel import col, select

from upcard_server.competition import entrants
from upcard_server.competition.state import required
from upcard_server.results.standings import standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.models import Entrant, Submission

_FIGURES = ("rank", "elo", "low", "high", "wins", "draws", "losses", "forfeits")
PUBLIC_COLUMNS = ("entrant", "house", "status", "version", "game", *_FIGURES)
HOST_COLUMNS = (*PUBLIC_COLUMNS, "email", "problem")


def result_rows(db: Database, for_host: bool) -> list[dict[str, Any]]:
    """A row for each entrant and game, best first.

    `status` says where the figures are from, "final" or "ladder", or else why there are none:
    "unrated", "checking", "failed", "no submission" or "disqualified". Only the host's rows have
    the email, and the problem with the latest submission.
    """
    competition, rated = required(db), {}
    for stage, league_id in (("ladder", competition.ladder_id), ("final", competition.final_id)):
        if league_id is not None:
            table = standings(db, plan_by_id(db, league_id))
            owners = entrants.owners(db, league_id)
            for rating, row in zip(table.ratings, table.rows(), strict=True):
                rated[owners[rating.bot], rating.game] = {"status": stage, **row}

    latest, passed = {}, {}
    with db.reading() as session:
        fields = Submission.entrant_id, Submission.number, Submission.status
        query = select(*fields, col(Submission.problem)).order_by(col(Submission.id))
        for who, number, status, problem in session.exec(query):
            latest[who] = status, problem and f"version {number}, {problem}"
            if status == "passed":
                passed[who] = number
    rows = []
    for entrant in entrants.everyone(db):
        status, problem = latest.get(entrant.id, ("no submission", None))
        base = {
            "entrant": entrant.name,
            "email": entrant.email,
            "house": entrant.house,
            "status": _status(entrant, status, entrant.id in passed),
            "version": passed.get(entrant.id),
            "problem": problem,
        }
        for game in competition.settings.games:
            rows.append(base | {"game": game} | rated.get((entrant.id, game), {}))
    games = competition.settings.games
    rows.sort(
        key=lambda r: (games.index(r["game"]), "rank" not in r, r["status"], r.get("rank", 0))
    )
    columns = HOST_COLUMNS if for_host else PUBLIC_COLUMNS
    return [{column: row.get(column) for column in columns} for row in rows]


def _status(entrant: Entrant, latest: str, has_passed: bool) -> str:
    if entrant.disqualified:
        return "disqualified"
    if has_passed:
        return "unrated"
    return "checking" if latest == "queued" else latest
