"""Seats a `choose` function at the `schnapsen` package's table, against that package's RdeepBot.

Their engine referees. It has no closing, and the view says so. It also leads the king of every
marriage, and counts a marriage only with the next trick won; our bot plans without knowing either.
"""

from collections.abc import Iterable
from random import Random
from typing import Any

from baselines import peer_bots
from schnapsen.game import Bot, SchnapsenGamePlayEngine

from upcard import Card, Rank, SixtySixMove, SixtySixView, Suit
from upcard.client import Choose
from upcard.games import GAMES
from upcard.games.match import Scoresheet
from upcard.games.sixty_six import SixtySix
from upcard.games.sixty_six.values import StockRule
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter

GAME: Any = GAMES["schnapsen"]
RULES = GAME.rules._replace(close=StockRule.NEVER)
AMPLE_MS = 3_600_000


def card_of(theirs: Any) -> Card:
    return Card.of(Rank[theirs.rank.name], Suit[theirs.suit.name])


def cards_of(theirs: Iterable[Any]) -> tuple[Card, ...]:
    return tuple(sorted(map(card_of, theirs)))


def move_of(theirs: Any) -> SixtySixMove:
    if theirs.is_trump_exchange():
        return SixtySixMove(exchange=True)
    if theirs.is_marriage():
        return SixtySixMove(card_of(theirs.king_card), marriage=True)
    return SixtySixMove(card_of(theirs.card))


def view_of(perspective: Any, leader_move: Any) -> SixtySixView:
    """Our view of what their engine shows to a player."""
    trump, turned = Suit[perspective.get_trump_suit().name], perspective.get_trump_card()
    own, other = perspective.get_my_score(), perspective.get_opponent_score()
    hand = cards_of(perspective.get_hand().get_cards())
    lead = move_of(leader_move).card if leader_move else None
    shown = set(cards_of(perspective.get_known_cards_of_opponent_hand().get_cards()))
    announced = 0
    if lead and leader_move.is_marriage():
        # Their engine books a marriage only after the follower has played.
        announced = 40 if lead.suit is trump else 20
        shown.add(card_of(leader_move.queen_card))
    return SixtySixView(
        rules=RULES,
        trump=trump,
        turned=card_of(turned) if turned else None,
        stock_size=perspective.get_talon_size(),
        lead=lead,
        points=own.direct_points,
        opponent_points=other.direct_points,
        pending_points=own.pending_points,
        opponent_pending_points=other.pending_points + announced,
        opponent_hand_size=len(hand) - bool(lead),
        closing=None,
        hand=hand,
        won=cards_of(perspective.get_won_cards().get_cards()),
        opponent_won=cards_of(perspective.get_opponent_won_cards().get_cards()),
        shown=(),
        opponent_shown=tuple(sorted(card for card in shown if card != lead)),
        opponent_lacks=(),
    )


class Guest(Bot):
    """A bot of theirs that asks a `choose` function of ours."""

    def __init__(self, choose: Choose, rng: Random) -> None:
        super().__init__("guest")
        self.choose, self.rng = choose, rng

    def get_move(self, perspective: Any, leader_move: Any) -> Any:
        offered = {move_of(move): move for move in perspective.valid_moves()}
        state = SixtySix.sample(view_of(perspective, leader_move), 0, self.rng)
        writer = TurnWriter(Scoresheet(GAME, 0), 1, AMPLE_MS)
        turn = parse_turn(writer.turn(state, sorted(offered, key=str), 0, self.rng.randbytes(4)))
        move = SixtySixMove.parse(str(self.choose(turn)))
        if move.card and move.marriage:
            move = SixtySixMove(Card.of(Rank.KING, move.card.suit), marriage=True)
        return offered[move]


def mirrored_deals(choose: Choose, seed: int) -> list[bool]:
    """Whether `choose` wins against RdeepBot(16, 4), from each seat of one deck."""
    wins = []
    for seat in (0, 1):
        guest = Guest(choose, Random(f"guest {seed} {seat}"))
        rdeep = peer_bots("rdeep").RdeepBot(16, 4, Random(f"rdeep {seed} {seat}"))
        first, second = (guest, rdeep) if seat == 0 else (rdeep, guest)
        wins.append(SchnapsenGamePlayEngine().play_game(first, second, Random(seed))[0] is guest)
    return wins
