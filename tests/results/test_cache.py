import threading
from concurrent.futures import ThreadPoolExecutor

from tests.harness import wait_for
from upcard_server.records import MatchRecord, Timing
from upcard_server.results import cache
from upcard_server.results.standings import standings
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, create_league, finish_league, load_plan
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import Entry, League, Stage


def test_viewers_share_one_fit_and_wait_only_for_the_final_one(tmp_path, monkeypatch):
    fits, may_fit = [], threading.Event()

    def slow_standings(db, plan):
        fits.append(plan)
        assert may_fit.wait(30)
        return standings(db, plan)

    def play(number):
        record = MatchRecord(number, number, 0, (7, 0), (Timing(1, 1, 1),) * 2, None, b"")
        record_matches(db, 1, [PlayedMatch("66", (0, 1), record)])

    def seen():
        plan = load_plan(db, "L1")
        with ThreadPoolExecutor(8) as pool:
            return set(pool.map(lambda _: cache.current_standings(db, plan).played, range(8)))

    monkeypatch.setattr(cache, "standings", slow_standings)
    league = League(name="", games=["66"], move_time_ms=1, reserve_ms=1, secret=b"", secret_hash="")
    same = {"version": "", "games": ["66"], "source": "", "origin": ""}
    entries = [Entry(position=n, name=name, **same) for n, name in enumerate("ab")]
    stage = Stage(first_number=1, size=3, first_round=0, rounds=2, bots=[0, 1])
    with Database(str(tmp_path / "cache.db"), create=True) as db:
        create_league(db, Plan(league, entries, [stage]))
        play(1)
        may_fit.set()
        assert (seen(), len(fits)) == ({1}, 1)

        may_fit.clear()
        play(2)
        wait_for(lambda: seen() == {1} and len(fits) == 2)
        may_fit.set()
        wait_for(lambda: seen() == {2})

        play(3)
        finish_league(db, 1)
        assert (seen(), len(fits)) == ({3}, 3)
