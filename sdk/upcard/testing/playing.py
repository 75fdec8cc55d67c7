"""Plays deals for `check_game`, and notes what each seat is sent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, NamedTuple

from upcard.games.base import AnyGame, AnyState, GameError, Points
from upcard.match import Match
from upcard.plugins.plugin import PluginState
from upcard.wire.turns import TurnWriter

Revealed = Callable[[Any, int], object]
Policy = Callable[[AnyState], Any]

_SHOWN = 600
"""Characters of a deck, a list of moves or a view, in a message."""


class GameCheckError(AssertionError):
    """A game has failed `check_game`. The message says how, on which deal, and the fix."""


class Line(NamedTuple):
    """A deal from its start, in words."""

    deck: list[str]
    dealer: int
    moves: list[str]

    def until(self, step: int) -> Line:
        """The deal after so many moves."""
        return self._replace(moves=self.moves[:step])

    def __str__(self) -> str:
        deck, moves = " ".join(self.deck), ", ".join(self.moves) or "none yet"
        return f"  deck:   {_cut(deck)}\n  dealer: seat {self.dealer}\n  moves:  {_cut(moves)}"


class Sight(NamedTuple):
    """All that a seat is shown of one position."""

    to_move: int | None
    history: tuple[tuple[int, str], ...]
    view: str
    legal_moves: tuple[str, ...]
    points: Points | None


class Step(NamedTuple):
    """One position. Each pair is by seat."""

    sights: tuple[Sight, Sight]
    hidden: tuple[Counter[str], Counter[str]]
    revealed: tuple[str, str]


class Made(NamedTuple):
    """A move, and how the other seat saw it and would have seen each alternative."""

    seat: int
    seen: dict[str, str | None]


class Trace(NamedTuple):
    """A whole deal. There is a step before each move, and one after the last."""

    seed: int
    line: Line
    steps: list[Step]
    made: list[Made]


class Player:
    """Deals and moves, by way of the words that a record holds, and counts the moves."""

    def __init__(
        self, game: AnyGame, rng: Random, revealed: Revealed | None = None, leaks: bool = False
    ) -> None:
        self.game, self.rng, self._revealed, self._leaks = game, rng, revealed, leaks
        self._card_of = {str(card): card for card in game.cards}
        self.moves = 0

    def draw(self, seed: int) -> list[str]:
        """The deck that a seed gives."""
        return [str(word) for word in self.game.chance(Random(seed))]

    def deal(self, line: Line) -> AnyState:
        """The line's first position."""
        return self.game.deal(self._cards(line), line.dealer)

    def apply(self, state: AnyState, text: str) -> bool:
        """Make the move, if it is legal."""
        for move in state.legal_moves():
            if str(move) == text:
                self.moves += 1
                state.apply(move)
                return True
        return False

    def play_out(self, state: AnyState, most: int) -> None:
        """Make up to so many moves at random."""
        for _ in range(most):
            if not state.outcome:
                self.moves += 1
                state.apply(self.rng.choice(state.legal_moves()))

    def hidden(self, state: AnyState, seat: int) -> Counter[str]:
        """What the game says that the seat may not know."""
        return Counter(map(str, state.hidden(seat)) if self._leaks else ())

    def revealed(self, state: AnyState, seat: int) -> str:
        """What the caller says that the rules have told the seat of that."""
        return repr(self._revealed(own(state), seat)) if self._revealed else ""

    def record(self, policy: Policy, manner: str = "") -> Trace:
        """Play a new deal to its end. `manner` says how the policy plays, if not at random."""
        seed = self.rng.getrandbits(64)
        line = Line(self.draw(seed), self.rng.randrange(2), [])
        trace = Trace(seed, line, [], [])
        with self.blaming(line, manner):
            match = Match(self.game, decks=lambda _: self._cards(line), dealer=line.dealer)
            state, writer = match.state, TurnWriter.for_deal(match, match_id=1, move_time_ms=1)
            while True:
                trace.steps.append(self._step(state))
                if state.outcome:
                    break
                if len(line.moves) == self.game.max_moves:
                    raise GameError(f"a deal has not ended after {len(line.moves):,} moves")
                # The writer refuses a turn that is too large to send.
                writer.turn(state, state.legal_moves(), 0, bytes(4))
                seat, move = state.to_move, policy(state)
                trace.made.append(Made(seat, self._as_seen(state, move)))
                line.moves.append(str(move))
                self.moves += 1
                state.apply(move)
            for seat in (0, 1):
                writer.result(seat, state.outcome.points)
        return trace

    def show(self, trace: Trace) -> None:
        """Call a plug-in's `card_table` and `describe_move`, as a replay of the deal does."""
        state, line = self.deal(trace.line), trace.line.until(0)
        if not isinstance(state, PluginState):
            return
        with self.blaming(line):
            views = [state.view(seat) for seat in (0, 1)]
            for move in trace.line.moves:
                seen = [state.as_seen(move, seat) for seat in (0, 1)]
                line.moves.append(move)
                self.apply(state, move)
                for seat, shown in enumerate(seen):
                    before, views[seat] = views[seat], state.view(seat)
                    self.game.card_table(before)
                    if shown is not None:
                        self.game.describe_move(shown, before, views[seat])
            for view in views:
                self.game.card_table(view)

    def fault(self, what: str, line: Line, fix: str, *details: str) -> GameCheckError:
        """The error for a fault that the line shows."""
        return GameCheckError(
            "\n".join([f"the game {self.game.name} {what}", str(line), *details, fix])
        )

    @contextmanager
    def blaming(self, line: Line, manner: str = "") -> Iterator[None]:
        """Add the deal to the message of whatever the game raises."""
        try:
            yield
        except GameError as error:
            when = f"\nThat is when {manner}, as a bot is free to." if manner else ""
            raise GameCheckError(f"{error}\n{line}{when}") from error.__cause__

    def _cards(self, line: Line) -> list[Any]:
        return [self._card_of.get(word, word) for word in line.deck]

    def _step(self, state: AnyState) -> Step:
        return Step(
            sights(state),
            (self.hidden(state, 0), self.hidden(state, 1)),
            (self.revealed(state, 0), self.revealed(state, 1)),
        )

    def _as_seen(self, state: AnyState, move: Any) -> dict[str, str | None]:
        legal = state.legal_moves()
        some = [move, *self.rng.sample(legal, min(len(legal), 8))]
        seen = {str(each): state.as_seen(each, 1 - state.to_move) for each in some}
        return {text: None if shown is None else str(shown) for text, shown in seen.items()}


