"""A ladder on a real database, with made-up bots and no play."""

from collections import Counter
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.competition.ladder import Ladder
from upcard_server.referee import decks
from upcard_server.store.leagues import Plan, create_league, extend_league
from upcard_server.store.models import Bundle, Entrant, League, LeagueOptions, Stage, Submission

SECRET = decks.new_secret("ladder")


def new_ladder(db, games, matches, submissions):
    """Its bots are to be given by the ids from 1 to `submissions`."""
    league = League(
        name="ladder",
        games=games,
        move_time_ms=1,
        reserve_ms=1,
        secret=SECRET,
        secret_hash=decks.secret_hash(SECRET),
        options=LeagueOptions(competition="ladder"),
    )
    create_league(db, Plan(league, [], []))
    with db.writing() as session:
        session.merge(Bundle(digest="", data=b""))
        session.merge(Entrant(id=1, name="all", key="all"))
        session.flush()
        for number in range(1, submissions + 1):
            session.merge(Submission(id=number, entrant_id=1, number=number, bundle=""))
    return Ladder(db, league.id, matches)


def bot(name, elo=0, games=None):
    """Its source is its true strength."""
    return Bot(name, "v", str(elo), Path(), "", Path(), games)


def grow(db, ladder, busy=()) -> Stage | None:
    """Store the ladder's next stage."""
    stage = ladder.next_stage(Counter(busy))
    return stage if stage and extend_league(db, ladder.plan, [stage]) else None
