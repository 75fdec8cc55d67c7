"""Prints what happens in `upcard listen`."""

from __future__ import annotations

from upcard.wire import listen
from upcard_server.bots.bot import Bot
from upcard_server.bots.process.system import shell_line
from upcard_server.casual.listening import GUEST, Run
from upcard_server.cli.output import command, echo
from upcard_server.league.settings import Settings
from upcard_server.results.matches import match_id
from upcard_server.store.matches import PlayedMatch
from upcard_server.text import count, score_text


class ListenPrinter:
    """A line for each match, between a heading and a summary for each start of the bot."""

    def __init__(self, settings: Settings, db: str) -> None:
        self._settings, self._db = settings, db
        self._runs = 0
        self._to_show = 0
        """The number of the run's first forfeit, or else of its first match."""
        self._forfeited = False

    def log(self, words: str) -> None:
        echo(words, "yellow")

    def listening(self, address: str, opponent: Bot) -> None:
        settings = self._settings
        matches = f"{count(settings.matches, 'match')} of {settings.games[0]}"
        echo(f"Listening on {address}. Start your bot with these environment variables:\n", "bold")
        echo(f"    UPCARD_ADDRESS={address}\n    UPCARD_TOKEN={listen.TOKEN}\n")
        echo(f"sh:          export UPCARD_ADDRESS={address} UPCARD_TOKEN={listen.TOKEN}", "dim")
        echo(
            f'PowerShell:  $env:UPCARD_ADDRESS="{address}"; $env:UPCARD_TOKEN="{listen.TOKEN}"',
            "dim",
        )
        echo(
            f'cmd:         set "UPCARD_ADDRESS={address}" & set "UPCARD_TOKEN={listen.TOKEN}"',
            "dim",
        )
        if address == f"{listen.HOST}:{listen.PORT}":
            echo("A Python bot that calls upcard.run needs neither.", "dim")
        echo(f"\nEach start plays {matches} against {opponent.name}, with no clock on your bot.")
        again = shell_line(["--seed", str(settings.seed)])
        echo(f"The deals are the same each time. To have them another day: {again}")
        self._wait()

    def connected(self, run: Run) -> None:
        self._runs += 1
        self._to_show, self._forfeited = 0, False
        echo(f"\nRun {self._runs}: your bot has connected.", "bold")

    def stored(self, run: Run, match: PlayedMatch) -> None:
        record, seat = match.record, match.bots.index(GUEST)
        result = {seat: "won", None: "drew"}.get(record.winner, "lost")
        line = f"{match_id(run.plan, record.number):<8} seat {seat}  {result:<4}  "
        line += score_text((record.score[seat], record.score[1 - seat]))
        if forfeit := record.forfeit:
            who = "your bot" if forfeit.seat == seat else run.plan.names[match.bots[forfeit.seat]]
            line += f"  {who} forfeits: {forfeit.reason}: {forfeit.detail}"
        if not self._to_show or (forfeit and not self._forfeited):
            self._to_show, self._forfeited = record.number, bool(forfeit)
        echo(line, "red" if forfeit else None)

    def ended(self, run: Run, *, stopping: bool) -> None:
        plan, winners = run.plan, run.winners
        if run.played:
            played = "all" if run.played == plan.size else f"{run.played:,} of"
            score = f"{winners[GUEST]:,} won, {winners[None]:,} drawn, {winners[1 - GUEST]:,} lost"
            echo(f"Stored {played} {count(plan.size, 'match')} as L{plan.league.id}: {score}.")
            echo(f"To see one: {command(self._db, 'replay', match_id(plan, self._to_show))}")
        else:
            echo("The run ended before its first match did, so nothing is stored.")
        if not stopping:
            self._wait()

    def _wait(self) -> None:
        echo("\nWaiting for your bot. Ctrl-C stops.", "dim")
