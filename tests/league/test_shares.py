"""On fresh decks a league's sittings share processes, and on mirrored ones they never do."""

import re
from collections import Counter
from itertools import permutations

import pytest

from upcard_server.league.schedule import MAX_SITTING, Block, Pairing
from upcard_server.league.shares import MAX_SHARE, shares

TERMS = ["--game", "66", "--matches", 4, "--seed", 1]


def round_robin(bots, matches, games=("66", "hurricane")):
    pairs = list(permutations(range(bots), 2))
    return [Block(Pairing(game, pair), [(0, 0)] * matches) for game in games for pair in pairs]


def bots_in(share):
    return {bot for block in share for bot in block.pairing.bots}


@pytest.mark.parametrize(
    ("bots", "matches", "jobs"), [(2, 5000, 2), (3, MAX_SITTING, 1), (12, 10, 2), (60, 10, 8)]
)
def test_each_sitting_is_in_one_share_of_its_game_within_the_limits(bots, matches, jobs):
    blocks = round_robin(bots, matches)
    cut = list(shares(iter(blocks), jobs))
    assert Counter(b.pairing for share in cut for b in share) == Counter(b.pairing for b in blocks)
    assert len(cut) >= 2 * jobs
    for share in cut:
        assert len({block.pairing.game for block in share}) == 1
        assert len(share) <= MAX_SHARE and len(share) * matches <= MAX_SITTING


def test_a_share_has_many_sittings_among_few_bots():
    cut = list(shares(iter(round_robin(100, 10, ["66"])), 2))
    assert sum(len(bots_in(share)) for share in cut) < 100 * 99 / 10


def test_the_matches_are_the_same_however_they_are_shared_even_if_a_bot_crashes(upcard):
    crasher = upcard.bot("crasher", "assert turn.rng.random() > 0.01")
    field = ["league", crasher, "a=random", "b=random", *TERMS, "--decks", "fresh"]

    def play(jobs):
        upcard.run(*field, "--jobs", jobs)
        keys = ("bots", "winner", "score", "forfeit", "deals")
        return [[row[key] for key in keys] for row in upcard.inline.rows("matches", "--deals")]

    # With six jobs, each has one sitting.
    shared, alone = play(1), play(6)
    assert shared == alone and len(shared) == 12
    assert 0 < sum(bool(row[3]) for row in shared) < 8


def test_a_shared_log_names_its_opponents_and_is_found_from_each_match(upcard):
    talker = upcard.bot("talker", setup="print('hello')")
    upcard.run("league", talker, "a=random", "b=random", *TERMS, "--decks", "fresh", "--jobs", 1)
    log = upcard.inline.run("logs", "talker").stdout
    assert re.fullmatch(r"== talker, against a and 1 other at 66 \(L1-1 to L1-10\)\nhello\n", log)
    for row in upcard.inline.rows("matches"):
        assert upcard.inline.run("logs", row["id"]).stdout == log * ("talker" in row["bots"])


def test_on_mirrored_decks_no_process_meets_a_deck_twice(upcard):
    first = "turn.deal == 1 and len(turn.history) < 2 and print(turn.view.turned, turn.view.hand)"
    upcard.run("league", upcard.bot("talker", first), "a=random", "b=random", *TERMS, "--jobs", 1)
    logs = upcard.inline.run("logs", "talker").stdout.split("== ")[1:]
    assert [len(set(log.splitlines()[1:])) for log in logs] == [2] * 4
