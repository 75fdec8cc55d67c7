"""One process plays many opponents, and none of its pairings suffers for another's sake."""

import asyncio
import re
from collections import Counter
from dataclasses import replace
from itertools import permutations
from math import inf
from time import perf_counter

import psutil
import pytest

from tests.harness import require
from tests.referee.rig import SECRET, Rig
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.game_spec import GameSpec
from upcard_server.limits import Limits
from upcard_server.records import MatchRecord, Reason
from upcard_server.referee import shared_play, shared_processes
from upcard_server.referee.player import Player
from upcard_server.referee.table_count import TableCount
from upcard_server.referee.terms import Terms
from upcard_server.workers.events import ProcessLog, Withdrawn
from upcard_server.workers.jobs import SharedJob, SittingJob
from upcard_server.workers.shared_job import play_shared

TERMS = Terms(
    game=GameSpec.built_in("66"), secret=SECRET, move_time_ms=20_000, reserve_ms=0, fresh_label="x"
)


class Shared:
    """A round robin among the bots as one job, played in this process."""

    def __init__(self, bots, matches=2, tables=None, terms=TERMS):
        sittings, self.seats = [], {}
        for n, seats in enumerate(permutations(range(len(bots)), 2)):
            own = [(n * matches + m, m) for m in range(1, matches + 1)]
            self.seats |= {number: seats for number, _ in own}
            sittings.append(SittingJob(terms, tuple(bots[s] for s in seats), own, tables, 1, seats))
        events = []
        asyncio.run(play_shared(SharedJob(sittings), events.append))
        records = [event for event in events if isinstance(event, MatchRecord)]
        self.records = {record.number: record for record in records}
        assert len(self.records) == len(records)
        self.forfeits = {r.number: r.forfeit for r in records if r.forfeit}
        self.logs = [event for event in events if isinstance(event, ProcessLog)]
        self.starts = Counter(log.position for log in self.logs)
        self.withdrawn = [event.withdrawn for event in events if isinstance(event, Withdrawn)]

    def without(self, bot):
        """The numbers of the matches that it is not in."""
        return {number for number, seats in self.seats.items() if bot not in seats}

    def log_of(self, bot):
        return "".join(log.log for log in self.logs if log.position == bot)


@pytest.fixture(autouse=True)
def _whatever_the_load(monkeypatch):
    monkeypatch.setattr(shared_play, "OPENING_SECONDS", inf)
    monkeypatch.setattr(shared_processes, "_SLOW_SECONDS", inf)


@pytest.fixture
def bots(tmp_path):
    rig = Rig(None, tmp_path)
    return lambda *others, plain=2: [
        *(rig.sdk(name=f"own{n}", **parts) for n, parts in enumerate(others)),
        *(rig.sdk(name=f"plain{n}") for n in range(plain)),
    ]


def test_one_process_has_both_seats_and_all_opponents_but_never_two_hands_of_a_match(bots):
    watcher = {
        "body": "print('turn', turn.match_id, turn.seat)",
        "run": "upcard.run(choose); print('bye')",
    }
    played = Shared(bots(watcher))
    assert played.records.keys() == played.seats.keys() and not played.forfeits
    assert played.starts == {0: 1, 1: 1, 2: 1}
    seen = set(re.findall(r"turn (\d+) (\d)", played.log_of(0)))
    assert len(seen) == len(dict(seen)) == 8
    assert Counter(seat for _, seat in seen) == {"0": 4, "1": 4}
    assert played.log_of(0).endswith("bye\n")


def test_a_bot_gets_no_more_matches_at_once_than_it_can_take(bots):
    single = {
        "setup": "going = set()",
        "body": "going.add(turn.match_id); assert len(going) == 1",
        "run": "upcard.run(choose, tables=1, on_match_end=lambda end: going.remove(end.match_id))",
    }
    played = Shared(bots(single))
    assert played.records.keys() == played.seats.keys()
    assert not played.forfeits and not played.withdrawn


def test_a_fault_that_comes_of_playing_so_much_costs_no_match_and_no_opponent_its_process(bots):
    tiring = {
        "setup": "seen = set()",
        "body": "seen.add(turn.match_id); len(seen) > 2 and os._exit(1)",
    }
    played = Shared(bots(tiring), tables=8)
    assert played.withdrawn == ["own0"] and not played.forfeits
    assert played.without(0) < played.records.keys()
    assert played.starts[1] == played.starts[2] == 1
    assert "that costs no match" in played.log_of(0)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("1 / 0", Reason.CRASH), ("os._exit(1)", Reason.CRASH), ("return 'XX'", Reason.ILLEGAL)],
)
def test_a_fault_against_one_opponent_costs_only_those_matches(bots, fault, reason):
    # The first sitting's matches have these ids, and fail in any process.
    played = Shared(bots({"body": f"if turn.match_id <= 2: {fault}"}), tables=8)
    assert {n: (f.seat, f.reason) for n, f in played.forfeits.items()} == {
        1: (0, reason),
        2: (0, reason),
    }
    assert played.records.keys() == played.seats.keys()


