"""The referee with plug-in games: their faults, their luck, and their extremes."""

from ast import literal_eval
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest

from tests.referee.rig import SECRET
from upcard import Match
from upcard.games.base import GameError
from upcard.v1 import referee_pb2 as pb
from upcard.wire.games import MOVE_BYTES
from upcard_server.games.loading import rules_of
from upcard_server.games.naming import named_games
from upcard_server.records import MatchRecord
from upcard_server.referee import decks
from upcard_server.referee.game_fault import GameFault
from upcard_server.referee.guarded_table import GuardedTable
from upcard_server.referee.sitting import MAX_DROPPED
from upcard_server.referee.terms import Terms
from upcard_server.workers.events import Done, SeatReport
from upcard_server.workers.jobs import SittingJob

AWKWARD = Path(__file__).with_name("awkward.py")


def terms_of(options, move_time_ms=20_000):
    (game,) = named_games([f"{AWKWARD}:{options}"])
    return Terms(game=game, secret=SECRET, move_time_ms=move_time_ms, reserve_ms=0)


def sit(rig, terms, matches, bot=None, tables=None):
    """The records, the game's faults and the bots' logs."""
    bot, events = bot or rig.sdk(), []
    numbers = [(n, n) for n in range(1, matches + 1)]
    rig.pool.submit(SittingJob(terms, (bot, bot), numbers, tables or matches))
    while not (events and isinstance(events[-1], Done)):
        events += [event for _, event in rig.pool.events(1)]
    assert events[-1].failure is None, events[-1].failure
    records, faults, reports = (
        [event for event in events if isinstance(event, kind)]
        for kind in (MatchRecord, GameFault, SeatReport)
    )
    assert not any(record.forfeit for record in records)
    return records, faults, "".join(report.log for report in reports)


def played_out(terms, round_):
    turns = []

    def write_results(writer, points):
        writer.result(0, points)

    table = GuardedTable(terms, 1, 1, round_, write_results)
    while not table.over:
        turns.append(table.turn())
        assert table.answer(MOVE_BYTES["low"]) is None
    return table, turns


def unlucky(terms, round_):
    (word,) = decks.deck(SECRET, terms.rules, round_, 1)
    return int(word.removeprefix("secret")) % 3 == 0


def test_only_the_match_in_which_the_game_raises_is_dropped_and_no_bot_hears_why(rig):
    terms = terms_of("way=view")
    bot = rig.sdk(run="upcard.run(choose, on_deal_end=print, on_match_end=print)")
    records, faults, logs = sit(rig, terms, 30, bot)
    dropped = {n for n in range(1, 31) if unlucky(terms, n)}
    assert dropped and {fault.number for fault in faults} == dropped
    assert {record.number for record in records} == set(range(1, 31)) - dropped
    assert "awkward.py, line 27, in fail_if: KeyError: 'secret" in faults[0].error
    assert logs.count("verdict='dropped'") == 2 * len(dropped)
    assert "secret" not in logs


@pytest.mark.parametrize("way", ["deal", "legal", "view", "result", "endless"])
def test_a_fault_gives_the_deck_and_the_moves_that_bring_it_about(way):
    terms = terms_of(f"way={way},deals=3")
    faults = (played_out(terms, round_)[0].fault for round_ in range(1, 99))
    for fault in islice(filter(None, faults), 1 if way == "endless" else 8):
        steps = dict(line.strip().split(":", 1) for line in fault.steps.splitlines()[1:])
        with pytest.raises(GameError) as again:
            state = Match(terms.rules, decks=[steps["deck"]], dealer=int(steps["dealer"])).state
            for move in literal_eval(steps["moves"]):
                state.play(move)
            state.view(0)
        assert str(again.value) == fault.error
        assert (fault.mover is None) == (way == "deal")
    assert fault


def test_a_game_that_raises_as_it_draws_a_deck_drops_that_match():
    faults = [played_out(terms_of("way=chance,deals=2"), n)[0].fault for n in range(1, 13)]
    said = {fault and fault.steps for fault in faults}
    assert said == {None} | {
        f"It happened in deal {n} of match 1, as the deck was drawn." for n in (1, 2)
    }


def test_a_sitting_gives_up_on_a_game_that_always_raises(rig):
    records, faults, _ = sit(rig, terms_of("way=always"), 1000)
    assert (len(records), len(faults)) == (0, MAX_DROPPED)


@pytest.mark.slow
def test_a_slow_game_costs_no_bot_its_clock(rig):
    records, _, _ = sit(rig, terms_of("way=slow", move_time_ms=200), 4)
    assert len(records) == 4
    assert max(timing.slowest for record in records for timing in record.timing) < 0.2


@pytest.mark.slow
def test_a_game_that_loops_for_ever_drops_that_match(rig):
    terms = terms_of("way=busy")
    last = next(n for n in range(2, 99) if unlucky(terms, n))
    assert not unlucky(terms, 1)
    records, (fault,), _ = sit(rig, terms, last)
    assert (len(records), fault.number) == (last - 1, last)
    assert "in apply: GameTimeout: it has not returned after 10 s" in fault.error


def test_one_seat_may_make_every_move(rig):
    records, _, _ = sit(rig, terms_of("way=solo,length=20"), 6)
    assert [[t.moves for t in record.timing] for record in records] == [[0, 20]] * 6


def test_a_batch_of_the_largest_turns_is_cut_into_messages_that_a_bot_takes(rig):
    bot = rig.sdk("assert len(turn.view) == 199_000")
    assert len(sit(rig, terms_of("way=large"), 40, bot)[0]) == 40


def test_each_turn_of_the_longest_deal_has_a_seed_of_its_own():
    table, turns = played_out(terms_of("length=1000"), 1)
    last = [pb.Turn.FromString(turn) for turn in turns[-100:]]
    assert (table.fault, len(turns)) == (None, 1000)
    assert len({turn.seed for turn in last}) == 100
    assert {len(turn.legal_moves) for turn in last} == {2}


def test_a_pack_of_over_256_pieces_is_shuffled_without_bias(upcard):
    source = AWKWARD.parents[1] / "plugins/games/kuhn.py"
    text = source.read_text().replace('("J", "Q", "K")', "[str(n) for n in range(300)]")
    (game,) = named_games([upcard.write("big.py", text)], origin=upcard.folder)
    dealt = [decks.deck(SECRET, rules_of(game), n, 1) for n in range(1500)]
    assert sorted(dealt[0], key=int) == [str(n) for n in range(300)]
    # By tens of pieces and of places, which leaves 500 to expect in each cell.
    cells = Counter((at // 10, int(piece) // 10) for deck in dealt for at, piece in enumerate(deck))
    chi2 = sum((cells[a, b] - 500) ** 2 / 500 for a in range(30) for b in range(30))
    assert abs(chi2 - 29**2) < 4 * (2 * 29**2) ** 0.5
