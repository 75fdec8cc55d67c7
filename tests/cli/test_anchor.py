"""--anchor fixes one bot's rating, in `league`, `standings` and `rate`."""

import json

import pytest

from tests.harness import Upcard

PLAY = "--game", "66", "--matches", 20, "--seed", "anchor", "--move-time", "30s"


def figures(rows):
    return {row["bot"]: (row["low"], row["elo"], row["high"]) for row in rows}


@pytest.fixture(scope="module")
def anchored(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("anchored"))
    upcard.write("league.toml", 'anchor = "greedy=2000"')
    upcard.printed = upcard.rows("league", "random", "greedy", "--config", "league.toml", *PLAY)
    return upcard


def test_a_league_keeps_its_anchor_and_standings_takes_another_for_once(anchored):
    stored = figures(anchored.printed)
    assert stored["greedy"] == (2000, 2000, 2000)
    other = figures(anchored.rows("standings", "--anchor", "random=0"))
    assert other["random"] == (0, 0, 0)
    assert other["greedy"] == pytest.approx([2000 - e for e in stored["random"][::-1]], abs=0.11)
    assert anchored.rows("standings") == anchored.printed
    assert "greedy is anchored at 2000" in anchored.run("standings").stdout


def test_verify_holds_the_ratings_to_the_anchor_that_the_export_states(anchored):
    assert "greedy anchored at 2000" in anchored.run("verify").stdout
    anchored.run("export", "--out", "league.jsonl")
    anchored.run("verify", "league.jsonl")
    header, *matches = (anchored.folder / "league.jsonl").read_text().splitlines()
    header = json.loads(header)
    assert header["version"] == 2
    for position, words in (0, "elo is"), (2, "its anchor is not in the league"):
        header["anchor"]["position"] = position
        anchored.write("forged.jsonl", "\n".join([json.dumps(header), *matches]))
        assert words in anchored.run("verify", "forged.jsonl", status=1).stdout


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("greedy", "as in greedy=1500"),
        ("greedy=nan", "from 0 to 10,000"),
        ("=1500", "a bot's name"),
        ("gredy=1500", 'Did you mean "greedy"?'),
    ],
)
def test_a_bad_anchor_is_refused_with_the_fix(anchored, typed, words):
    anchored.write("games.csv", "first,second,score\ngreedy,random,1")
    for command in ["standings"], ["league", "random", "greedy"], ["rate", "games.csv"]:
        assert words in anchored.refusal(*command, "--anchor", typed)


def test_rate_anchors_the_players_own_group_and_says_so(upcard):
    upcard.write("games.csv", "first,second,score\nA=1,bob,1\ncy,dee,0.5")
    command = "rate", "games.csv", "--anchor", "a=1=2850.5"
    rows = figures(upcard.rows(*command))
    assert (rows["A=1"], rows["cy"][1]) == ((2850.5,) * 3, 1500)
    assert "Groups that it is not in have mean 1500" in upcard.run(*command).stdout


@pytest.mark.slow
def test_a_game_that_the_anchor_skips_keeps_its_mean_and_a_precision_is_reached(upcard):
    upcard.bot("picky/bot")
    upcard.write("picky/bot.toml", 'name = "picky"\nrun = "python bot.py"\ngames = ["66"]')
    field = "./picky", "random", upcard.bot("other", "turn.rng.random()")
    done = upcard.run("league", *field, *PLAY[2:], "--anchor", "picky=900", "--precision", 250)
    assert "Precision reached" in done.stderr
    assert "picky, has no result in this game, so the mean is 1500" in done.stdout
    rows = upcard.rows("standings")
    assert sum(row["elo"] for row in rows if row["game"] == "hurricane") == pytest.approx(3000)
    assert all(row["high"] - row["low"] <= 500.2 for row in rows)
    upcard.run("verify")
