"""Leagues and duels of plug-in games and house rules, and what a game's fault does to them."""

import json
import signal
import time

import psutil
import pytest

from tests.harness import ROOT, require, wait_for
from upcard_server.bots.cache import cache_folder

KUHN = ROOT / "tests/plugins/games/kuhn.py"
AWKWARD = ROOT / "tests/referee/awkward.py"
TWO = "random", "r2=random"


def test_with_no_bots_named_random_plays_itself_and_a_game_may_print(upcard):
    rows = upcard.rows("league", "--game", AWKWARD, "--matches", 4, "--jobs", 1)
    assert {row["bot"] for row in rows} == {"random", "random2"}


def test_a_shipped_bot_that_does_not_play_the_game_is_refused_with_one_that_does(upcard):
    refusal = upcard.refusal("league", "greedy", "random", "--game", KUHN)
    assert "greedy plays only the built-in games. Put random in its place" in refusal
    assert "such as random" in upcard.refusal("league", upcard.bot("ada"), "--game", KUHN)


@pytest.mark.slow
def test_a_games_own_luck_is_keyed_and_mirrored_or_fresh_for_any_jobs(upcard):
    def dealt(*options):
        upcard.run("league", *TWO, "--game", AWKWARD, "--matches", 32, *options)
        return [str(match["deals"][0]["deck"]) for match in upcard.rows("matches", "--deals")]

    mirrored = dealt("--seed", 1, "--jobs", 1)
    assert mirrored[::2] == mirrored[1::2] and len(set(mirrored)) == 16
    assert dealt("--seed", 1, "--jobs", 3) == mirrored
    assert len({*dealt("--seed", 1, "--jobs", 1, "--decks", "fresh"), *mirrored}) == 48
    assert not set(dealt("--seed", 2, "--jobs", 1)) & set(mirrored)


def test_a_league_plays_what_it_can_and_then_says_how_its_game_failed(upcard):
    bots = [upcard.bot(name, f"return '{name}'") for name in ("odd", "low", "high")]
    game = "--game", f"{AWKWARD}:way=provoked"
    done = upcard.run("league", *bots, *game, "--matches", 4, "--format", "json", status=2)
    rows = json.loads(done.stdout)
    rated = {row["bot"]: (row["wins"] + row["losses"], row["forfeits"]) for row in rows}
    assert (rated["low"], rated["high"]) == ((4, 0), (4, 0))
    for words in (
        "awkward.py, line 27, in fail_if: KeyError: 'secret",
        "deck:   secret",
        "'odd']",
        "dropped 8 matches, and no bot forfeits for it. The last move was made by odd in 8.",
        "upcard abandon L1",
    ):
        assert words in done.stderr
    upcard.run("abandon", "L1")


@pytest.mark.slow
def test_a_league_stops_soon_if_its_game_always_raises(upcard):
    bots = [f"r{n}=random" for n in range(20)]
    game = "--game", f"{AWKWARD}:way=always"
    done = upcard.run("league", *bots, *game, "--matches", 1000, "--jobs", 1, status=2)
    assert "dropped 100 matches" in done.stderr


def test_a_duel_gives_its_worst_deals_where_scores_are_negative(upcard):
    new, old = (upcard.bot(name, f"return '{name}'") for name in ("low", "high"))
    game = "--game", f"{AWKWARD}:length=1"
    (row,) = upcard.rows("duel", new, old, *game, "--matches", 8, "--jobs", 1)
    assert row["worst_deals"] and {deal["points_lost"] for deal in row["worst_deals"]} == {3}


def test_a_duel_ends_when_its_game_raises(upcard):
    game = "--game", f"{AWKWARD}:way=result"
    done = upcard.run("duel", *TWO, *game, "--seed", 1, "--jobs", 1, status=2)
    assert "start a new duel" in done.stderr


@pytest.mark.slow
def test_ctrl_c_ends_a_league_whose_game_hangs(upcard):
    bot = upcard.bot("ada", "open('asked', 'w').close()")
    with upcard.start("league", bot, "random", "--game", f"{AWKWARD}:way=asleep") as league:
        try:
            wait_for((upcard.folder / "asked").exists)
            time.sleep(0.3)
            started = psutil.Process(league.pid).children(recursive=True)
            league.send_signal(signal.SIGINT)
            assert league.wait(8) == 130
        finally:
            league.kill()
    assert not psutil.wait_procs(started, 5)[1]


@pytest.mark.slow
def test_a_sandboxed_bot_neither_needs_the_game_nor_can_read_it(upcard):
    require("bwrap")
    game = upcard.folder / upcard.write("kuhn.py", KUHN.read_text())
    upcard.run("league", "random", "--game", game, status=2)
    kept = [str(path) for path in cache_folder("games").glob("*.py")]
    paths = [str(game), "kuhn.py", *kept]
    bot = upcard.bot("ada", f"assert not any(map(os.path.exists, {paths}))")
    rows = upcard.rows("league", bot, "random", "--game", game, "--sandbox", "--matches", 2)
    assert kept and [row["forfeits"] for row in rows] == [0, 0]
