"""The retry policy, with real workers and bots that break their sittings off."""

import asyncio
import sys
import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from upcard_server.bots.prepare import prepare
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError, RefereeError
from upcard_server.league.entries import new_plan
from upcard_server.league.runner import play as play_league
from upcard_server.league.schedule import next_stage
from upcard_server.league.settings import Settings
from upcard_server.league.sittings import Sittings
from upcard_server.store.database import Database
from upcard_server.store.leagues import create_league, set_excluded
from upcard_server.store.matches import read_logs, read_matches
from upcard_server.workers import dispatcher
from upcard_server.workers.local_pool import LocalPool

# The nearest ancestor that is a worker is the process that referees this bot.
KILL_REFEREE = """
    def kill_referee():
        import psutil
        parents = psutil.Process().parents()
        next(p for p in parents if "upcard_server.workers.child" in p.cmdline()).kill()
        time.sleep(60)
"""


@pytest.fixture
def play(upcard):
    def play(typed, patience=0.0, log=print):
        bots = [resolve(bot, upcard.folder) for bot in (typed, "random")]
        plan = new_plan(bots, Settings(games=("66",), matches=8, tables=1))
        create_league(db, plan)
        sittings = Sittings(db, plan, lambda entry: bots[entry.position], 1)
        sittings.patience = patience
        with LocalPool(1) as pool:
            dispatcher.Dispatcher(db, pool, threading.Event(), log).run(sittings)

    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        play.forfeits = lambda: [match.record.forfeit for match in read_matches(db, 1)]
        yield play


@pytest.mark.slow
def test_deaths_between_matches_cost_nothing_and_no_stored_match_is_played_again(
    upcard, play, monkeypatch
):
    monkeypatch.setattr(dispatcher, "MAX_LOSSES", 1)
    body = """
        if turn.match_id == 3:
            time.sleep(0.5)
            kill_referee()
    """
    play(upcard.bot("killer", body, KILL_REFEREE + "\n    open('starts', 'a').write('.')"))
    assert play.forfeits() == [None] * 8
    assert (upcard.folder / "starts").read_text() == "...."


@pytest.mark.slow
def test_a_run_of_deaths_with_no_match_between_them_is_our_error(upcard, play, monkeypatch):
    monkeypatch.setattr(dispatcher, "MAX_LOSSES", 1)
    with pytest.raises(RefereeError, match="keep dying"):
        play(upcard.bot("killer", "open('tries', 'a').write('.'); kill_referee()", KILL_REFEREE))
    assert play.forfeits() == []
    assert (upcard.folder / "tries").read_text() == ".."


@pytest.fixture
def needs_a_compiler(upcard):
    upcard.bot("ada/bot")
    upcard.write("ada/bot.toml", f"run = 'python bot.py'\nbuild = 'ls {upcard.folder}/compiler'")
    return "ada"


def test_with_no_patience_any_other_failure_ends_the_run(play, needs_a_compiler):
    with pytest.raises(InputError, match="does not build now"):
        play(needs_a_compiler)
    assert play.forfeits() == []


def test_with_patience_the_job_is_logged_and_tried_again(upcard, play, needs_a_compiler):
    said = []

    def mend(words):
        said.append(words)
        upcard.write("compiler", "")

    play(needs_a_compiler, patience=60, log=mend)
    assert play.forfeits() == [None] * 8
    assert said[0].startswith("A sitting of ada against random broke off, and will be tried again")


@pytest.fixture
def league(upcard):
    """Gives the database, the plan, the bots and a patient source of their sittings."""

    def league(*typed, matches=2):
        bots = [resolve(bot, upcard.folder) for bot in typed]
        plan = new_plan(bots, Settings(games=("66",), matches=matches))
        create_league(db, plan)
        sittings = Sittings(db, plan, lambda entry: bots[entry.position], 1)
        sittings.patience = 60
        return db, plan, bots, sittings

    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        yield league


def test_a_failure_that_is_over_makes_no_bot_forfeit_once_it_is_excluded(
    upcard, league, needs_a_compiler
):
    db, _, _, sittings = league(needs_a_compiler, "random", "greedy")
    with LocalPool(1) as pool:
        run = dispatcher.Dispatcher(
            db, pool, threading.Event(), lambda _: upcard.write("compiler", "")
        )
        while not any(match.record.number == 1 for match in read_matches(db, 1)):
            run.step(sittings)
        later = league(needs_a_compiler, "random")[-1]
        set_excluded(db, 2, [0], True)
        run.run(later)
    assert [match.record.forfeit for match in read_matches(db, 2)] == [None, None]


