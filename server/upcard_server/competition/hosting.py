"""What `upcard serve --competition` runs beside the site."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from upcard_server.bots.bundle import pack
from upcard_server.bots.discover import resolve_field
from upcard_server.bots.games import is_shipped
from upcard_server.bots.process import system
from upcard_server.bots.sandbox import require_sandbox
from upcard_server.bots.sandbox.warm import warm_languages
from upcard_server.competition import intake, state
from upcard_server.competition.director import Director
from upcard_server.competition.practice.server import PracticeServer
from upcard_server.competition.settings import CompetitionSettings, read_competition_file
from upcard_server.errors import InputError
from upcard_server.network import Tls
from upcard_server.referee.clock import short_clock_warning
from upcard_server.store.database import Database
from upcard_server.store.serve_lock import serve_lock


class Hosting:
    """A competition file that has been checked, with its house bots."""

    def __init__(self, path: Path, jobs: int, remote: bool, encoding: str | None = None) -> None:
        if not system.CAN_HOST:
            raise InputError(
                "hosting a competition needs Linux. Use WSL or another Linux machine, "
                "or play bots that you trust with `upcard league FOLDER`."
            )
        self._file = read_competition_file(path, encoding)
        self._path, self._jobs, self._remote = path, jobs, remote
        games = self._file.settings.specs
        house = resolve_field(self._file.house_bots, self._file.origin)
        # The default has greedy, which plays no plug-in game.
        self._left_out = [b for b in house if is_shipped(b) and not any(map(b.plays, games))]
        self._house = [bot for bot in house if bot not in self._left_out]
        for bot in self._house:
            pack(bot)
        self.practice_port: int | None = None
        """Once it is running."""
        self.displaced = threading.Event()
        """Set if another server has taken the competition over, so that this one must stop."""

    @contextmanager
    def running(
        self,
        db: Database,
        host: str,
        practice_port: int,
        tls: Tls | None,
        log: Callable[[str], None] = print,
    ) -> Iterator[Director]:
        """Set the competition up, or carry it on, and play until the block ends."""
        if self._remote and db.is_sqlite:
            raise InputError("--workers needs PostgreSQL. Give --db postgresql://..., or drop it.")
        require_sandbox(db.label, [self._path, tls.key] if tls else [self._path])
        settings = self._file.settings
        if db.is_sqlite:
            _keep_private(db.label)
        with (
            serve_lock(db, self.displaced),
            PracticeServer(db, host, practice_port, tls) as practice,
        ):
            self.practice_port = practice.port
            token = state.set_up(db, self._file)
            log(f"{settings.name}: the deadline is {settings.in_words(settings.deadline)}.")
            for warning in _warnings(db, settings):
                log(warning)
            for bot in self._left_out:
                log(f"{bot.name} plays only the built-in games, so it is no house bot here.")
            log(f"Practice with `upcard connect` is on port {practice.port}.")
            if not self._remote:
                log(f"Languages ready: {', '.join(warm_languages())}. See `upcard sandbox`.")
            if token:
                log(f"The host's token, shown only now: {token}")
            intake.enter_house_bots(db, self._house)
            with Director(db, self._jobs, self._remote, log) as director:
                yield director


def _warnings(db: Database, settings: CompetitionSettings) -> Iterator[str]:
    clock = short_clock_warning(move_time_ms=settings.move_time_ms, reserve_ms=settings.reserve_ms)
    if clock:
        yield clock
    stored = state.required(db)
    if stored.settings.decks == "mirrored" and stored.final_id is None:
        yield (
            "The decks are mirrored, which trusts entrants not to pass cards between their own "
            'processes. For a final that does not, add decks = "fresh" to the file, and restart.'
        )


def _keep_private(database: str) -> None:
    """It holds the decks' secrets, and entrants may well have accounts on this machine."""
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            path = Path(database + suffix)
            path.chmod(path.stat().st_mode & 0o700)
