"""Follows the guide to training to the letter, but for the length of the training and the duel."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.harness import ROOT, require, wait_for

PAGE = (ROOT / "docs/training.md").read_text().partition("\n## Measurements")[0]


@pytest.mark.slow
def test_the_guide_goes_from_self_play_to_the_ladder(upcard):
    require("bwrap")
    files = re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", PAGE, re.S)
    assert len(files) == len(re.findall("```(python|toml|csv)", PAGE)) == 3
    lines = re.findall(r"^(?:upcard|python) (.*)", PAGE, re.M)
    new, train, spar, duel, check, serve, invite, submit = map(shlex.split, lines)

    def python(*args):
        return subprocess.check_output([sys.executable, *args], cwd=upcard.folder, text=True)

    upcard.run(*new)
    for name, text in files:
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

    with upcard.start(*serve, "--port", 0, "--practice-port", 0, stderr=sys.stderr) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            (entrant,) = upcard.rows(*invite)
            actual = {"http://127.0.0.1:8066": url, "TOKEN": entrant["token"]}
            upcard.run(*[actual.get(word, word) for word in submit])

            def matches():
                done = upcard.run("matches", "--db", "cup.db", "--format", "json", status=None)
                return json.loads(done.stdout or "[]")

            assert {(row["game"], row["forfeit"]) for row in wait_for(matches)} == {("66", None)}
        finally:
            server.terminate()
