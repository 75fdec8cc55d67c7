"""A league can play on until its intervals are narrow, and can be one bot's gauntlet."""

import signal

import pytest


@pytest.mark.slow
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
