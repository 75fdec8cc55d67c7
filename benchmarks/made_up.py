"""A ladder of made-up bots, for benchmarks that play no match."""

from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.competition.ladder import Ladder
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league
from upcard_server.store.models import Bundle, Entrant, League, Submission


def made_up_ladder(db: Database, entrants: int, matches: int) -> Ladder:
    league = League(name="", games=["66"], move_time_ms=1, reserve_ms=1, secret=b"", secret_hash="")
    create_league(db, Plan(league, [], []))
    with db.writing() as session:
        session.merge(Bundle(digest="", data=b""))
        session.add(owner := Entrant(name="", key=str(league.id)))
        session.flush()
        sent = [Submission(entrant_id=owner.id, number=n, bundle="") for n in range(entrants)]
        session.add_all(sent)
    ladder = Ladder(db, league.id, matches)
    ladder.sync({s.id: Bot(f"b{s.number}", "1", "", Path(), "", Path()) for s in sent})
    return ladder
