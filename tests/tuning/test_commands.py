"""Values reach real bots, through every command that starts one."""

import gzip
import json
import re

import pytest

from tests.harness import Upcard, require
from tests.league.moving import unfinish

SAYS = """
    DEPTH = upcard.param("depth", 3)
    print(f"<{DEPTH} {upcard.param('style', 'plain')}>", flush=True)
"""
SHORT = ["--game", "66:target=1", "--matches", 2, "--seed", 1]


def said(upcard, name):
    return set(re.findall(r"<(.*)>", upcard.inline.run("logs", name).stdout))


def test_a_gauntlet_of_values_is_played_resumed_extended_reproduced_and_verified(upcard):
    upcard.bot("mine", setup=SAYS)
    values = ["--param", "mine.depth=-1,2.5", "--param", "mine.style=all in $HOME"]
    command = ["league", "mine.py", "random", "--gauntlet", "mine", *values, *SHORT]
    done = upcard.run(*command)
    assert said(upcard, "mine:depth=-1") == {"-1 all in $HOME"}
    assert "mine played with style=all in $HOME." in done.stdout
    assert re.search(r"mine:depth=2.5: .*write the default as 3\.0", done.stdout)

    unfinish(upcard.folder / "upcard.db")
    upcard.run("resume", "--param", "mine.depth=-1,7")
    assert said(upcard, "mine:depth=-1") == {"-1 all in $HOME"}
    assert said(upcard, "mine:depth=7") == {"7 all in $HOME"}
    matches = upcard.inline.rows("matches")
    assert len(matches) == 6
    assert all("random" in match["bots"] for match in matches)
    assert upcard.inline.rows("matches", "--bot", "mine:depth=7") == matches[4:]
    for typed in ("mine", "mine.py"):
        assert "has 3 entries" in upcard.inline.refusal("moves", "--bot", typed)

    move = upcard.inline.rows("moves", "--bot", "mine:depth=7")[0]
    first = ["reproduce", move["match"], "--deal", move["deal"], "--move", move["number"]]
    done = upcard.run(*first)
    assert "to the same version, with" in done.stderr
    assert "<7 all in $HOME>" in done.stdout
    assert "<9 all in $HOME>" in upcard.run(*first, "--param", "mine.depth=9").stdout

    upcard.inline.run("export", "--out", "l.jsonl.gz")
    upcard.run("verify", "l.jsonl.gz")
    with gzip.open(upcard.folder / "l.jsonl.gz") as export:
        entries = json.loads(export.readline())["entries"]
    assert [entry["params"].get("depth") for entry in entries] == ["-1", "2.5", None, "7"]
    assert len({entry["version"] for entry in entries}) == 2

    upcard.bot("mine", setup=SAYS + "    # edited")
    assert "mine has changed" in upcard.refusal("resume", "--param", "mine.depth=8")


def test_one_build_serves_every_value_and_no_value_comes_from_the_shell(upcard):
    upcard.bot("c/bot", setup=SAYS)
    build = f'echo "built$UPCARD_PARAM_DEPTH" >> {upcard.folder / "builds"}'
    upcard.write("c/bot.toml", f"run = 'python bot.py'\nbuild = '{build}'")
    command = ["duel", "c", "--param", "c.depth=2,1", *SHORT, "--jobs", 2]
    done = upcard.fresh.run(*command, env={"UPCARD_PARAM_STYLE": "leaked"})
    assert "c:depth=2 against c:depth=1" in done.stderr
    assert "UPCARD_PARAM_STYLE is set, but bots do not inherit it" in done.stderr
    assert done.stderr.count("Building c ...") == 1
    assert (upcard.folder / "builds").read_text() == "built\n"
    assert said(upcard, "c:depth=1") == {"1 plain"}


def test_a_build_that_fails_is_tried_once_and_fails_every_value(upcard):
    upcard.bot("c/bot", setup=SAYS)
    upcard.write("c/bot.toml", "run = 'python bot.py'\nbuild = 'exit 1'")
    done = upcard.run("league", "c", "--param", "c.depth=1,2", *SHORT)
    assert done.stderr.count("forfeits its matches") == 1
    assert {match["forfeit"]["reason"] for match in upcard.inline.rows("matches")} == {"no_start"}


def test_check_tries_each_value(upcard):
    upcard.bot("mine", setup=SAYS)
    rows = upcard.rows("check", "mine.py", "--param", "mine.depth=x,y", "--game", 66, status=1)
    failed = {row["bot"]: row["detail"] for row in rows if row["passed"] is False}
    assert list(failed) == ["mine:depth=x", "mine:depth=y"]
    assert "depth cannot be 'y'" in failed["mine:depth=y"]


def test_a_precision_grows_the_gauntlet_of_every_value(upcard):
    upcard.bot("mine", setup=SAYS)
    goal = ["--precision", 1, "--max-matches", 4, "--gauntlet", "mine"]
    upcard.run("league", "mine.py", "random", "--param", "mine.depth=1,2", *goal, *SHORT)
    met = [sorted(match["bots"]) for match in upcard.inline.rows("matches")]
    assert sorted(met) == [[f"mine:depth={n}", "random"] for n in "11112222"]


@pytest.mark.slow
def test_values_reach_sandboxed_bots_on_a_worker(tmp_path, postgres, monkeypatch):
    require("bwrap")
    upcard = Upcard(tmp_path).fresh
    monkeypatch.setenv("UPCARD_DB", postgres.new_database())
    upcard.bot("mine", setup=SAYS)
    worker = upcard.start("worker", "--jobs", 1)
    try:
        upcard.run(
            "league", "mine.py", "--param", "mine.depth=1,2", "--sandbox", "--workers", *SHORT
        )
    finally:
        worker.terminate()
        worker.communicate(timeout=60)
    logs = upcard.inline.run("logs").stdout
    assert set(re.findall(r"<(.*)>", logs)) == {"1 plain", "2 plain"}
