import re

import pytest

import upcard as sdk
from tests.harness import Upcard

CHEAT = """
print("holding", *turn.view.hand, "\\x1b[2J")
if turn.game == "66" and len(turn.history) > 3:
    return "2C"
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("evidence"))
    upcard.bot("cheat", CHEAT)
    done = upcard.run("league", "cheat.py", "random", "greedy", "--matches", "2", "--seed", "3")
    upcard.summary, upcard.matches = done.stdout, upcard.rows("matches", "--deals")
    return upcard


def test_the_summary_names_a_command_that_shows_the_rule_the_turn_and_the_log(played):
    (command,) = re.findall(r"cheat: illegal in 4 matches.*: upcard (.*)", played.summary)
    shown = played.run(*command.split()).stdout
    assert "cheat forfeits: illegal: 2C: 2C is not in the hand" in shown
    hand = re.search(r"\n  hand +(.*)", shown)[1]
    assert f"holding {hand} \\x1b[2J" in shown
    assert "\x1b" not in shown
    assert played.run("replay", "1").stdout.endswith("upcard reproduce L1-1\n")


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_a_seat_is_shown_no_card_of_the_others_before_it_is_played(played, game):
    match = next(m for m in played.matches if m["game"] == game and not m["forfeit"])
    deal = match["deals"][0]
    deck, other = deal["deck"], 1 - deal["dealer"]
    theirs = deck[0:12:2] if game == "66" else deck[:3] + deck[10:13]
    everything = played.run("replay", match["id"]).stdout
    assert len(re.findall(r"^ *\d+  ", everything, re.M)) == match["moves"]
    assert everything.count("\nDeal ") == len(match["deals"])
    assert f"{match['winner']} wins" in everything
    alone = played.run("replay", match["id"], "--seat", 1 - other, "--deal", 1).stdout
    _, seen = alone.split("\nDeal ")
    for card in theirs:
        assert card in everything.split("\n  1  ")[0]
        first = next((line for line in seen.splitlines() if card in line), None)
        shown = rf"(leads|plays|lays|with) {card}"
        assert first is None or re.search(shown, first) or "marriage" in seen.split(first)[0]


def test_the_other_seat_is_not_shown_a_forfeits_evidence(played):
    shown = played.run("replay", "1", "--seat", "1").stdout
    assert "cheat forfeits: illegal." in shown
    assert "holding" not in shown


def test_logs_show_a_bots_output(played):
    assert played.run("logs", "cheat").stdout.count("== cheat") == 8
    assert played.run("logs", "L1-1").stdout.count("== cheat") == 1
    assert played.run("logs", "L1").stdout.count("== cheat") == 8
    assert 'Did you mean "cheat"?' in played.refusal("logs", "cheet")


def test_reproduce_says_whether_the_answer_has_changed(played):
    assert "The answer is the same" in played.run("reproduce", "1").stdout
    played.bot("mended", "breakpoint()")
    done = played.fresh.run("reproduce", "1", "--bot", "mended.py", input="p turn.game * 2\nc\n")
    assert "'6666'" in done.stdout
    assert "The answer has changed" in done.stdout


def test_any_turn_can_be_reproduced_and_loaded_in_a_test(played):
    match = next(m for m in played.matches if m["bots"] == ["random", "greedy"])
    moves = match["deals"][1]["moves"]
    number = next(n for n, move in enumerate(moves, 1) if move["seat"] == 0 and n > 2)
    where = [match["id"], "--deal", 2, "--move", number]
    assert "The answer is the same" in played.run("reproduce", *where).stdout
    played.run("reproduce", *where, "--save", "turn.json")
    turn = sdk.load_turn(played.folder / "turn.json")
    assert str(turn.rng.choice(turn.legal_moves)) == moves[number - 1]["move"]
    assert "no deal 99" in played.refusal("reproduce", match["id"], "--deal", 99)


def test_a_seat_may_be_given_by_its_bots_name(played):
    assert "as random saw it" in played.run("replay", "1", "--seat", "random").stdout
    assert 'Give 0, 1, "cheat" or "random"' in played.refusal("replay", "1", "--seat", "2")


def test_a_turn_is_never_saved_over_the_database(played):
    assert "would be lost" in played.refusal("reproduce", "1", "--save", "upcard.db")
    assert played.rows("matches", "--deals") == played.matches


def test_reproduce_tells_a_new_exception_and_a_late_answer_from_the_old(upcard):
    upcard.bot("raises", "raise KeyError('first')")
    upcard.bot("slow", "time.sleep(0.6)")
    upcard.write("idle.py", "")
    field = "raises.py", "slow.py", "idle.py", "--gauntlet", "random", "--seed", 1
    upcard.run("league", *field, "--game", 66, "--matches", 2, "--move-time=50ms", "--reserve=0")
    lost = {m["forfeit"]["bot"]: m["id"] for m in upcard.rows("matches")}
    assert "is the same" in upcard.run("reproduce", lost["raises"]).stdout
    upcard.bot("raises", "raise KeyError('second')")
    assert "has changed" in upcard.run("reproduce", lost["raises"]).stdout
    assert "still too late" in upcard.run("reproduce", lost["slow"]).stdout
    (upcard.folder / "slow.py").unlink()
    assert "with --bot" in upcard.refusal("reproduce", lost["slow"])
    assert "before its first turn" in upcard.refusal("reproduce", lost["idle"])
    assert "upcard check idle.py" in upcard.run("replay", lost["idle"]).stdout
