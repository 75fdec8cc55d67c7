"""A plug-in game as Upcard sees it: its moves are text, its views are JSON, and it is checked.

Nothing else calls an author's code, so all that goes wrong there is a `GameError`.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Sequence
from copy import copy
from enum import Enum
from random import Random
from typing import TYPE_CHECKING, Any

from upcard.games import PlayedMove
from upcard.games.base import AnyGame, AnyState, CardTable, Game, State
from upcard.games.cards import MalformedMove
from upcard.games.match import most_deals
from upcard.plugins import tables, values
from upcard.plugins.faults import Blaming, Broken

if TYPE_CHECKING:
    from upcard.games.words import Teller

_LISTED_MOVES = 10


def name_of(game: AnyGame | type[AnyGame]) -> str:
    """What a plug-in game calls itself."""
    kind = game if isinstance(game, type) else type(game)
    return str(getattr(game, "name", kind.__name__.lower()))


class Plugin(Game[Any, str]):
    """Wraps `own`, the author's game. Its options are the author's, and `deals` and `target`."""

    def __init__(self, own: AnyGame) -> None:
        self.own = own
        self.name = self.base = name_of(own)
        self.blaming = Blaming(self.name)
        with self.blaming:
            self.target = own.target and values.whole(own.target, "target", 1, values.MAX_POINTS)
            self.deals = values.whole(most_deals(own), "deals", 1, values.MAX_DEALS)
            self.deciders = bool(own.deciders)
            pack = own.cards if type(own).chance is Game.chance else ()
            if isinstance(pack, set | frozenset):
                raise Broken("cards is a set, whose order changes from run to run. Use a list")
            self.cards = tuple(values.words(pack, "cards"))
            self._card_of = dict(zip(self.cards, pack, strict=True))
            self._own_options = _options(own)
            options = {"deals": self.deals, "target": self.target or 0} | self._own_options
            self.rules = namedtuple("Rules", options)(**options)

    @property
    def max_moves(self) -> int:
        return values.MAX_MOVES

    def chance(self, rng: Random) -> list[str]:
        if self.cards:
            return super().chance(rng)
        with self.blaming:
            deck = self.own.chance(rng)
            if not isinstance(deck, list | tuple) or not all(isinstance(w, str) for w in deck):
                raise Broken("chance must return a list of texts. For a number, give str(number)")
            return values.words(deck, "what chance returned")

    def deal(self, deck: Sequence[str], dealer: int) -> PluginState:
        # A list of its own, which the game may use up.
        given = [self._card_of.get(word, word) for word in deck]
        with self.blaming:
            return PluginState(self, self.own.deal(given, dealer))

    def sample_from(self, view: Any, seat: int, rng: Random) -> PluginState:
        """The author's `sample`, as a state whose moves are texts like a turn's."""
        with self.blaming:
            return PluginState(self, self.own.sample(view, seat, rng))

    def card_table(self, view: Any) -> CardTable | None:
        with self.blaming:
            table = self.own.card_table(values.as_json(view))
            return None if table is None else tables.checked(table)

    def describe_move(self, move: str, before: Any, after: Any) -> str | None:
        with self.blaming:
            words = self.own.describe_move(move, values.as_json(before), values.as_json(after))
            return None if words is None else tables.phrase(words, "what describe_move returned")

    def features(self, view: Any) -> list[float]:
        with self.blaming:
            return values.features(self.own.features(values.as_json(view)))

    def every_move(self) -> list[str]:
        """The author's `all_moves`, or else their cards, each once."""
        with self.blaming:
            moves = self.own.all_moves or self.own.cards
            if not moves or isinstance(moves, str) or not isinstance(moves, Sequence):
                raise Broken("upcard.learn needs all_moves: a list of every move that it can have")
            if len(moves) > values.MAX_LEGAL_MOVES:
                raise Broken(f"all_moves has over {values.MAX_LEGAL_MOVES:,} moves. Split them up")
            return [*dict.fromkeys(map(values.notation, moves))]

    def rules_text(self) -> str:
        """The author's docstring, which is Markdown."""
        # This and the next import when called, so that no worker waits for them.
        from inspect import cleandoc

        with self.blaming:
            return cleandoc(self.own.__doc__ or "")

    def teller(self, names: Sequence[str]) -> Teller[Any, str]:
        from upcard.plugins.words import PluginTeller

        return PluginTeller(self, names)

    def with_rules(self, rules: Any) -> Plugin:
        if not 1 <= rules.deals <= values.MAX_DEALS:
            raise ValueError(f"deals cannot be {rules.deals}. Give 1 to {values.MAX_DEALS}")
        if not 0 <= rules.target <= values.MAX_POINTS:
            limit = f"up to {values.MAX_POINTS:,}, or 0 for none"
            raise ValueError(f"target cannot be {rules.target}. Give {limit}")
        chosen = {key: getattr(rules, key) for key in self._own_options}
        refusal = None
        with self.blaming:
            try:
                own = copy(self.own)
                if chosen:
                    own = own.with_rules(own.rules._replace(**chosen))
            except ValueError as error:
                refusal = error
            for key in ("deals", "target"):
                if key not in chosen and getattr(rules, key) != getattr(self.rules, key):
                    setattr(own, key, getattr(rules, key) or None)
        if refusal:
            raise refusal
        return Plugin(own)

    def parse_move(self, text: str) -> str:
        if not text.strip():
            raise MalformedMove("the move is empty")
        return " ".join(text.split())

    def read_deck(self, deck: Sequence[Any] | str) -> list[str]:
        words = deck.split() if isinstance(deck, str) else [*map(str, deck)]
        if self.cards and sorted(words) != sorted(self.cards):
            raise ValueError(f"must hold the {len(self.cards)} cards of {self.name}, and no other")
        return words

    def write_deck(self, deck: Sequence[str]) -> str:
        return " ".join(deck)


