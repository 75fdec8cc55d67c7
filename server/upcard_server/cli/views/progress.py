"""Shows on stderr how a league is getting on."""

from __future__ import annotations

import time
from contextlib import suppress

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from upcard_server.cli.output import console, echo, log
from upcard_server.league.duel import Duel
from upcard_server.ratings.sprt import mean_score
from upcard_server.text import count

_LINE_SECONDS = 10
"""Where there is no terminal to draw on, how often a line is printed."""
_PREVIEW_SECONDS = 1


class ProgressBar:
    """One bar with the time left."""

    def __init__(self, unit: str = "matches") -> None:
        self._unit = unit
        screen = console(stderr=True)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn(f"{unit},"),
            TimeRemainingColumn(compact=True),
            TextColumn("left {task.description}", markup=False),
            console=screen,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            speed_estimate_period=600,
            disable=not screen.is_interactive,
        )
        self._task = self._bar.add_task("", visible=False)
        self._next_line: float | None = None

    def __enter__(self) -> ProgressBar:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bar.disable:
            # The terminal may have been closed.
            with suppress(OSError):
                self._bar.stop()

    log = staticmethod(log)

    def progress(self, played: int, scheduled: int) -> None:
        now = time.monotonic()
        if self._next_line is None:
            self._next_line = now + _LINE_SECONDS
            self._bar.reset(self._task, total=scheduled, completed=played, visible=True)
        self._bar.update(self._task, completed=played, total=scheduled)
        if self._bar.disable and now > self._next_line:
            self._next_line = now + _LINE_SECONDS
            task = self._bar.tasks[0]
            left = f"about {task.time_remaining:.0f} s left" if task.time_remaining else "working"
            echo(
                f"{played:,}/{scheduled:,} {self._unit}, {left} {task.description}".strip(),
                stderr=True,
            )


class DuelBar(ProgressBar):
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
