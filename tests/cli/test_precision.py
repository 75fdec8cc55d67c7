"""A league can play on until its intervals are narrow, and can be one bot's gauntlet."""

import signal

import pytest

from upcard_server.cli.league_file import LeagueOptions, read_league_file
from upcard_server.errors import InputError
from upcard_server.league.settings import SHIPPED_LEAGUE_MATCHES


def test_precision_is_reached_by_the_same_matches_after_a_stop(upcard):
    league = ["league", "random", upcard.bot("mine"), "--game", "66", "--seed", "s"]
    league += ["--matches", 4, "--precision", 40]
    whole = upcard.run(*league, "--jobs", 1, "--format", "csv", "--db", "whole.db")
    assert "Precision reached" in whole.stderr

    with upcard.start(*league, "--jobs", 2) as running:
        assert any("going on" in line for line in running.stderr)
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == 130
    assert upcard.rows("leagues")[0]["secret"] is None
    assert upcard.run("resume", "--format", "csv").stdout == whole.stdout
    for row in upcard.rows("standings"):
        assert row["high"] - row["low"] <= 80.2
        assert not row["provisional"]
    upcard.run("verify")


def test_a_gauntlet_with_a_perfect_score_stops_at_the_cap_and_says_why(upcard):
    upcard.bot("setup/wrong", "return 'nonsense'")
    upcard.write(
        "setup/league.toml",
        """
        bots = ["random", "greedy"]
        game = "66"
        gauntlet = "wrong.py"
        matches = 2
        precision = 20.5
        max-matches = 6
        """,
    )
    said = upcard.run("league", "--config", "setup/league.toml").stderr
    assert "stopped at the cap of 6 matches" in said
    assert "every match of 66" in said
    rows = upcard.rows("resume", "--add", upcard.bot("late"))
    played = {row["bot"]: row["wins"] + row["draws"] + row["losses"] for row in rows}
    assert played == {"random": 6, "greedy": 6, "late": 6, "wrong": 18}
    upcard.run("verify")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"precision": 0}, "from 1 to 1,000"),
        ({"precision": float("nan")}, "from 1 to 1,000"),
        ({"max_matches": 200}, "Give both"),
        ({"precision": 9, "max_matches": 201}, "--max-matches must be even"),
        ({"precision": 9, "max_matches": 20, "matches": 40}, "from 40 to"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        LeagueOptions(**options).settings()


def test_a_precision_in_a_file_must_be_a_number(tmp_path):
    (tmp_path / "league.toml").write_text('precision = "tight"')
    with pytest.raises(InputError, match="number of Elo"):
        read_league_file(tmp_path / "league.toml")


def test_the_default_matches_give_way_to_the_shipped_field_and_to_the_cap():
    assert LeagueOptions().settings().matches == SHIPPED_LEAGUE_MATCHES
    assert LeagueOptions(["a", "b"]).settings().matches == 100
    assert LeagueOptions(["a", "b"], precision=9, max_matches=60).settings().matches == 60
