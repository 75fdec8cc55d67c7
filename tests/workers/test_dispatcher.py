"""The retry policy, with real workers and bots that break their sittings off."""

import threading

import pytest

from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError, RefereeError
from upcard_server.league.entries import new_plan
from upcard_server.league.settings import Settings
from upcard_server.league.sittings import Sittings
from upcard_server.store.database import Database
from upcard_server.store.leagues import create_league
from upcard_server.store.matches import read_matches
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
