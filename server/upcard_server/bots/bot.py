"""What Upcard knows about one version of one bot."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from upcard.plugins.values import ANY
from upcard_server.game_spec import GameSpec
from upcard_server.limits import Limits


@dataclass(frozen=True)
class Bot:
    """A name, a version, and how to run it."""

    name: str
    version: str
    """The SHA-256 of its files, in hex."""
    source: str
    """What to resolve, from `origin`, to find this bot again."""
    origin: Path
    command: str
    """A shell command, run in `directory`."""
    directory: Path
    games: tuple[str, ...] | None = None
    """The games that it plays, which may be "any"; None for the built-in ones."""
    folder: Path | None = None
    """A folder to copy to `directory` before it runs, and to build there."""
    build: str | None = None
    ignore: tuple[str, ...] = ()
    """Patterns for what is in `folder` but no part of the bot."""
    watched: tuple[Path, ...] = ()
    """For a bot that runs in place, the files behind `version`."""
    script: Path | None = None
    """For a bot that is a .py file, that file."""
    hidden: frozenset[Path] = frozenset()
    """Those of `watched` that are another entry's, and that it does not get in the sandbox."""
    salt: str = ""
    """What else is behind `version`."""
    own_python: bool = True
    """Whether `python` in its commands means Upcard's own interpreter."""
    problem: str | None = None
    """Why it cannot start, if that is known already: a failed build, say."""
    sandbox: Limits | None = None
    """With limits, it is built and run only in the sandbox. Set it through `sandboxed`."""
    params: tuple[tuple[str, str], ...] = ()
    """The keys and values that it is started with. They are no part of its version or its build."""
    base_name: str | None = None
    """With `params`, its name without them."""

    @property
    def family(self) -> str:
        """The name that it shares with the same bot under other values."""
        return self.base_name or self.name

    @property
    def own_files(self) -> list[Path]:
        """What it gets of `watched`, in the sandbox or on another machine."""
        return [path for path in self.watched if not (self.sandbox and path in self.hidden)]

    def plays(self, game: GameSpec) -> bool:
        """Whether it takes part in this game. Who plays a game plays its house rules too."""
        if self.games is None:
            return game.plugin is None
        return not {ANY, game.base, game.name}.isdisjoint(self.games)