def test_no_more_sittings_are_begun_while_many_are_failing(league, needs_a_compiler, monkeypatch):
    monkeypatch.setattr(dispatcher, "MAX_FAILING", 2)
    db, _, _, sittings = league(needs_a_compiler, "random", "greedy")
    logged = []
    with LocalPool(1) as pool:
        run = dispatcher.Dispatcher(db, pool, threading.Event(), logged.append)
        while len(logged) < 3:
            run.step(sittings)
    assert not [line for line in logged if "greedy" in line.partition("\n")[0]]


@pytest.mark.slow
@pytest.mark.parametrize(("most", "forfeits"), [(1, 2), (None, 1)])
def test_the_source_decides_whether_a_slow_starter_is_waited_for_again(
    upcard, league, most, forfeits
):
    slow_once = "if not os.path.exists('seen'): open('seen', 'w'); time.sleep(60)"
    db, _, _, sittings = league(upcard.bot("slow", setup=slow_once), "random")
    sittings.max_slow_starts = most
    with LocalPool(1) as pool:
        dispatcher.Dispatcher(db, pool, threading.Event(), print).run(sittings)
    assert sum(bool(match.record.forfeit) for match in read_matches(db, 1)) == forfeits


@pytest.mark.slow
def test_a_new_stage_is_shared_among_workers_that_came_late(upcard, league):
    db, plan, bots, _ = league(upcard.bot("ada", setup="print('started')"), "random")

    def grow(busy):
        first = len(plan.stages) == 1 and not busy
        return next_stage(plan, (0, 1), range(2, 18)) if first else None

    def join(played, scheduled):
        pool.size = 4 if played else 1

    with LocalPool(4) as pool:
        pool.size = 1
        growth, watcher = (
            SimpleNamespace(next_stage=grow),
            SimpleNamespace(log=print, progress=join),
        )
        play_league(db, pool, plan, bots, growth, watcher, threading.Event())
    assert len(list(read_logs(db, 1, 0))) == 2 + 4


def test_an_excluded_bot_that_does_not_build_is_tried_only_once(league, needs_a_compiler):
    db, _, _, sittings = league(needs_a_compiler, "random", "greedy")
    set_excluded(db, 1, [0], True)
    logged = []
    with LocalPool(1) as pool:
        dispatcher.Dispatcher(db, pool, threading.Event(), logged.append).run(sittings)
    assert len(logged) == 1
    assert sum(bool(match.record.forfeit) for match in read_matches(db, 1)) == 4


def test_a_sitting_of_built_bots_does_not_load_the_lock_library(upcard, monkeypatch):
    bot = resolve("random", upcard.folder)
    asyncio.run(prepare(bot))
    monkeypatch.setitem(sys.modules, "filelock", None)
    asyncio.run(prepare(bot))


@pytest.fixture
def share(upcard):
    """Plays a league of three on fresh decks, whose sittings are then one job."""

    def share(typed, held=lambda job: False):
        bots = [resolve(bot, upcard.folder) for bot in (typed, "a=random", "b=random")]
        plan = new_plan(bots, Settings(games=("66",), matches=4, decks="fresh"))
        create_league(db, plan)
        sittings = Sittings(db, plan, lambda entry: bots[entry.position], 1)
        sittings.holds = held
        with LocalPool(1) as pool:
            dispatcher.Dispatcher(db, pool, threading.Event(), print).run(sittings)
        matches = list(read_matches(db, 1))
        assert not any(match.record.forfeit for match in matches)
        return Counter(tuple(sorted(match.bots)) for match in matches), sittings

    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        yield share


ONCE = "if not os.path.exists('../once'): open('../once', 'w'); {}"


def test_a_death_under_shared_processes_costs_no_match(upcard, share):
    killer = upcard.bot("own/killer", ONCE.format("kill_referee()"), KILL_REFEREE)
    assert share(killer)[0] == {(0, 1): 4, (0, 2): 4, (1, 2): 4}


def test_a_bot_that_is_edited_under_shared_processes_stops_only_its_own_sittings(upcard, share):
    played, sittings = share(
        upcard.bot("own/edited", ONCE.format("open(__file__, 'a').write('#')"))
    )
    assert played == {(1, 2): 4} and list(sittings.changed) == ["edited"]


def test_when_one_bots_sittings_are_held_the_rest_of_their_share_is_played(upcard, share):
    stuck = upcard.bot("own/stuck", setup=ONCE.format("time.sleep(60)"))
    played, _ = share(stuck, lambda job: 0 in job.positions and (upcard.folder / "once").exists())
    assert played == {(1, 2): 4}
