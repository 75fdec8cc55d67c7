"""What holds in every built-in game and in house rules, checked over seeded random deals."""

from copy import deepcopy
from itertools import combinations, product
from random import Random

import pytest

from tests.games.house_rules import EXTREMES, random_house_rules
from tests.games.positions import random_deal, shuffled, turn_bytes
from upcard import Card, HurricaneMove, IllegalMove, Rank, SixtySixMove
from upcard.games import GAMES
from upcard.games.sixty_six import SixtySix
from upcard.plugins.loading import load_game
from upcard.testing import check_game

HOUSE_RULES = [*EXTREMES, *random_house_rules(6, seed=0)]


@pytest.fixture(params=[*GAMES, *HOUSE_RULES])
def game(request):
    return load_game(request.param)


def share(game, count):
    """The house rules are many, so each gets a tenth of the deals."""
    return count if game.name in GAMES else count // 10


def positions(game, deals):
    rng = Random(1)
    for number in range(max(2, share(game, deals))):
        deck, dealer = shuffled(game, rng), number % 2
        for state, history in random_deal(game, deck, dealer, rng):
            yield state, history, deck, dealer


def snapshot(state):
    names = [name for kind in type(state).__mro__ for name in vars(kind).get("__slots__", ())]
    return deepcopy({name: getattr(state, name) for name in names})


def test_cards_are_conserved(game):
    for state, *_ in positions(game, 200):
        face_up = filter(None, [state.lead]) if isinstance(game, SixtySix) else state.table
        piles = [*state.hands, *state.won, state.stock, face_up]
        assert sorted(card for pile in piles for card in pile) == list(game.cards)


def candidates(game, state, rng):
    """Far more moves than are legal, made without asking the engine."""
    cards = [*game.cards, Card("8C")]
    if isinstance(game, SixtySix):
        return {SixtySixMove(*fields) for fields in product([None, *cards], *[[False, True]] * 4)}
    table = state.table
    sizes = range(len(table) + 1 if len(table) <= 9 else 4)
    sets = [takes for size in sizes for takes in combinations(table, size)]
    sets += [(card, card) for card in table] + [(card,) for card in cards]
    sets += [tuple(sorted(rng.sample(cards, 2))) for _ in range(20)]
    played = [*state.hands[state.to_move], *rng.sample(cards, 2)]
    return {HurricaneMove(card, takes) for card in played for takes in sets}


def test_the_listed_moves_are_exactly_the_accepted_ones(game):
    rng = Random(2)
    for state, *_ in positions(game, 40):
        listed = state.legal_moves()
        assert bool(listed) == (state.outcome is None)
        assert len(set(listed)) == len(listed)
        for move in listed:
            assert game.parse_move(str(move)) == move
            state.copy().play(move)
        others, before = list(candidates(game, state, rng) - set(listed)), snapshot(state)
        if not state.outcome:
            assert [move for move in others if state.objection(move) is None] == []
        for move in rng.sample(others, 10):
            with pytest.raises(IllegalMove):
                state.play(move)
        assert snapshot(state) == before


def test_it_passes_the_check_that_new_games_get(game):
    """That covers replays, `copy`, `sample`, and leaks of what `hidden` lists."""
    assert check_game(game.name, moves=share(game, 1500)).comparisons > 100


def seen_in_sixty_six(rules, deck, dealer, history, seat):
    dealt = 2 * rules.hand_size
    seen = {*deck[seat == dealer : dealt : 2], deck[dealt]}
    stock, played = deck[dealt + 1 :], 0
    next_seats = [mover for mover, _ in history[1:]] + [seat]
    for (_, move), next_seat in zip(history, next_seats, strict=False):
        if move.marriage:
            seen |= {Card.of(rank, move.card.suit) for rank in (Rank.KING, Rank.QUEEN)}
        if move.exchange:
            trumps = {rank: Card(f"{rank}{deck[dealt].suit}") for rank in "9J"}
            seen.add(trumps["9"] if trumps["9"] in deck else trumps["J"])
        if move.close:
            stock = []
        played += bool(move.card)
        if move.card and played % 2 == 0:
            # Whoever moves after a trick has won it, and so has drawn first.
            seen.update(stock[:1] if next_seat == seat else stock[1:2])
            stock = stock[2:]
    return seen


def seen_in_hurricane(rules, deck, dealer, history, seat):
    each_round = 2 * rules.hand_size
    dealt = (deck[:3] + deck[7:])[: (len(history) // each_round + 1) * each_round]
    return {*deck[3:7], *(card for n, card in enumerate(dealt) if n // 3 % 2 == (seat == dealer))}


def reshuffled_turns(game, deals):
    """Pairs of turns that differ only in where the cards hidden from the seat lie."""
    rng = Random(4)
    seen_in = seen_in_sixty_six if isinstance(game, SixtySix) else seen_in_hurricane
    for state, history, deck, dealer in positions(game, deals):
        if state.outcome:
            continue
        seen = seen_in(game.rules, deck, dealer, history, state.to_move)
        seen |= {move.card for _, move in history}
        hidden = [card for card in deck if card not in seen]
        rng.shuffle(hidden)
        other_deck = [card if card in seen else hidden.pop() for card in deck]
        other = game.deal(other_deck, dealer)
        try:
            for _, move in history:
                other.play(move)
        except IllegalMove as error:
            # The opponent has failed to follow a suit that this shuffle gives them.
            assert "the follower must" in str(error)
            continue
        if other_deck != deck:
            yield turn_bytes(game, state, history, dealer), turn_bytes(game, other, history, dealer)


def test_reshuffling_the_hidden_cards_leaves_the_wire_bytes_unchanged(game):
    pairs = list(reshuffled_turns(game, 150))
    assert len(pairs) > share(game, 1500)
    for real, reshuffled in pairs:
        assert real == reshuffled


def test_the_hidden_cards_are_those_that_the_view_does_not_place(game):
    for state, *_ in positions(game, 20):
        for seat in (0, 1):
            view = state.view(seat)
            in_the_stock = getattr(view, "opponent_lacks", ())
            assert sorted(state.hidden(seat)) == [c for c in view.unseen if c not in in_the_stock]


def test_every_move_can_be_told_and_has_a_seed(game):
    rng, teller = Random(6), game.teller(["Ada", "Bo"])
    for _ in range(3):
        before = None
        for state, history in random_deal(game, shuffled(game, rng), 0, rng):
            views = {0: state.view(0)}
            if history:
                assert teller.move(*history[-1], before, views).words
            before = views
        assert len(history) <= game.max_moves


LEAKS = {
    "a card of the opponent's": lambda state, seat: state.hands[1 - seat][:1],
    "the next card of the stock": lambda state, seat: state.stock[-1:],
}


@pytest.mark.parametrize("game", GAMES, indirect=True)
@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_the_reshuffle_catches_a_leaky_view(game, leak, monkeypatch):
    kind = type(game.deal(game.cards, 0))
    honest = kind.view

    def leaky(state, seat):
        return honest(state, seat)._replace(opponent_won=tuple(leak(state, seat)))

    monkeypatch.setattr(kind, "view", leaky)
    assert any(real != reshuffled for real, reshuffled in reshuffled_turns(game, 20))
