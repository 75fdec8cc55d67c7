"""Schnapsen, move for move against PyPI's `schnapsen`, an engine written by other people.

The peer cannot close, stops by itself and counts marriages later, so these deals have no close and
no marriage, and stop as soon as they can. Which marriages are on offer is still compared.
"""

import os
from collections import Counter
from random import Random

import pytest

from tests.games.positions import legal, play, shuffled
from upcard import Card, Rank, Suit
from upcard.games import GAMES

try:
    from schnapsen import deck as peer_deck
    from schnapsen import game as peer
except ImportError:
    if os.environ.get("CI") == "true":
        raise
    pytest.skip("needs `pip install --no-deps schnapsen==0.0.5`", allow_module_level=True)

GAME = GAMES["schnapsen"]
THEIRS = {card: peer_deck.Card[f"{card.rank.name}_{card.suit.name}"] for card in GAME.cards}
OURS = {theirs: ours for ours, theirs in THEIRS.items()}


def notation(move):
    if move.is_trump_exchange():
        return "exchange"
    if move.is_marriage():
        return f"{Card.of(Rank.KING, Suit[move.suit.name])} marriage"
    return str(OURS[move.card])


class Mirror(peer.Bot):
    """Plays at random in both engines, having checked that they show it the same position."""

    def __init__(self, seat, state, rng, seen):
        super().__init__()
        self.seat, self.state, self.rng, self.seen = seat, state, rng, seen

    def get_move(self, perspective, leader_move):
        state, view = self.state, self.state.view(self.seat)
        assert (state.to_move, state.outcome) == (self.seat, None)
        assert view.lead == (leader_move and OURS[leader_move.card])
        assert list(view.hand) == sorted(OURS[card] for card in perspective.get_hand().get_cards())
        assert view.turned == OURS.get(perspective.get_trump_card())
        assert view.stock_size == perspective.get_talon_size()
        assert view.points == perspective.get_my_score().direct_points
        assert view.opponent_points == perspective.get_opponent_score().direct_points
        moves = {notation(move): move for move in perspective.valid_moves()}
        assert set(moves) == {
            str(move)
            for move in state.legal_moves()
            if not move.close
            and not (move.marriage and (move.stop or move.card.rank is Rank.QUEEN))
        }
        text = self.rng.choice(sorted(text for text in moves if "marriage" not in text))
        self.seen[text] += 1
        play(GAME, state, text)
        return moves[text]


def test_2000_random_deals_go_the_same_way_in_both_engines():
    rng, engine, seen = Random(1), peer.SchnapsenGamePlayEngine(), Counter()
    for number in range(2000):
        deck, dealer = shuffled(GAME, rng), number % 2
        state = GAME.deal(deck, dealer)
        # The peer keeps the turned card at the end of its deck.
        cards = [THEIRS[card] for card in (*deck[:10], *deck[11:], deck[10])]
        *hands, talon = engine.hand_generator.generateHands(peer_deck.OrderedCardCollection(cards))
        leader, follower = (
            peer.BotState(implementation=Mirror(seat, state, rng, seen), hand=hand)
            for seat, hand in zip((1 - dealer, dealer), hands, strict=True)
        )
        start = peer.GameState(leader=leader, follower=follower, talon=talon, previous=None)
        winner, worth, total = engine.play_game_from_state(start, None)
        seen["ran out" if state.outcome else "stopped"] += 1
        if not state.outcome:
            assert "stop" in legal(state)
            play(GAME, state, "stop")
        assert state.outcome.points == ((0, worth) if winner.seat else (worth, 0))
        assert state.points[winner.seat] == total.direct_points
        seen[f"worth {worth}"] += 1
    for event in ("exchange", "ran out", "stopped", "worth 1", "worth 2", "worth 3"):
        assert seen[event] >= 10, event
