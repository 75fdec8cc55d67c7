"""Shows on stderr how a league is getting on."""

from __future__ import annotations

import time
from contextlib import suppress

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from upcard_server.bots.bot import Bot
from upcard_server.cli.output import console, echo
from upcard_server.league.runner import Watcher

_LINE_SECONDS = 10
"""Where there is no terminal to draw on, how often a line is printed."""


class ProgressBar(Watcher):
    """One bar with the time left."""

    def __init__(self) -> None:
        screen = console(stderr=True)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("matches,"),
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

    def building(self, bot: Bot) -> None:
        echo(f"Building {bot.name} ...", stderr=True)

    def build_failed(self, bot: Bot, words: str) -> None:
        echo(f"{bot.name} forfeits its matches: {words}", stderr=True)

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
                f"{played:,}/{scheduled:,} matches, {left} {task.description}".strip(), stderr=True
            )
