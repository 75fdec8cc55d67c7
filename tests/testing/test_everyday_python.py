"""Games written the way that people write Python pass, and their slips get a plain message."""

import random
from dataclasses import dataclass
from enum import Enum

import pytest

import upcard
from tests.harness import ROOT
from tests.testing.honest_games import Dice, Pile
from tests.testing.test_check_game import after_each_move, changed, fault_of, masking, showing
from upcard.testing import check_game

pytestmark = pytest.mark.filterwarnings("ignore:.*second process")


class Colour(Enum):
    RED = 1


@dataclass
class Bid:
    count: int
    colour: Colour


class ReshuffleState(upcard.State):
    """Each turn, a card goes face down and another is drawn. Empty piles are shuffled anew."""

    def __init__(self, deck, dealer):
        self.seed, self.rng = deck[-1], random.Random(deck[-1])
        self.hands, self.pile, self.down = [deck[:2], deck[2:4]], deck[4:-1], []
        self.first, self.made, self.shuffled = 1 - dealer, 0, False

    @property
    def to_move(self):
        return (self.first + self.made) % 2

    @property
    def outcome(self):
        return upcard.Outcome([int(max(hand)) for hand in self.hands]) if self.made == 12 else None

    def legal_moves(self):
        return [("discard", card) for card in self.hands[self.to_move]]

    def apply(self, move):
        hand = self.hands[self.to_move]
        if not self.pile:
            self.pile, self.down, self.shuffled = [card for _, (_, card) in self.down], [], True
            self.rng.shuffle(self.pile)
        hand.remove(move[1])
        self.down.append((self.to_move, move))
        hand.append(self.pile.pop())
        self.made += 1

    def view(self, seat):
        return self.hands[seat]

    def as_seen(self, move, seat):
        return move if seat == self.to_move else "discard"

    def hidden_cards(self, seat):
        down = [card for mover, (_, card) in self.down if mover != seat]
        return self.hands[1 - seat] + self.pile + down + ([] if self.shuffled else [self.seed])

    def hidden(self, seat):
        return self.hidden_cards(seat) + [move for mover, move in self.down if mover != seat]


class Reshuffle(upcard.Game):
    state = ReshuffleState

    def chance(self, rng):
        return [*rng.sample("123456789", 9), str(rng.getrandbits(128))]

    def deal(self, deck, dealer):
        return self.state(deck, dealer)


def test_a_game_with_properties_tuples_and_a_reshuffle_passes():
    assert check_game(changed(Reshuffle), moves=3000).comparisons > 100


def test_a_leak_after_a_reshuffle_is_found():
    game = showing(Reshuffle, lambda s, seat: s.shuffled and s.pile[-1:])
    assert "leaks a hidden card" in fault_of(game)


def test_a_seed_that_stays_listed_is_explained():
    game = changed(Reshuffle, hidden=lambda s, seat: {*ReshuffleState.hidden(s, seat), s.seed})
    assert "list it only until it is first used" in fault_of(game)


def test_a_face_down_card_that_the_history_names_is_a_leak():
    game = changed(masking(Reshuffle, lambda move: move), hidden=ReshuffleState.hidden_cards)
    assert "through the history" in fault_of(game, moves=2000)


def test_a_view_may_hold_dataclasses_and_enums():
    game = changed(Pile, view=lambda s, seat: [Bid(2, Colour.RED)])
    assert upcard.Match(game).view(0) == [{"count": 2, "colour": "Colour.RED"}]


def test_a_leak_is_not_blamed_on_the_sample():
    def sample(view, seat, rng):
        return game().deal(game().chance(rng), 1 - seat)

    game = showing(Dice, lambda s, seat: s.dice[1 - seat])
    game.sample = staticmethod(sample)
    assert "leaks a hidden card" in fault_of(game)


def ending(outcome):
    return after_each_move(Pile, lambda s, move: setattr(s, "outcome", outcome))


SLIPS = {
    "has no to_move": changed(Pile, __init__=lambda s, deck, dealer: None),
    "has no outcome": changed(Pile, __init__=lambda s, deck, dealer: setattr(s, "to_move", 0)),
    "legal_moves returned None": changed(Pile, legal_moves=lambda s: None),
    "hidden returned None": changed(Pile, hidden=lambda s, seat: None),
    "as upcard.Outcome((1, 0))": ending(upcard.Outcome(1, 0)),
    "Give pairs of a seat": ending(upcard.Outcome((1, 0), "has won")),
}


@pytest.mark.parametrize("message", SLIPS)
def test_a_slip_is_told_its_fix(message):
    assert message in fault_of(SLIPS[message])


@pytest.mark.parametrize("importable", [False, True])
def test_a_file_beside_the_game_is_refused_even_where_it_could_be_imported(
    tmp_path, monkeypatch, importable
):
    (tmp_path / "dice_helper.py").write_text("SIDES = 6\n")
    file = tmp_path / "mine.py"
    source = (ROOT / "sample_games/template.py").read_text()
    file.write_text(f"{source}\nfrom dice_helper import SIDES\n")
    if importable:
        monkeypatch.syspath_prepend(tmp_path)
    assert "imports dice_helper, which lies beside it" in fault_of(file)
