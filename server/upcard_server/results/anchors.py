"""An anchor as people write it, BOT=ELO, and the bot that it names."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from upcard_server.errors import InputError, did_you_mean
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Anchor
from upcard_server.toml_files import typed_name

MAX_ANCHOR_ELO = 10_000


@dataclass(frozen=True)
class NamedAnchor:
    """The name of a bot, and the rating that it is to have."""

    bot: str
    elo: float

    def __str__(self) -> str:
        return f"{self.bot}={self.elo}"

    @classmethod
    def parse(cls, typed: object, what: str = "--anchor") -> NamedAnchor:
        """Raises `InputError`, which calls it `what`."""
        bot, _, elo = str(typed).rpartition("=")
        with suppress(ValueError):
            if bot.strip() and 0 <= float(elo) <= MAX_ANCHOR_ELO:
                return cls(bot.strip(), round(float(elo), 1))
        raise InputError(
            f"{what} cannot be {str(typed)[:80]!r}. Give a bot's name and a rating from 0 to "
            f"{MAX_ANCHOR_ELO:,}, as in greedy=1500."
        )

    def among(self, positions: Mapping[str, int], kind: str = "bot") -> Anchor:
        """The anchor, given each name's position. Raises `InputError` if it names none of them."""
        alike = [name for name in positions if _folded(name) == _folded(self.bot)]
        name = alike[0] if len(alike) == 1 else self.bot
        if name not in positions:
            fix = did_you_mean(name, positions) if positions else "Add it, or drop the anchor."
            raise InputError(f"there is no {kind} {name[:80]!r} to anchor on. {fix}")
        return Anchor(position=positions[name], elo=self.elo)

    def in_league(self, plan: Plan) -> Anchor:
        """The same among the entries that are not excluded."""
        return self.among({e.name: e.position for e in plan.entries if not e.excluded})


TypedAnchor = Annotated[
    NamedAnchor,
    PlainValidator(lambda typed, info: NamedAnchor.parse(typed, typed_name(info))),
    PlainSerializer(str, return_type=str),
]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
