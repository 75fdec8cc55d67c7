"""`Turn.sample` deals the hidden cards in each way that the public moves allow, equally often."""

from collections import Counter
from itertools import combinations, permutations
from math import comb
from random import Random

import pytest

from tests.games.positions import random_deal, shuffled, turn_bytes
from upcard import Card
from upcard.games import GAMES
from upcard.games.sixty_six import SixtySix
from upcard.turn import parse_turn

every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
TRICK_GAMES = {name: game for name, game in GAMES.items() if isinstance(game, SixtySix)}
trick_games = pytest.mark.parametrize("game", TRICK_GAMES.values(), ids=TRICK_GAMES)


def turns(game, deals):
    """Each turn of some random deals as a bot gets it, with the real state and the deck."""
    rng = Random(1)
    for number in range(deals):
        deck, dealer = shuffled(game, rng), number % 2
        for state, history in random_deal(game, deck, dealer, rng):
            if not state.outcome:
                data = turn_bytes(game, state, history, dealer, rng.getrandbits(32))
                yield parse_turn(data), state, deck


class Witness:
    """Judges a hand of the opponent's by the moves alone, with no help from the view or engine."""

    def __init__(self, game, turn, deck):
        turned = deck[2 * game.rules.hand_size]
        self.trump, self.must_beat = turned.suit, game.name != "66"
        self.known, self.plays = set(), []
        stock, lead, played = len(deck) - 2 * game.rules.hand_size, None, set()
        for seat, move in turn.history:
            theirs = seat != turn.seat
            if move.close:
                stock = 0
            if move.exchange and theirs:
                self.known.add(turned)
            if move.marriage and theirs:
                self.known |= {Card(f"{rank}{move.card.suit}") for rank in "KQ"}
            if move.card:
                played.add(move.card)
                if theirs and not stock:
                    self.plays.append((lead, move.card))
                lead, stock = (None, max(stock - 2, 0)) if lead else (move.card, stock)
        self.known -= played

    def duty(self, card, lead):
        """A follower must play a card for which this is highest."""
        if card.suit != lead.suit:
            return int(card.suit == self.trump)
        order = "9JQKTA".index
        return 2 + (self.must_beat and order(str(card.rank)) > order(str(lead.rank)))

    def followed_properly(self, hand):
        held = set(hand)
        for lead, card in reversed(self.plays):
            held.add(card)
            if lead and any(self.duty(other, lead) > self.duty(card, lead) for other in held):
                return False
        return True

    def allows(self, hand):
        return self.known <= set(hand) and self.followed_properly(hand)


def hidden(state, seat):
    """The cards that the seat cannot see. The turned card is the first of a trick game's stock."""
    return [*state.hands[1 - seat], *state.stock[hasattr(state, "trump") :]]


@every_game
def test_a_sample_looks_the_same_holds_each_card_once_and_plays_to_the_end(game):
    for turn, real, _ in turns(game, 25):
        state = turn.sample()
        assert (state.to_move, state.view(turn.seat)) == (turn.seat, turn.view)
        assert state.legal_moves() == turn.legal_moves
        assert sorted(hidden(state, turn.seat)) == sorted(hidden(real, turn.seat))
        face_up = filter(None, [state.lead]) if isinstance(game, SixtySix) else state.table
        piles = [*state.hands, *state.won, state.stock, face_up]
        assert sorted(card for pile in piles for card in pile) == list(game.cards)
        while not state.outcome:
            state.play(turn.rng.choice(state.legal_moves()))
        assert turn.sample().view(turn.seat) == real.view(turn.seat)


@every_game
def test_a_sample_given_the_real_hidden_cards_ends_as_the_real_deal_does(game):
    for turn, real, _ in turns(game, 10):
        state, real = turn.sample(), real.copy()
        state.hands[1 - turn.seat], state.stock = real.hands[1 - turn.seat][:], real.stock[:]
        while not real.outcome:
            assert state.legal_moves() == real.legal_moves()
            move = turn.rng.choice(real.legal_moves())
            real.play(move)
            state.play(move)
        assert state.outcome == real.outcome


@trick_games
def test_a_sample_agrees_with_the_public_moves_and_the_real_hand_is_not_ruled_out(game):
    with_known = with_voids = 0
    for turn, real, deck in turns(game, 150):
        witness, view, held = Witness(game, turn, deck), turn.view, real.hands[1 - turn.seat]
        assert witness.allows(held)
        assert set(view.opponent_shown) <= set(held) <= {*view.opponent_shown, *view.unseen}
        assert not set(held) & set(view.opponent_lacks)
        for state in (turn.sample(), turn.sample()):
            assert witness.allows(state.hands[1 - turn.seat])
            assert state.stock[:1] == real.stock[:1]
        with_known += bool(witness.known)
        with_voids += not witness.followed_properly(hidden(real, turn.seat))
    assert min(with_known, with_voids) >= 20


@trick_games
def test_the_sampled_hands_are_exactly_the_possible_ones(game):
    narrowed = 0
    for turn, real, deck in turns(game, 100):
        cards, held = sorted(hidden(real, turn.seat)), tuple(real.hands[1 - turn.seat])
        if (ways := comb(len(cards), len(held))) > 60:
            continue
        possible = set(filter(Witness(game, turn, deck).allows, combinations(cards, len(held))))
        if len(possible) <= 10:
            draws = range(15 * len(possible) - 14)
            assert {tuple(turn.sample().hands[1 - turn.seat]) for _ in draws} == possible
            assert held in possible
            narrowed += len(possible) < ways
    assert narrowed >= 10


def assert_uniform(samples, possible):
    counts = Counter(samples)
    assert set(counts) == set(possible)
    mean, freedom = counts.total() / len(counts), len(counts) - 1
    chi_squared = sum((count - mean) ** 2 / mean for count in counts.values())
    assert chi_squared < freedom + 4 * (2 * freedom) ** 0.5


@trick_games
def test_hands_and_orders_of_the_stock_are_equally_likely_despite_a_void(game):
    for turn, real, deck in turns(game, 2000):
        cards, size = hidden(real, turn.seat), turn.view.opponent_hand_size
        if len(cards) != 5 or size != 2:
            continue
        witness = Witness(game, turn, deck)
        orders = [order for order in permutations(cards) if order[0] < order[1]]
        possible = [order for order in orders if witness.allows(order[:size])]
        if len(orders) > len(possible) >= 18:
            assert_uniform((tuple(hidden(turn.sample(), turn.seat)) for _ in range(3000)), possible)
            return
    pytest.fail("no deal had such a position")


@pytest.mark.parametrize("name", ["hurricane", "scopa"])
def test_a_hidden_card_is_equally_likely_to_be_anywhere(name):
    turn = next(
        turn
        for turn, *_ in turns(GAMES[name], 1)
        if turn.view.opponent_hand_size == 1 and 0 < turn.view.stock_size <= 12
    )
    cards = turn.view.unseen
    samples = [hidden(turn.sample(), turn.seat) for _ in range(2000)]
    places = [(place, card) for place in range(len(cards)) for card in cards]
    assert_uniform((pair for sample in samples for pair in enumerate(sample)), places)


@every_game
def test_samples_follow_the_turn_s_seed_or_the_generator_given(game):
    def sample(seed, rng=None):
        turn = parse_turn(turn_bytes(game, game.deal(game.cards, 1), seed=seed))
        return hidden(turn.sample(rng), 0)

    assert sample(1) == sample(1) != sample(2)
    assert sample(1, Random(5)) == sample(2, Random(5)) != sample(1, Random(6))
