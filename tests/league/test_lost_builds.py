"""A league whose bots have left the cache plays the same bots, or stops."""

import shutil

import pytest

from upcard_server.bots.blame import BotChanged
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.bots.sandbox.mounts import own_files
from upcard_server.limits import Limits


@pytest.mark.slow
def test_a_bot_that_has_played_and_builds_no_longer_forfeits_nothing(upcard, monkeypatch):
    monkeypatch.setenv("UPCARD_CACHE", str(upcard.folder / "cache"))
    monkeypatch.setenv("COMPILER", "true")
    upcard.bot("mine/bot")
    upcard.write("mine/bot.toml", "run = 'python bot.py'\nbuild = '$COMPILER'")
    upcard.run("league", "mine", "random", "--game", 66, "--matches", 2, "--jobs", 1)
    shutil.rmtree(upcard.folder / "cache")
    monkeypatch.setenv("COMPILER", "false")
    done = upcard.run("resume", "L1", "--add", "greedy", "--jobs", 1, status=2)
    assert "mine has been built before, but does not build now" in done.stderr
    assert not any(row["forfeits"] for row in upcard.rows("standings", "L1"))


def test_an_edited_script_is_not_kept_as_the_sandboxs_copy_of_the_old_one(upcard):
    bot = sandboxed(resolve(upcard.bot("mine"), upcard.folder), Limits())
    upcard.bot("mine", setup="edited = True")
    with pytest.raises(BotChanged):
        own_files(bot)
