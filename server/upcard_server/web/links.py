"""Where each page is: on the live site, or among the files of a static report."""

from __future__ import annotations

from urllib.parse import urlencode

from upcard_server.game_spec import GameSpec
from upcard_server.web.game_names import game_slug


class Links:
    """The live site's addresses."""

    live = True
    competition = False
    """Whether the site has one to link to."""
    hosting = False
    """Whether the site's bare address leads to the competition, and not to the leagues."""

    def asset(self, name: str) -> str:
        """A file from `static/`."""
        return f"/static/{name}"

    def home(self) -> str:
        """The list of leagues."""
        return "/leagues" if self.hosting else "/"

    def rules(self) -> str:
        """The rules of the games."""
        return "/rules"

    def how_to_play(self) -> str:
        """The same, for players."""
        return "/how-to-play"

    def league_rules(self, league_id: int) -> str:
        """The rules in force in a league."""
        return f"/leagues/L{league_id}/rules"

    def game_rules(self, game: GameSpec, in_force: str) -> str:
        """One game's rules: on the page `in_force`, unless it is a built-in game as it is."""
        page = self.how_to_play() if game == GameSpec.built_in(game.name) else in_force
        return f"{page}#{game_slug(game.name)}"

    def league(self, league_id: int) -> str:
        """A league's standings."""
        return f"/leagues/L{league_id}"

    def bot(self, league_id: int, position: int) -> str:
        """One bot's record in one league."""
        return f"/leagues/L{league_id}/bots/{position}"

    def matches(self, league_id: int, **filters: str | int | None) -> str | None:
        """A list of matches, or None if there is no such page."""
        query = urlencode({key: value for key, value in filters.items() if value is not None})
        return f"/leagues/L{league_id}/matches" + (f"?{query}" if query else "")

    def match(self, league_id: int, number: int) -> str | None:
        """A match's replay, or None if there is no such page."""
        return f"/matches/L{league_id}-{number}"

    def side_by_side(self, league_id: int, number: int, deal: int | None = None) -> str:
        """A deal beside the same deal of the mirrored match; by default the first that differs."""
        return f"/matches/L{league_id}-{number}/mirror" + (f"?deal={deal}" if deal else "")

    def export(self, league_id: int) -> str | None:
        """The file that `upcard verify` takes, or None if it is not on offer."""
        return f"/api/v1/leagues/L{league_id}/export"
