"""Equal results share a rank wherever they are shown, and nobody has won a dead heat."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.harness import Upcard

UNSHARED = "UPDATE rating SET rank = 2 WHERE bot = 0"
"""As the first release stored a tie, by name."""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two bots that play alike split every mirrored pair, and the third forfeits."""
    upcard = Upcard(tmp_path_factory.mktemp("tied"))
    twins = [upcard.bot(name, "return turn.legal_moves[0]") for name in ("zoe", "ada")]
    upcard.run("league", *twins, "out=exit 1", "--game", "66", "--matches", 4, "--move-time", "30s")
    return upcard


def copy(played, upcard, sql):
    for file in played.folder.glob("upcard.db*"):
        shutil.copy(file, upcard.folder)
    with closing(sqlite3.connect(upcard.folder / "upcard.db")) as db:
        db.executescript(sql)


def text_of(upcard, page):
    return " ".join(re.sub("<[^>]*>", " ", (upcard.folder / "out" / page).read_text()).split())


@pytest.mark.parametrize("sql", ["", UNSHARED], ids=["new", "stored unshared"])
def test_a_dead_heat_is_one_in_the_terminal_on_the_pages_and_in_the_export(played, upcard, sql):
    copy(played, upcard, sql)
    ranks = [(row["rank"], row["bot"]) for row in upcard.rows("standings")]
    assert ranks == [(1, "ada"), (1, "zoe"), (3, "out")]
    assert re.search("vs 1a +vs 1b +vs 3", upcard.run("standings").stdout)
    upcard.run("verify")
    upcard.run("report", "--out", "out")
    assert "a tie between ada and zoe" in text_of(upcard, "leagues.html")
    assert "1a 1b 3 1a ada" in text_of(upcard, "index.html")
    assert re.search("Rank 1 of 3, tied.*Points 1 ada .* 3 out", text_of(upcard, "bot-0.html"))
    upcard.run("verify", "out/L1.jsonl.gz")


@pytest.mark.parametrize(
    ("version", "ranks", "status"),
    [(2, [1, 1, 3], 0), (1, [1, 2, 3], 0), (2, [1, 2, 3], 1), (1, [2, 1, 3], 1), (1, [1, 1, 1], 1)],
)
def test_only_an_earlier_export_may_break_a_tie_and_only_by_name(played, version, ranks, status):
    played.run("export", "--out", "league.jsonl")
    header, *matches = (played.folder / "league.jsonl").read_text().splitlines()
    header = json.loads(header)
    assert header["version"] == 2
    header["version"] = version
    for row, rank in zip(header["standings"], ranks, strict=True):
        row["rank"] = rank
    played.write("other.jsonl", "\n".join([json.dumps(header), *matches]))
    played.run("verify", "other.jsonl", status=status)


@pytest.mark.parametrize("abandoned", [0, 1])
def test_nobody_has_won_an_abandoned_league(played, upcard, abandoned):
    lead = "UPDATE rating SET elo = elo + 1 WHERE bot = 1"
    copy(played, upcard, f"{lead}; UPDATE league SET abandoned = {abandoned}")
    upcard.run("report", "--out", "out")
    assert ("; ada ahead" in text_of(upcard, "leagues.html")) == (not abandoned)
