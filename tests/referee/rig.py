"""Plays one sitting in a real worker, between bots written for the test."""

import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

from tests.harness import Upcard
from upcard.v1 import referee_pb2 as pb
from upcard_server.bots.bot import Bot
from upcard_server.game_spec import GameSpec
from upcard_server.records import MatchRecord
from upcard_server.referee.decks import new_secret
from upcard_server.referee.terms import Terms
from upcard_server.workers.events import Done, SeatReport
from upcard_server.workers.jobs import SittingJob
from upcard_server.workers.local_pool import LocalPool

SECRET = new_secret("referee tests")


class Played:
    def __init__(self, events):
        self.records = sorted(item for item in events if isinstance(item, MatchRecord))
        self.forfeits = {r.number: r.forfeit for r in self.records if r.forfeit}
        self.logs = [item.log for item in events if isinstance(item, SeatReport)]

    def only_forfeit(self, reason, seat=0):
        assert len(self.forfeits) == 1, self.forfeits
        [(number, forfeit)] = self.forfeits.items()
        assert (forfeit.seat, forfeit.reason) == (seat, reason), forfeit
        assert self.records[number - 1].winner == 1 - seat
        return forfeit


def match_of(forfeit):
    return pb.Turn.FromString(forfeit.turn).match_id


class Rig:
    def __init__(self, pool, folder):
        self.pool, self.folder, self._files = pool, folder, Upcard(folder)

    @contextmanager
    def beside(self):
        """A second rig in the same folder, with a worker of its own."""
        with LocalPool(1) as pool:
            yield Rig(pool, self.folder)

    def command(self, command, name="bot"):
        return Bot(name, "0", command, self.folder, command, self.folder)

    def sdk(self, body="", name="bot", **parts):
        return self.command(f"exec python {self._files.bot(name, body, **parts)}", name)

    def raw(self, script, name="bot"):
        """A bot on bare gRPC, with the names of `raw_bot.py` at hand."""
        preamble = Path(__file__).with_name("raw_bot.py").read_text()
        self._files.write(f"{name}.py", preamble + textwrap.dedent(script))
        return self.command(f"exec {sys.executable} {name}.py", name)

    def start(
        self,
        bot,
        other=None,
        *,
        game="66",
        matches=1,
        move=20_000,
        reserve=0,
        tables=None,
        notes=10**6,
    ):
        self._matches = [(n, n) for n in range(1, matches + 1)]
        bots = bot, other or self.sdk(name="other")
        terms = Terms(
            game=GameSpec.built_in(game),
            secret=SECRET,
            move_time_ms=move,
            reserve_ms=reserve,
            note_bytes=notes,
        )
        tables = None if tables == "auto" else tables or matches
        self.pool.submit(SittingJob(terms, bots, self._matches, tables))

    def finish(self):
        """What the sitting gave, which must be one record of each match."""
        events = []
        while not (events and isinstance(events[-1], Done)):
            events += [item for _, item in self.pool.events(1)]
        assert events[-1].failure is None, events[-1].failure
        played = Played(events)
        assert [(record.number, record.round) for record in played.records] == self._matches
        return played

    def play(self, *bots, **terms):
        self.start(*bots, **terms)
        return self.finish()
