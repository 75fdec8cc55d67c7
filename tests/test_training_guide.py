"""Follows the guide to training to the letter, but for the length of the training and the duel."""

import re
import subprocess
import sys

import pytest

from tests.guides import first_ladder_matches, saved_files, typed
from tests.harness import ROOT, require

PAGE = (ROOT / "docs/training.md").read_text()


@pytest.mark.slow
def test_the_guide_goes_from_self_play_to_the_ladder(upcard):
    require("bwrap")
    new, train, spar, duel, check, serve, invite, submit = typed(PAGE, "upcard|python")

    def python(*args):
        return subprocess.check_output([sys.executable, *args], cwd=upcard.folder, text=True)

    upcard.run(*new)
    for name, text in saved_files(PAGE):
        upcard.write(name, text)
    weights = upcard.folder / "mine/weights/66.npz"
    shipped = weights.read_bytes()
    shown = re.search("```text\n(.*?)\n", PAGE)[1]
    assert re.match(re.sub(r"\d+", r"\\d+", shown), python(*train, "--rounds", "1"))
    assert weights.read_bytes() != shipped
    assert re.fullmatch(r"\d+ of 20\n", python(*spar))
    upcard.run(*duel, "--matches", 4, status=None)
    assert {row["forfeit"] for row in upcard.rows("matches")} == {None}
    upcard.run(*check)

    matches = first_ladder_matches(upcard, serve, invite, submit)
    assert {(row["game"], row["forfeit"]) for row in matches} == {("66", None)}
