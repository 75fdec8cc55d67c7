"""The call that `league.settings.read_settings` replaces."""

from __future__ import annotations

from typing import Any

from upcard_server.league.settings import Settings, read_settings
from upcard_server.league.settings import read_league_file as read_league_file


class LeagueOptions:
    """Flags, not checked yet."""

    def __init__(self, bots: list[str] | None = None, **flags: Any) -> None:
        self._flags: dict[str, Any] = flags | {"bots": bots}

    def settings(self) -> Settings:
        """The checked settings."""
        return read_settings(**self._flags)
