"""A competition gives up the builds that no job is using, and the files of former versions."""

import pytest

from tests.harness import require, wait_for
from upcard_server.bots.bundle import pack
from upcard_server.bots.leases import leasing
from upcard_server.bots.resolve import resolve
from upcard_server.competition import entrants, intake, state, submissions
from upcard_server.competition.director import Director
from upcard_server.competition.settings import read_competition_file
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues
from upcard_server.store.matches import read_matches

FILE = 'games = ["66"]\ndeadline = 2999-01-01T00:00:00Z\nladder_matches = 2'


@pytest.mark.slow
def test_evicted_bots_are_built_again_and_forfeit_nothing(upcard, monkeypatch):
    def submit(entrant, name):
        upcard.bot(f"{name}/bot", setup=f"import {name}")
        build = f"head -c 2000000 /dev/zero >weights; touch {name}.py"
        upcard.write(f"{name}/bot.toml", f"run = 'python bot.py'\nbuild = '{build}'")
        with leasing():
            intake.submit(db, entrant, pack(resolve(name, upcard.folder)))

    require("bwrap")
    cache = upcard.folder / "cache"
    monkeypatch.setenv("UPCARD_CACHE", str(cache))
    monkeypatch.setenv("UPCARD_CACHE_SIZE", "1MB")
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        state.set_up(db, read_competition_file(upcard.folder / upcard.write("c.toml", FILE)))
        entrants.invite(db, [entrants.Invited("Ada", ""), entrants.Invited("Bob", "")])
        submit(1, "old")
        submit(2, "bob")
        with Director(db, 1, False, print):
            wait_for(lambda: list_leagues(db)[0].played == 2)
            submit(1, "new")
            wait_for(lambda: list_leagues(db)[0].played == 4)
        assert {sent.status for sent in submissions.of_entrant(db, 1)} == {"passed"}
        assert not any(match.record.forfeit for match in read_matches(db, 1))
    assert {path.stem for path in cache.glob("sandboxed/*/*.py")} == {"bot", "bob", "new"}
    assert not any("old" in path.read_text() for path in cache.glob("zips/*/bot.toml"))
