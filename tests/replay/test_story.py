"""A stored match is told only as far as the rules bear it out."""

import pytest

from upcard import Match
from upcard.games import GAMES
from upcard.games.cards import write_cards
from upcard_server.errors import InputError
from upcard_server.records import DealRecord
from upcard_server.replay.story import tell

NAMES = ["ada", "bob"]


def stored(game, seed):
    match = Match(game, seed)
    while not match.outcome:
        match.play(match.legal_moves[0])
    return [
        DealRecord(dealer, write_cards(deck), seats, list(map(str, moves)), points)
        for dealer, deck, seats, moves, points in match.deals
    ]


def first_deal(**changes):
    def damage(deals):
        fields = {name: change(getattr(deals[0], name)) for name, change in changes.items()}
        return [deals[0]._replace(**fields), *deals[1:]]

    return damage


DAMAGE = {
    "deck 1 must hold each": first_deal(deck=lambda deck: deck[3:]),
    "deal 1 is damaged .*is not a card": first_deal(moves=lambda moves: ["pass"]),
    "deal 1 is damaged .*is not in the hand": first_deal(moves=lambda moves: moves[:1] * 2),
    "deal 1 is damaged .*the deal is over": first_deal(moves=lambda moves: [*moves, "AH"]),
    "deal 2 is damaged .*does not follow": first_deal(moves=lambda moves: moves[:-1]),
    "is damaged .*does not follow": lambda deals: [*deals, deals[0]],
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_damaged_record_is_refused_with_what_to_run(words):
    with pytest.raises(InputError, match=f"{words}.*upcard verify"):
        list(tell(GAMES["66"], DAMAGE[words](stored("66", 1)), NAMES, seat=None))


@pytest.mark.parametrize(
    ("game", "banner", "words"),
    [
        ("hurricane", "Hurricane!", "a hurricane!"),
        ("66", "Marriage", "announces a marriage"),
    ],
)
def test_a_notable_move_has_a_banner_and_marks_its_cards(game, banner, words):
    stories = [
        story
        for seed in range(3)
        for story in tell(GAMES[game], stored(game, seed), NAMES, seat=None)
    ]
    moves = [move for story in stories for move in story.moves]
    notable = [move for move in moves if move.banner == banner]
    assert notable == [move for move in moves if words in move.words] != []
    assert all(move.marked[0] == move.played and len(move.marked) > 1 for move in notable)