def _options(own: AnyGame) -> dict[str, object]:
    if own.rules is None:
        return {}
    if not hasattr(own.rules, "_asdict"):
        raise Broken("rules must be a named tuple of options. The rules' text is the docstring")
    options: dict[str, object] = own.rules._asdict()
    for key, value in options.items():
        if not isinstance(value, int | str | Enum) or key != key.lower():
            raise Broken(
                f"the option {key} must have a lower-case name, "
                "and be a whole number, a boolean, a text or an enum"
            )
    return options


def _returned(items: Iterable[object] | None, method: str) -> Iterable[object]:
    if items is None:
        raise Broken(f"{method} returned None. Let it return a list, on every path")
    return items


class PluginState(State[Any, str]):
    """Wraps `own`, the author's state, whose other attributes can be read through it."""

    def __init__(self, game: Plugin, own: AnyState) -> None:
        if not isinstance(own, State):
            raise Broken(f"deal returned {own!r:.60}. It must return an upcard.State")
        if type(own).as_seen is State.as_seen:
            own.as_seen(None, 0)
        for name, start in (("to_move", "1 - dealer"), ("outcome", "None")):
            # A property that fails is left to say where.
            if not hasattr(own, name) and getattr(type(own), name) is getattr(State, name):
                raise Broken(f"the state has no {name}. In __init__, add self.{name} = {start}")
        self.game, self.own = game, own
        self.seen: tuple[list[PlayedMove], list[PlayedMove]] = ([], [])
        """By seat, the moves so far as that seat saw them."""
        self._made = 0
        self._read()
        if self.outcome:
            raise Broken("a deal was over as soon as it was dealt. Let each have a move or more")

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "own"), name)

    def legal_moves(self) -> list[str]:
        return list(self._legal)

    def objection(self, move: str) -> str | None:
        if move in self._legal:
            return None
        more = ", ..." if len(self._legal) > _LISTED_MOVES else ""
        return f"the legal moves are {', '.join(self.legal_moves()[:_LISTED_MOVES])}{more}"

    def apply(self, move: str) -> None:
        own_move = self._legal[move]
        with self.game.blaming:
            for seat, seen in enumerate(self.seen):
                if (shown := self.own.as_seen(own_move, seat)) is not None:
                    seen.append(PlayedMove(self.to_move, values.notation(shown)))
                elif seat == self.to_move:
                    raise Broken("as_seen gave None for a seat's own move. Return the move")
            self.own.apply(own_move)
            self._made += 1
            self._read()

    def view(self, seat: int) -> Any:
        with self.game.blaming:
            return values.as_json(self.own.view(seat))

    def as_seen(self, move: str, seat: int) -> str | None:
        own_move = self._legal[move]
        with self.game.blaming:
            shown = self.own.as_seen(own_move, seat)
            return None if shown is None else values.notation(shown)

    def hidden(self, seat: int) -> Iterable[object]:
        with self.game.blaming:
            return list(_returned(self.own.hidden(seat), "hidden"))

    def copy(self) -> PluginState:
        other = object.__new__(PluginState)
        other.game, other._made = self.game, self._made
        other.seen = (self.seen[0][:], self.seen[1][:])
        with self.game.blaming:
            other.own = self.own.copy()
            other._read()
        return other

    def _read(self) -> None:
        own = self.own
        self._legal: dict[str, object] = {}
        if own.outcome is not None:
            self.outcome = values.outcome(own.outcome)
            self.to_move = int(own.to_move == 1)
            return
        self.outcome, self.to_move = None, values.whole(own.to_move, "to_move", 0, 1)
        if self._made == values.MAX_MOVES:
            raise Broken(
                f"a deal has not ended after {values.MAX_MOVES:,} moves. "
                "Make every line of play set outcome before that"
            )
        for move in _returned(own.legal_moves(), "legal_moves"):
            # Two cards alike in one hand are one move.
            if self._legal.setdefault(text := values.notation(move), move) != move:
                raise Broken(f'two legal moves both read "{text}". Give each a text of its own')
            if len(self._legal) > values.MAX_LEGAL_MOVES:
                raise Broken(f"a turn has over {values.MAX_LEGAL_MOVES:,} moves. Split it up")
        if not self._legal:
            raise Broken("there is no legal move, but outcome is None. Set it, or allow a pass")
