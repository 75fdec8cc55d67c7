"""A `choose_batch` bot is timed by the batch, and never loses a match for being one."""

import re
from itertools import dropwhile
from types import SimpleNamespace

import pytest

from tests.referee.rig import match_of
from upcard_server.referee.reserves import MatchClock, SharedClock

ONCE = "once = iter([True] + [False] * 10**5).__next__"


def batch_bot(rig, body="", setup=""):
    """`body` starts `choose_batch`, which prints the size of each batch and plays at random."""
    run = f"""
        def choose_batch(turns):
            print("batch", len(turns))
            ids = [turn.match_id for turn in turns]
            moves = [choose(turn) for turn in turns]
            {body}
            return moves
        upcard.run(choose_batch=choose_batch)
    """
    return rig.sdk(setup=setup, run=run)


def sizes(played):
    return [int(size) for size in re.findall(r"^batch (\d+)$", played.logs[0], re.M)]


def test_it_plays_the_moves_of_the_same_bot_without_batches(rig):
    together, apart = (rig.play(bot(rig), matches=12) for bot in (batch_bot, type(rig).sdk))
    assert [r.deals for r in together.records] == [r.deals for r in apart.records]
    assert max(sizes(together)) > 8


def test_a_call_may_take_its_turns_move_times_together(rig):
    bot = batch_bot(rig, "if len(turns) > 11 and once(): time.sleep(0.9)", setup=ONCE)
    played = rig.play(bot, matches=16, move=300)
    assert not played.forfeits
    # No match is shown as having taken the whole call.
    assert max(sizes(played)) > 11
    assert max(record.timing[0].slowest for record in played.records) < 0.5


def test_one_bad_move_costs_one_match(rig):
    bot = batch_bot(rig, "moves = [None if n == 3 else m for n, m in zip(ids, moves)]")
    assert match_of(rig.play(bot, matches=6).only_forfeit("illegal")) == 3


def test_a_raise_costs_the_match_that_caused_it(rig):
    bot = batch_bot(rig, "if 5 in ids and turns[ids.index(5)].deal > 1: 1 / 0")
    forfeit = rig.play(bot, matches=6).only_forfeit("crash")
    assert match_of(forfeit) == 5
    assert forfeit.detail.startswith("ZeroDivisionError") and "in choose_batch" in forfeit.detail


def test_a_fault_that_needs_several_turns_says_so(rig):
    forfeit = rig.play(batch_bot(rig, "moves = moves[:1]"), matches=2).only_forfeit("crash")
    assert "works for each of these turns alone" in forfeit.detail
    assert "given a list of 2 and returned a list of 1" in forfeit.detail


@pytest.mark.parametrize(
    ("run", "fix"),
    [
        ("upcard.run(lambda turns: [*map(choose, turns)])", "upcard.run(choose_batch=f)"),
        ("upcard.run(choose_batch=choose)", "upcard.run(f)"),
    ],
)
def test_a_function_given_in_the_others_place_is_told_so(rig, run, fix):
    assert fix in rig.play(rig.sdk(run=run), matches=1).only_forfeit("crash").detail


@pytest.mark.slow
def test_a_model_whose_cost_is_fixed_gets_large_batches(rig):
    rig.start(batch_bot(rig, "time.sleep(0.06)"), matches=32, tables="auto")
    assert max(sizes(rig.finish())) > 12


@pytest.mark.slow
def test_a_call_that_outlasts_all_its_turns_time_costs_one_match(rig):
    bot = batch_bot(rig, "if 2 in ids and turns[ids.index(2)].deal > 1: time.sleep(60)")
    assert match_of(rig.play(bot, matches=3, move=200, reserve=100).only_forfeit("timeout")) == 2


@pytest.mark.slow
def test_a_long_silence_within_the_clock_brings_smaller_batches_and_no_forfeit(rig):
    bot = batch_bot(rig, "if len(turns) > 12: time.sleep(60)")
    played = rig.play(bot, matches=24, move=1000)
    assert not played.forfeits
    assert "a new process gets them one at a time" in played.logs[0]
    large, *after = dropwhile(lambda size: size <= 12, sizes(played))
    assert after[:large] == [1] * large and max(after) == large // 2


def open_turns(count):
    clocks = (MatchClock(move_time_ms=100, reserve_ms=400) for _ in range(count))
    return {n: SimpleNamespace(clock=clock) for n, clock in enumerate(clocks)}


@pytest.mark.parametrize("first", [1, 5, 9])
def test_how_a_batch_is_cut_up_does_not_change_its_time(first):
    owed = open_turns(10)
    clock = SharedClock(owed)
    assert clock.charge(0.9, iter(range(first)))
    assert not clock.expired(4.1) and clock.expired(4.11)
    assert clock.charge(0.1, iter(range(first, 10)))
    assert sum(turn.clock.spent for turn in owed.values()) == pytest.approx(1)
    assert not any(turn.clock.alone for turn in owed.values())


@pytest.mark.parametrize("seconds, alone", [(2.0, False), (2.02, True)])
def test_an_overrun_is_split_evenly(seconds, alone):
    owed = open_turns(10)
    assert SharedClock(owed).charge(seconds, iter(owed))
    assert {(turn.clock.alone, turn.clock.reserve_ms) for turn in owed.values()} == {(alone, 400)}
