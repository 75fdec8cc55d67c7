"""`upcard duel`, with real bots."""

import re
import shlex

import pytest

from tests.harness import Upcard

SEEDED = ("--seed", "duel", "--move-time", "20s")


def test_a_weaker_bot_is_shown_its_worst_deals(upcard):
    words = upcard.run("duel", "random", "greedy", *SEEDED).stdout
    assert words.startswith("random is not better than greedy")
    (row,) = upcard.rows("resume")
    assert row["high"] < -100
    assert [game["game"] for game in row["games"]] == ["66", "hurricane"]
    matches = {match["id"]: match for match in upcard.rows("matches", "--deals")}
    counted = list(matches.values())[: 2 * row["pairs"]]
    points = sum({"random": 1, None: 0.5, "greedy": 0}[match["winner"]] for match in counted)
    assert row["score"] == pytest.approx(points / len(counted), abs=1e-4)
    assert len(row["worst_deals"]) == 6
    for worst in row["worst_deals"]:
        one, two = (matches[key]["deals"][worst["deal"] - 1] for key in worst["matches"])
        assert (one["deck"], one["dealer"]) == (two["deck"], two["dealer"])
        new, old = one["points"][0] + two["points"][1], one["points"][1] + two["points"][0]
        assert old - new == worst["points_lost"] > 0
    upcard.run(*shlex.split(next(line for line in words.splitlines() if "replay" in line))[1:])
    upcard.run("verify")
    assert "takes no --add" in upcard.refusal("resume", "--add", "third=greedy")


@pytest.mark.slow
def test_an_interrupted_duel_keeps_its_secret_and_ends_the_same(upcard, tmp_path_factory):
    flags = ("--game", "66", "--elo1", "10", *SEEDED)
    # It edits itself in the first stage, so that the duel cannot go on to the second.
    edit = "if os.path.exists('edit'): open(__file__, 'a').write('\\n#')"
    elsewhere = Upcard(tmp_path_factory.mktemp("whole"))
    upcard.write("edit", "")
    upcard.run("duel", upcard.bot("bot", setup=edit), "bot.py", *flags, "--jobs", 1, status=2)
    assert upcard.rows("leagues")[0]["secret"] is None
    assert upcard.refusal("resume").endswith(
        "or start a new duel. `upcard abandon L1` closes this one as it stands.\n"
    )
    (upcard.folder / "edit").unlink()
    upcard.bot("bot", setup=edit)
    (row,) = upcard.rows("resume")
    assert [row] == elsewhere.rows("duel", elsewhere.bot("bot"), "bot.py", *flags, "--jobs", 2)
    assert (row["new"], row["old"], row["verdict"]) == ("bot-new", "bot-old", "not better")
    assert (row["pairs_by_score"], row["luck_removed"]) == ([0, 0, row["pairs"], 0, 0], 1)
    assert row["pairs"] > 64
    assert upcard.rows("leagues")[0]["secret"]


def test_a_win_by_forfeits_is_said(upcard):
    words = upcard.run("duel", "random", "broken=false", "--game", "66").stdout
    assert words.startswith("random is better than broken, but by forfeits")
    counted = int(re.search(r"broken forfeited (\d+) matches", words)[1])
    later = f"The verdict leaves out {len(upcard.inline.rows('matches')) - counted} later forfeits"
    upcard.inline.run("report", "--out", "site")
    assert later in words
    assert later in (upcard.folder / "site/index.html").read_text()


def test_the_cap_leaves_a_duel_undecided(upcard):
    (row,) = upcard.rows("duel", "greedy", "random", "--matches", 10)
    assert (row["verdict"], row["pairs"]) == ("undecided", 4)


@pytest.mark.parametrize("flag", [("--elo1", "0"), ("--alpha", "nan"), ("--matches", "2")])
def test_bad_settings_are_refused_before_anything_is_stored(upcard, flag):
    assert flag[0] in upcard.refusal("duel", "greedy", "random", *flag)
    assert not (upcard.folder / "upcard.db").exists()
