"""`upcard diff`, with real bots."""

import shlex
import sqlite3
from contextlib import closing

import pytest

from tests.harness import ROOT, Upcard, require
from upcard import Match

FIRST = "return turn.legal_moves[0]"
CLOSER = f"""
    last = turn.legal_moves[-1]
    if str(last) == "close":
        turn.note("why not\\x1b[2J")
        return last
    {FIRST}
"""
QUICK = "--game", 66, "--turns", 40


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("diff"))
    upcard.bot("first", FIRST, run="upcard.run(choose_batch=lambda all: [*map(choose, all)])")
    upcard.bot("closer", CLOSER)
    clock = "--move-time", "200ms", "--reserve", "800ms"
    upcard.run("league", "random", "other=random", "--matches", 2, "--seed", 1, *clock)
    return upcard


def answer_to(upcard, command):
    return upcard.run(*shlex.split(command)[1:]).stdout.splitlines()[1].removeprefix("now:  ")


def test_it_counts_the_turns_that_the_change_touches_and_reproduces_one(played):
    (row,) = played.rows("diff", "closer.py", "first.py", "--examples", 1)
    # The same bot with the same seeds plays both matches of a pair alike, and a turn counts once.
    stored = [m for m in played.inline.rows("matches", "--deals") if m["id"][-1] in "13"]
    choices = {"66": 0, "hurricane": 0}
    closable = 0
    for match in stored:
        deals = match["deals"]
        again = Match(match["game"], decks=[d["deck"] for d in deals], dealer=deals[0]["dealer"])
        for move in (move for deal in deals for move in deal["moves"]):
            choices[match["game"]] += len(again.legal_moves) > 1
            closable += str(again.legal_moves[-1]) == "close"
            again.play(move["move"])
    assert {game["game"]: game["turns"] for game in row["games"]} == choices
    assert row["disagreements"] == closable > 0 and row["forced"] > 0
    sixty_six, hurricane = row["games"]
    assert hurricane["disagreements"] == 0
    assert [p["position"] for p in sixty_six["positions"] if p["disagreements"]] == [
        "leading, stock open"
    ]
    assert {change["new"] for change in sixty_six["changes"]} == {"close the stock"}
    assert row["faults"] == row["self_disagreements"] == [] and not row["identical"]
    (example,) = row["examples"]
    assert example["new"]["note"].startswith("why not")
    for side in ("new", "old"):
        assert answer_to(played, example[side]["reproduce"]) == example[side]["move"]


def test_two_values_are_compared_in_words(played):
    played.bot("picky", "turn.note('\\x1b[2J')\nreturn turn.legal_moves[-upcard.param('end', 0)]")
    words = played.run(
        "diff", "picky.py", "--param", "picky.end=1,0", *QUICK, "--examples", 1
    ).stdout
    assert words.startswith("picky:end=1 and picky:end=0 disagree on 40 of 40 turns")
    assert "> \\x1b[2J" in words
    move, _, command = words.partition("\n  picky:end=1: ")[2].splitlines()[:3]
    assert answer_to(played, command) == move


def test_a_bot_that_draws_on_the_seed_agrees_with_itself(played):
    words = played.run("diff", "random", "random", *QUICK).stdout
    assert words.startswith("random-new and random-old agree on all 40 turns")
    assert "same version" in words and "itself" not in words


