"""Ladders of made-up bots, for benchmarks that play no match."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from sqlmodel import select

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack
from upcard_server.bots.discover import resolve_field
from upcard_server.competition import entrants, state, submissions
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.settings import CompetitionFile, CompetitionSettings
from upcard_server.league.schedule import scheduled
from upcard_server.records import MatchRecord, Timing, pack_deals
from upcard_server.store.bundles import add_bundle
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import Bundle, Entrant, League, Stage, Submission, now

GAMES = ["66", "hurricane"]
HOUSE_BOTS = ["greedy", "random"]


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


class MadeUp(NamedTuple):
    """What building a competition gave."""

    host_token: str
    tokens: list[str]
    plan: Plan
    choosing: float
    """The mean CPU seconds that the ladder took to choose a pairing."""


def made_up_competition(db: Database, size: int, matches: int = 200) -> MadeUp:
    """An open competition whose ladder has been played out, with results drawn and no moves.

    One entrant in 20 then sends a second version, and the ladder is played out again.
    """
    terms = {"games": GAMES, "max_entrants": size, "ladder_matches": matches, "final_cut": 32}
    settings = CompetitionSettings.model_validate(terms | {"deadline": now() + timedelta(days=7)})
    host_token = state.set_up(db, CompetitionFile(settings, [], Path(), None))
    if host_token is None:
        raise SystemExit("The database has a competition already. Give an empty one.")
    people = [entrants.Invited(f"Entrant {n}", f"e{n}@example.org") for n in range(size)]
    tokens = [person.token or "" for person in entrants.invite(db, people)]
    with db.writing() as session:
        session.add_all(Entrant(name=name, key=name, house=True) for name in HOUSE_BOTS)
        bundle = add_bundle(session, pack(*resolve_field(["random"], Path())))
        session.flush()
        ids = session.exec(select(Entrant.id).order_by(sa.column("id"))).all()
    ladder, rng = Ladder(db, state.required(db).ladder_id, matches), np.random.default_rng(1)
    elo, seconds = rng.normal(0, 300, 2 * len(ids)).tolist(), 0.0
    for number, senders in (1, ids), (2, ids[:size:20]):
        with db.writing() as session:
            session.add_all(
                Submission(entrant_id=sender, number=number, bundle=bundle, status="passed")
                for sender in senders
            )
        ladder.sync(
            {
                sent.id: Bot(submissions.ladder_name(entrant, sent), "1", "", Path(), "", Path())
                for entrant, sent in submissions.in_play(db)
            }
        )
        before, start = len(ladder.plan.stages), process_time()
        while stage := ladder.next_stage(Counter()):
            ladder.plan.stages.append(stage)
        seconds += process_time() - start
        for first in range(before, len(ladder.plan.stages), 1000):
            stages = ladder.plan.stages[first : first + 1000]
            _store(db, replace(ladder.plan, stages=stages), elo, rng)
    # This waits for the last ratings of the replaced versions.
    ladder.best()
    return MadeUp(host_token, tokens, ladder.plan, seconds / len(ladder.plan.stages))


def _store(db: Database, plan: Plan, elo: list[float], rng: np.random.Generator) -> None:
    with db.writing() as session:
        session.connection().execute(sa.insert(Stage), [s.model_dump() for s in plan.stages])
    played, timing, deals = [], (Timing(30, 0.03, 0.002),) * 2, pack_deals([])
    draws = rng.random(plan.size).tolist()
    for (number, round_, (game, bots)), draw in zip(scheduled(plan), draws, strict=True):
        winner = int(draw > 1 / (1 + 10 ** ((elo[bots[1]] - elo[bots[0]]) / 400)))
        record = MatchRecord(
            number, round_, winner, (7 - 7 * winner, 7 * winner), timing, None, deals
        )
        played.append(PlayedMatch(game, bots, record))
    record_matches(db, plan.league.id, played)
