"""OpenSpiel's games as plug-ins."""

from __future__ import annotations

from upcard.plugins.loading import Installed, UnknownGame


def installed(name: str) -> Installed:
    """The OpenSpiel game of this name."""
    raise UnknownGame(name)
