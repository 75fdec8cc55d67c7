"""Fills a database with a large league quickly, from copies of a few real matches."""

import itertools
import random
import tempfile
from pathlib import Path

from measuring import UPCARD, run

from upcard_server.league.schedule import scheduled
from upcard_server.records import MatchRecord
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league, load_plan
from upcard_server.store.matches import PlayedMatch, read_matches, record_matches
from upcard_server.store.models import Entry, League, Stage

BATCH = 5000


class Originals:
    """A small league, really played."""

    def __init__(self) -> None:
        self.records: dict[str, list[MatchRecord]] = {}
        with tempfile.TemporaryDirectory() as folder:
            file = str(Path(folder, "real.db"))
            run(UPCARD, "league", "a=greedy", "b=greedy", "--seed", "1", "--db", file)
            with Database(file) as db:
                self.plan = load_plan(db, None)
                for match in read_matches(db, self.plan.league.id):
                    self.records.setdefault(match.game, []).append(match.record)


class CopiedLeague:
    """A round robin of `size` matches, none of them stored yet."""

    def __init__(self, db: Database, originals: Originals, bots: int, size: int) -> None:
        league = League(**originals.plan.league.model_dump(exclude={"id", "finished_at"}))
        entry = originals.plan.entries[0].model_dump(exclude={"position", "name"})
        entries = [Entry(**entry, position=n, name=f"bot-{n}") for n in range(bots)]
        rounds = -(-size // (len(league.games) * bots * (bots - 1)))
        everyone = list(range(bots))
        stage = Stage(
            league_id=0, first_number=1, size=size, first_round=0, rounds=rounds, bots=everyone
        )
        self._db, self.plan = db, Plan(league, entries, [stage])
        create_league(db, self.plan)
        rng = random.Random(1)
        self._matches = (
            PlayedMatch(
                game, seats, rng.choice(originals.records[game])._replace(number=n, round=r)
            )
            for n, r, (game, seats) in scheduled(self.plan)
        )

    def store(self, count: int) -> None:
        """Store the next matches of the schedule."""
        for start in range(0, count, BATCH):
            batch = list(itertools.islice(self._matches, min(BATCH, count - start)))
            record_matches(self._db, self.plan.league.id, batch)
