"""A deal in play, with the little that the bot needs beyond the SDK's state."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from stakes import Points, Stakes

from upcard import Card, Move, Suit


class Position(ABC):
    """A subclass for each family of games says how the networks see it.

    All but `opponent_hand` is from the side of the seat to move, and tells only what it may know.
    """

    name: str
    """That of the file of weights."""
    pack: Sequence[Card]
    """Every card that a game of the family may have, suit by suit."""
    thresholds: Sequence[Sequence[int]]
    """For each of the `counts`, the values that the networks should be able to tell apart."""
    slot_packs: int
    """The slots begin with so many runs of a slot for each card of the pack."""
    slot_count: int
    usual_points: tuple[Points, ...]
    """For `Stakes.usual`."""
    endgame_cards: int
    """The most cards, in both hands together, that are worth trying to solve."""

    def __init__(self, state: Any, stakes: Stakes, last: list[Any]) -> None:
        self.state, self.stakes = state, stakes
        self.last = last
        """Each seat's latest move, or None. It hints at what they hold."""
        self.moves: list[Any] = self.options()
        """The moves worth a thought. Empty once the deal is over."""

    def copy(self) -> "Position":
        other = object.__new__(type(self))
        other.state, other.stakes = self.state.copy(), self.stakes
        other.last, other.moves = self.last[:], self.moves
        return other

    def play(self, move: Move) -> None:
        """Make the move, and go on until somebody has a choice or the deal is over."""
        while True:
            self.last[self.state.to_move] = move
            self.state.apply(move)
            self.moves = self.options()
            if len(self.moves) != 1:
                return
            move = self.moves[0]

    @property
    def sign(self) -> int:
        """Turns a worth for seat 0 into one for the seat to move, and back."""
        return -1 if self.state.to_move else 1

    @property
    def opponent_hand(self) -> Sequence[Card]:
        hand: list[Card] = self.state.hands[1 - self.state.to_move]
        return hand

    def result(self) -> float:
        """What the finished deal is worth for seat 0."""
        return self.stakes.worth(self.state.outcome.points)

    @abstractmethod
    def options(self) -> list[Any]:
        """The legal moves, or those of them that can be best."""

    @abstractmethod
    def best_suit(self) -> Suit:
        """The one suit that the rules treat differently."""

    @abstractmethod
    def card_sets(self) -> Sequence[Sequence[Card]]:
        """Sets of cards, of which the first is the hand."""

    @abstractmethod
    def counts(self) -> Sequence[int]:
        """Numbers from 0 to 255."""

    @abstractmethod
    def slots(self) -> list[bytes]:
        """For each move, the policy's outputs that add up to its score: equally many for each."""