def test_a_new_process_has_the_whole_reserve_to_load_in(bots):
    loader = {
        "setup": "loaded = []",
        "body": """
            print("reserve", turn.reserve) if not loaded else None
            loaded or (loaded.append(1), time.sleep(0.2))
            if turn.deal == 2 and not os.path.exists("once"): open("once", "w"); os._exit(1)
        """,
    }
    played = Shared(bots(loader, plain=1), 1, 1, replace(TERMS, move_time_ms=1, reserve_ms=60_000))
    assert re.findall(r"reserve (\S+)", played.log_of(0)) == ["60.0"] * 2


def test_sittings_that_wait_for_a_process_of_their_own_hold_no_socket(bots):
    async def added():
        before = psutil.Process().num_fds()
        players = [Player(bot, 0, TERMS) for bot in bots(plain=20)]
        return psutil.Process().num_fds() - before, len(players)

    descriptors, players = asyncio.run(added())
    assert descriptors < players / 2


def test_others_results_do_not_wait_for_a_bot_that_has_been_withdrawn(bots):
    played = Shared(bots({"body": "os._exit(1)"}), 1, tables=8)
    assert set(list(played.records)[:2]) == played.without(0) and len(played.forfeits) == 4


def test_after_a_slow_batch_a_bot_lets_the_others_go_first(bots, monkeypatch):
    monkeypatch.setattr(shared_processes, "_SLOW_SECONDS", 0.1)
    process = shared_processes.SharedProcess(0, Player(bots()[0], 0, TERMS), TableCount(None))
    process.worked(60)
    assert process.not_before > perf_counter() + 30
    process.worked(0.01)
    assert process.not_before < perf_counter()


def test_a_bot_that_does_not_start_is_left_to_its_own_sittings(bots):
    played = Shared(bots({"setup": "sys.exit(3)"}))
    assert played.withdrawn == ["own0"]
    assert played.records.keys() == played.without(0) and not played.forfeits


def test_matches_are_begun_for_only_so_long_and_those_are_finished(bots, monkeypatch):
    monkeypatch.setattr(shared_play, "OPENING_SECONDS", 0)
    monkeypatch.setattr(shared_play, "_OPENING_STARTS", 0)
    played = Shared(bots(plain=3), matches=10)
    assert sorted(played.records) == [1, 2, 3, 4] and not played.forfeits


ALIVE = """
    import psutil
    with open("pids", "a") as file:
        file.write(f"{os.getpid()}\\n")
    print("alive", sum(psutil.pid_exists(int(pid)) for pid in open("pids")))
"""


def test_without_room_in_memory_only_two_are_alive_and_all_is_played(bots, monkeypatch):
    monkeypatch.setattr(shared_processes, "memory_allowance", lambda: 1)
    played = Shared(bots(*[{"setup": ALIVE}] * 3, plain=0), matches=1)
    assert played.records.keys() == played.seats.keys() and not played.withdrawn
    assert max(re.findall(r"alive (\d)", "".join(map(played.log_of, range(3))))) == "2"


def test_when_they_outgrow_the_room_the_largest_is_withdrawn_at_no_cost(bots, monkeypatch):
    monkeypatch.setattr(shared_processes, "memory_allowance", lambda: 100_000_000)
    lazy = {"setup": "model = []", "body": "model or model.append(bytearray(b'x') * 200_000_000)"}
    played = Shared(bots(lazy), matches=1, tables=8)
    assert played.withdrawn == ["own0"] and not played.forfeits
    assert played.records.keys() == played.seats.keys()


SPINNER = """
    if not os.fork():
        {detach}
        last = time.monotonic()
        while True:
            if (now := time.monotonic()) > last + 0.002:
                print("awake", last := now)
"""
THINKER = """
    if turn.match_id == 4 and turn.deal == 1 and len(turn.history) in (2, 3):
        print("from", time.monotonic()); time.sleep(0.04); print("to", time.monotonic())
"""


@pytest.mark.parametrize("sandbox", [False, True])
def test_a_bot_gets_no_processor_time_while_two_others_play(upcard, sandbox):
    # The sandbox holds even an orphan in a process group of its own.
    detach = "os.fork() and os._exit(0); os.setpgid(0, 0)" if sandbox else ""
    # Slow enough that it is still playing when the others think.
    spinner = upcard.bot("spinner", "time.sleep(0.001)", SPINNER.format(detach=detach))
    field = [resolve(bot, upcard.folder) for bot in (spinner, upcard.bot("thinker", THINKER))]
    field.append(replace(field[1], name="third"))
    if sandbox:
        require("bwrap")
        field = [sandboxed(bot, Limits()) for bot in field]
    played = Shared(field, matches=1, tables=8)
    assert not played.forfeits and not played.withdrawn
    awake = [float(moment) for moment in re.findall(r"awake (\S+)\n", played.log_of(0))]
    thoughts = re.findall(r"from (\S+)\nto (\S+)", played.log_of(1) + played.log_of(2))
    assert thoughts and min(awake) < float(thoughts[0][0]) < max(awake)
    for began, ended in thoughts:
        assert not [moment for moment in awake if float(began) < moment < float(ended)]
