"""OpenSpiel's two-player, turn-based games as plug-ins. It needs the extra `openspiel`."""

from __future__ import annotations

from importlib import metadata

from upcard.games.options import nearest
from upcard.plugins.loading import OPENSPIEL, Installed, UnknownGame
from upcard.plugins.plugin import Plugin

PACKAGE, VERSION = "open_spiel", "2.0.2"
"""The one version for which `secrecy.CHECKED` holds. pyproject.toml pins it too."""


def installed(name: str) -> Installed:
    """The OpenSpiel game of this name. Raises `UnknownGame`, with the reason if it is refused."""
    if (version := _version()) != VERSION:
        found = f"this is {version}" if version else "it is not installed"
        raise UnknownGame(
            f"{OPENSPIEL}{name[:60]} needs OpenSpiel {VERSION}, and {found}. "
            f"In Upcard's Python, run: pip install {PACKAGE}=={VERSION}. "
            'If uv installed Upcard, run in its folder: uv tool install ".[openspiel]"'
        )
    # Imported late, since it imports OpenSpiel.
    from upcard.plugins.openspiel.game import TYPES, SpielGame, objection

    if name not in TYPES:
        fix = nearest(name, (known for known in sorted(TYPES) if not objection(known)))
        raise UnknownGame(f'OpenSpiel has no game "{name[:60]}". {fix}')
    if why := objection(name):
        raise UnknownGame(f"{OPENSPIEL}{name} cannot be played here: {why}. Choose another game")
    return Installed(Plugin(SpielGame(name)), PACKAGE, version)


def has_game(name: str) -> bool:
    """Whether OpenSpiel is installed, and has a game of this name."""
    if _version() != VERSION:
        return False
    from upcard.plugins.openspiel.game import TYPES

    return name in TYPES


def _version() -> str:
    try:
        return metadata.version(PACKAGE)
    except metadata.PackageNotFoundError:
        return ""