def test_chance_and_memory_are_told_apart_and_give_no_examples(played):
    played.bot("dice", "return random.choice(turn.legal_moves)", setup="import random")
    played.bot(
        "keeper",
        "print(turn.match_id, turn.deal, len(turn.history), file=log)\n"
        "return turn.legal_moves[next(counter) % len(turn.legal_moves)]",
        setup="import itertools; counter = itertools.count()\n"
        "log = open(f'{time.time_ns()}.sent', 'w', buffering=1)",
        run="ended = lambda deal: print(deal.match_id, deal.deal, 99, file=log)\n"
        "upcard.run(choose, tables=1, on_deal_end=ended)",
    )
    (row,) = played.rows("diff", "dice.py", "keeper.py", *QUICK, "--examples", 1)
    causes = {own["bot"]: own["cause"] for own in row["self_disagreements"]}
    assert causes == {"dice": "chance", "keeper": "memory"}
    assert row["disagreements"] and row["examples"] == []
    lines = min(played.folder.glob("*.sent")).read_text().splitlines()
    sent = [tuple(map(int, line.split())) for line in lines]
    assert sent == sorted(sent) and (1, 1, 99) in sent and sent[-1][0] > 1


def test_faults_are_listed_apart_and_the_rest_is_compared(played):
    body = f"""
        place = turn.deal, len(turn.history)
        if place == (1, 2): raise KeyError("lost")
        if place == (1, 4): os._exit(3)
        if place[1] == 1: return "8C"
        {FIRST}
    """
    (row,) = played.rows("diff", played.bot("frail", body), "first.py", *QUICK)
    faults = {group["reason"]: group for group in row["faults"]}
    assert set(faults) == {"crash", "illegal"} and faults["crash"]["turns"] == 2
    assert row["turns"] > 25 and row["disagreements"] == row["unasked"] == 0
    for reason, group in faults.items():
        assert answer_to(played, group["reproduce"]).startswith(reason)


@pytest.mark.slow
def test_a_bot_that_hangs_is_given_up(played):
    played.bot("stuck", f"if len(turn.history) > 3: time.sleep(60)\n{FIRST}")
    words = played.run("diff", "stuck.py", "first.py", *QUICK).stdout
    assert "went unasked" in words and "stuck would forfeit on 2 turns: timeout" in words


def test_an_unfinished_league_is_never_used(played, upcard):
    with closing(sqlite3.connect(upcard.folder / "upcard.db", isolation_level=None)) as db:
        with closing(sqlite3.connect(played.folder / "upcard.db")) as source:
            source.backup(db)
        db.execute("UPDATE league SET finished_at = NULL")
    for flags in ((), ("--league", "L1")):
        assert "withheld" in upcard.inline.refusal("diff", "greedy", "random", *flags)


def test_with_no_turns_it_says_how_to_get_some_of_a_plugin_game(upcard):
    game = "--game", ROOT / "sample_games/briscola.py"
    upcard.bot("first", FIRST)
    advice = upcard.inline.refusal("diff", "random", "first.py", *game).partition("first: ")[2]
    assert not (upcard.folder / "upcard.db").exists()
    upcard.run(*shlex.split(advice)[1:-1], 2)
    (row,) = upcard.rows("diff", "random", "first.py", "--turns", 30, "--examples", 1)
    assert [game["game"] for game in row["games"]] == ["briscola"] and row["turns"] == 30
    (example,) = row["examples"]
    assert answer_to(upcard, example["new"]["reproduce"]) == example["new"]["move"]
    assert "no matches of a game that both" in upcard.inline.refusal("diff", "greedy", "first.py")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["first.py"], "OLD is missing"),
        (["first.py", "first.py", "--turns", 0], "from 1 to 100,000"),
        (["first.py", "first.py", "--league", "L1", "--game", "scopa"], "has no scopa"),
    ],
)
def test_bad_input_is_refused(played, words, said):
    assert said in played.inline.refusal("diff", *words)


@pytest.mark.slow
def test_in_the_sandbox_an_example_is_reproduced_there(played):
    require("bwrap")
    # Outside, it would play like the other.
    played.bot("boxed", f"return turn.legal_moves[-(not os.path.exists({str(played.folder)!r}))]")
    (row,) = played.rows("diff", "boxed.py", "first.py", "--sandbox", *QUICK, "--examples", 1)
    assert row["disagreements"] == row["turns"] == 40
    new = row["examples"][0]["new"]
    assert answer_to(played, new["reproduce"]) == new["move"]
