"""Runs a duel in the foreground: progress, signals, and the answer at the end."""

from __future__ import annotations

import time
from collections.abc import Sequence

from upcard_server.bots.bot import Bot
from upcard_server.cli.options import Format
from upcard_server.cli.output import echo
from upcard_server.cli.running import stoppable
from upcard_server.cli.views.duel import print_answer
from upcard_server.cli.views.progress import ProgressBar
from upcard_server.league.duel import Duel
from upcard_server.league.duel_report import report
from upcard_server.league.runner import Runner
from upcard_server.ratings.sprt import mean_score
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.text import count
from upcard_server.workers.local_pool import LocalPool

_PREVIEW_SECONDS = 1


class _DuelBar(ProgressBar):
    """The matches scheduled so far, and how the test stands."""

    def __init__(self, duel: Duel) -> None:
        super().__init__()
        self._duel, self._next_preview = duel, 0.0

    def progress(self, played: int, scheduled: int) -> None:
        if played and time.monotonic() > self._next_preview:
            counts, hypotheses = self._duel.preview(), self._duel.test.hypotheses
            self._next_preview = time.monotonic() + _PREVIEW_SECONDS
            if pairs := int(counts.sum()):
                lower, upper = hypotheses.bounds
                words = (
                    f"| {count(pairs, 'pair')}, {mean_score(counts):.1%}, "
                    f"ratio {hypotheses.ratio(counts):+.2f} ({lower:+.2f}, {upper:+.2f})"
                )
                self._bar.update(self._task, description=words)
        super().progress(played, scheduled)


def run_duel(
    db: Database,
    location: str,
    pool: LocalPool,
    duel: Duel,
    bots: Sequence[Bot | None],
    form: Format,
) -> None:
    """Play what the verdict still needs, then print it."""
    league, (new, old) = duel.plan.league, duel.plan.names
    cap = count(league.options["duel"]["matches"], "match")
    echo(f"{league.name} (L{league.id}): {new} against {old}, for at most {cap}", stderr=True)
    echo(f"secret's hash {league.secret_hash}", "dim", stderr=True)
    if any(bots):
        with stoppable(duel.plan, location) as stop, _DuelBar(duel) as bar:
            duel.play(Runner(db, pool, bots, bar, stop))
    if not league.finished_at:
        finalize(db, duel.plan)
    echo(f"secret        {league.secret.hex()}", "dim", stderr=True)
    print_answer(report(db, duel), form, location)
