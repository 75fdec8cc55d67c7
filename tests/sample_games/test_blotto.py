"""Blotto, as a package that is really installed, and then is not."""

import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.harness import ROOT
from upcard import Match
from upcard.testing import check_game

PACKAGE = ROOT / "sample_games/blotto"


def test_it_passes_the_check():
    assert check_game(PACKAGE / "upcard_blotto.py", moves=2000).comparisons


def test_the_larger_force_wins_a_field_and_the_smaller_loses_as_much():
    match = Match(f"{PACKAGE / 'upcard_blotto.py'}:fields=3,troops=5", decks=["6 1 2"], dealer=1)
    for troops in (1, 4, 2, 0):
        match.play(f"send {troops}")
    assert match.legal_moves == ["send 0", "send 1", "send 2"]
    match.play("send 1")
    match.play("send 1")
    assert match.score == (-5, 5)


@pytest.mark.slow
def test_installed_it_plays_and_uninstalled_its_standings_remain(upcard):
    site = upcard.folder / "site"
    install = ["pip", "install", "--offline", "--no-cache", "--no-build-isolation"]
    where = ["--python", sys.executable, "--target", site]
    subprocess.run([find_uv_bin(), *install, *where, PACKAGE], check=True)
    assert not (site / "upcard").exists()
    upcard.write("site/bad-2.dist-info/METADATA", "Name: bad\nVersion: 2\n")
    upcard.write("site/bad-2.dist-info/entry_points.txt", "[upcard.games]\nbad = absent:Bad\n")
    paths = filter(None, [str(site), os.environ.get("PYTHONPATH")])
    env = {"PYTHONPATH": os.pathsep.join(paths)}

    listed = {row["game"]: row for row in upcard.fresh.rows("games", env=env)}
    assert "No module named 'absent'" in listed["bad"]["problem"]
    blotto = listed["blotto"]
    assert (blotto["package"], blotto["version"], blotto["problem"]) == (
        "upcard-blotto",
        "1.0",
        None,
    )
    league = ["league", "random", "other=random", "--game", "blotto:fields=3", "--matches", 2]
    standings = upcard.fresh.rows(*league, env=env)
    assert [row["forfeits"] for row in standings] == [0, 0]
    replay = upcard.fresh.run("replay", 1, "--seat", 0, env=env).stdout
    assert "gives a sealed order" in replay
    upcard.fresh.run("verify", env=env)

    assert upcard.rows("standings") == standings
    for command in (["replay", 1], ["verify"]):
        done = upcard.run(*command, status=2)
        assert "Install the package upcard-blotto, version 1.0" in done.stderr
