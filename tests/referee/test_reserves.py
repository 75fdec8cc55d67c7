"""The clock's accounting, against bots whose true thinking times are known."""

from dataclasses import dataclass
from random import Random

from upcard_server.referee.reserves import BatchClock, MatchClock

HOLD_MS = 2
"""How long the SDK lets quick answers gather before it starts on another turn."""
MOVES = 30


@dataclass
class Seat:
    clock: MatchClock
    left_ms: int
    """The reserve by the bot's true times."""
    forfeited: bool = False


def sit(rng, tables=None):
    move, reserve = rng.choice([(0, 2000), (1, 40), (20, 0), (200, 0), (200, 2000), (1000, 100)])
    count = tables or rng.choice([2, 3, 8, 40])
    seats = [Seat(MatchClock(move_time_ms=move, reserve_ms=reserve), reserve) for _ in range(count)]
    return move, reserve, seats


def batches(rng, seats):
    """As a sitting asks: some of the matches each time, and those in doubt alone."""
    for _ in range(MOVES):
        due = [seat for seat in seats if not seat.forfeited and rng.random() < 0.9]
        groups = [[s for s in due if not s.clock.alone], *([s] for s in due if s.clock.alone)]
        yield from filter(None, groups)


def messages(rng, times):
    """Each message's moment and turns. Quick answers go before, during or after a slow move."""
    now, gathered, since = 0, [], 0
    for turn_id in rng.sample(list(times), len(times)):
        if gathered and times[turn_id] > HOLD_MS and rng.random() < 0.7:
            yield now + rng.choice([0, rng.randint(0, times[turn_id]), times[turn_id]]), gathered
            gathered = []
        now += times[turn_id]
        gathered.append(turn_id)
        if now - since > HOLD_MS:
            yield now, gathered
            gathered, since = [], now
    if gathered:
        yield now, gathered


def ask(rng, batch, thinking):
    """Play one batch. Gives whether every message came in time."""
    owed = dict(enumerate(batch))
    times = dict(enumerate(thinking))
    for turn_id, seat in owed.items():
        seat.left_ms -= max(0, times[turn_id] - seat.clock.move_time_ms)
    clock, last = BatchClock(owed), 0
    for moment, turn_ids in messages(rng, times):
        if not clock.charge((moment - last) / 1000, iter(turn_ids)):
            return False
        last = moment
        for turn_id in turn_ids:
            del owed[turn_id]
    return True


def within_the_clock(seat, rng):
    limit = seat.clock.move_time_ms + seat.clock.reserve_ms
    slow = [seat.clock.move_time_ms, rng.randint(0, limit), limit]
    return rng.choice(slow) if rng.random() < 0.15 else min(rng.randint(0, 1), limit)


def test_a_bot_within_its_clock_is_never_late_and_never_shown_too_little():
    rng, paid = Random(1), 0
    for _ in range(200):
        _, reserve, seats = sit(rng)
        for batch in batches(rng, seats):
            assert ask(rng, batch, [within_the_clock(seat, rng) for seat in batch])
            assert all(seat.clock.reserve_ms >= max(seat.left_ms, 0) for seat in batch)
        paid += sum(seat.clock.reserve_ms < reserve for seat in seats)
    assert paid > 500


def test_one_table_is_timed_exactly():
    rng = Random(2)
    for _ in range(200):
        move, reserve, [seat] = sit(rng, tables=1)
        while ask(rng, [seat], [rng.randint(0, move + reserve // 3 + 1)]):
            assert seat.clock.reserve_ms == seat.left_ms >= 0
        assert seat.left_ms < 0


def test_a_match_that_keeps_overrunning_runs_out_and_the_others_pay_nothing():
    rng = Random(3)
    for _ in range(200):
        move, reserve, seats = sit(rng)
        culprit, slow = rng.choice(seats), move + 10 + rng.randint(reserve // 5, reserve)
        for batch in batches(rng, seats):
            if not ask(rng, batch, [slow * (seat is culprit) for seat in batch]):
                assert any(seat is culprit for seat in batch)
                culprit.forfeited = True
        # A move that an answer cuts in two may pass for two moves within the move time.
        assert culprit.forfeited or slow <= 2 * move
        assert all(seat.clock.reserve_ms == reserve for seat in seats if seat is not culprit)


def test_pooling_gains_at_most_what_fair_play_states():
    rng = Random(4)
    for _ in range(200):
        move, reserve, seats = sit(rng)
        taken = answers = 0
        for batch in batches(rng, seats):
            owed = dict(enumerate(batch))
            clock = BatchClock(owed)
            for turn_id in rng.sample(list(owed), len(owed)):
                most = move + clock.richest().reserve_ms + 5 * (len(owed) > 1)
                assert clock.expired((most + 1) / 1000)
                gap = rng.choice([move, move + reserve // 4, rng.randint(0, most), most])
                gap = min(gap, most)
                assert clock.charge(gap / 1000, iter([turn_id]))
                del owed[turn_id]
                taken, answers = taken + gap, answers + 1
        assert taken <= answers * move + len(seats) * (2.25 * reserve + 5)
