"""Each kind of fault once, in one league, which must go on."""

import pytest


@pytest.mark.slow
def test_each_fault_is_a_forfeit_with_its_reason_and_the_league_goes_on(upcard):
    faults = {
        upcard.bot("illegal", "return '2C'"): "2C is not in the hand",
        upcard.bot("timeout", "time.sleep(60)"): "0.1 s for the move",
        upcard.bot("crash", "1 / 0"): "ZeroDivisionError",
        upcard.bot("no_start", setup="sys.exit('no luck')"): "status 1 at start-up\nno luck",
    }
    clock = ["--move-time", "100ms", "--reserve", "0"]
    upcard.run("league", *faults, "random", "--game", "66", "--matches", "2", *clock)
    matches = [match for match in upcard.rows("matches") if "random" in match["bots"]]
    assert len(matches) == 8
    for match in matches:
        forfeit = match["forfeit"]
        assert match["winner"] == "random"
        assert forfeit["reason"] == forfeit["bot"]
        assert faults[forfeit["bot"] + ".py"] in forfeit["detail"]


def test_a_script_that_never_calls_the_referee_is_told_how_to(upcard):
    upcard.run("league", upcard.bot("idle", run=""), "random", "--game", "66", "--matches", "2")
    assert "upcard.run(choose)" in upcard.rows("matches")[0]["forfeit"]["detail"]
