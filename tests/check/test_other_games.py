"""`upcard check` with games that are not shaped like the built-in ones."""

import pytest

from tests.harness import ROOT
from upcard_server.bots.resolve import resolve
from upcard_server.check.default_games import default_games
from upcard_server.errors import InputError

AWKWARD = ROOT / "tests/referee/awkward.py"


@pytest.mark.slow
def test_steps_that_a_game_has_no_place_for_are_skipped(upcard):
    games = [f"{AWKWARD}:length=3", "66:target=1", f"{AWKWARD}:way=solo,length=1"]
    steps = upcard.rows("check", "random", *(word for game in games for word in ("--game", game)))
    restarts = [step for step in steps if step["name"].endswith("restart")]
    assert [step["passed"] for step in restarts] == [True, True, None]
    assert restarts[0]["detail"].endswith("in the middle of a deal")
    assert [step for step in steps if not step["passed"]] == restarts[2:]


def test_a_game_that_raises_fails_no_step(upcard):
    bot = upcard.bot("ada", "return 'odd'")
    done = upcard.run("check", bot, "--game", f"{AWKWARD}:way=provoked", status=2)
    assert "FAILED" not in done.stdout
    assert "awkward.py, line 27" in done.stderr and "no fault of ada's" in done.stderr


def games_for(upcard, listed):
    upcard.write("ada/bot.toml", f"run = 'true'\ngames = {listed}")
    return default_games(resolve("ada", upcard.folder))


def test_the_default_games_are_those_of_the_bot_that_are_here(upcard):
    assert games_for(upcard, ["any"]) == ["66", "hurricane"]
    assert games_for(upcard, ["kuhn", "hurricane"]) == ["hurricane"]
    with pytest.raises(InputError, match=r"does not have.*--game kuhn\.py"):
        games_for(upcard, ["kuhn"])
