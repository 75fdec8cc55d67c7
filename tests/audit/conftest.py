import json
import shutil

import pytest

from tests.harness import Upcard


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A finished league and its export. `picky` plays only 66, and forfeits every match."""
    upcard = Upcard(tmp_path_factory.mktemp("audit"))
    upcard.bot("picky/bot", 'if len(turn.history) > 3: return "2C"')
    upcard.write("picky/bot.toml", 'name = "picky"\nrun = "python bot.py"\ngames = ["66"]')
    clock = "--move-time", "30s"
    upcard.run("league", "random", "greedy", "./picky", "--matches", 4, "--seed", "audit", *clock)
    upcard.run("export", "--out", "league.jsonl")
    return upcard


@pytest.fixture
def rows(played):
    """The export: the header, then match 1 and so on."""
    return list(map(json.loads, (played.folder / "league.jsonl").read_text().splitlines()))


@pytest.fixture
def copy(played, tmp_path):
    """A copy of the database to spoil."""
    for file in played.folder.glob("upcard.db*"):
        shutil.copy(file, tmp_path)
    return tmp_path / "upcard.db"