def own(state: AnyState) -> AnyState:
    """The state as its author wrote it."""
    return state.own if isinstance(state, PluginState) else state


def sight(state: AnyState, seat: int) -> Sight:
    """What the seat is shown now. A built-in game's history is the same for both, and left out."""
    seen = state.seen[seat] if isinstance(state, PluginState) else ()
    to_move = None if state.outcome else state.to_move
    return Sight(
        to_move,
        tuple([(mover, str(move)) for mover, move in seen]),
        # As text, since the order of a dict's keys is sent too.
        repr(state.view(seat)),
        tuple(map(str, state.legal_moves())) if to_move == seat else (),
        state.outcome.points if state.outcome else None,
    )


def sights(state: AnyState) -> tuple[Sight, Sight]:
    """What each seat is shown now."""
    return sight(state, 0), sight(state, 1)


_PARTS = ("whose turn it is", "the history", "the view", "the legal moves", "the points")


def difference(first: Sequence[Sight], second: Sequence[Sight]) -> tuple[str, str, str]:
    """The name of a part in which the sights differ, and that part of each."""
    part, one, other = next(
        (part, str(one), str(other))
        for pair in zip(first, second, strict=True)
        for part, one, other in zip(_PARTS, *pair, strict=True)
        if one != other
    )
    start = 0
    if max(len(one), len(other)) > _SHOWN // 3:
        same = next((at for at, letter in enumerate(one) if letter != other[at : at + 1]), len(one))
        start = max(same - _SHOWN // 6, 0)
    dots = "..." if start else ""
    return part, dots + one[start:][: _SHOWN // 3], dots + other[start:][: _SHOWN // 3]


def _cut(text: str) -> str:
    half = _SHOWN // 2
    return text if len(text) <= _SHOWN else f"{text[:half]} ... {text[-half:]}"
