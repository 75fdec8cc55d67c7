"""`check_game` passes honest games, and names the fault of each game that is wrong in one way."""

import random
import subprocess
import sys
import time

import pytest

import upcard
from tests.harness import ROOT
from tests.testing import honest_games as honest
from tests.testing.honest_games import Bids, Dice, Discards, DoublePack, Hunt, Pile, Tricks
from upcard.games import GAMES
from upcard.testing import GameCheckError, check_game

# A class that is made inside a function cannot be loaded by a second process.
pytestmark = pytest.mark.filterwarnings("ignore:.*second process")


def changed(game, **members):
    """The game, with these members of its state replaced."""
    return type("Faulty", (game,), {"state": type("State", (game.state,), members)})


def showing(game, more):
    """The game, with more in each view."""
    return changed(game, view=lambda s, seat: [game.state.view(s, seat), more(s, seat)])


def after_each_move(game, action, **members):
    def apply(state, move):
        game.state.apply(state, move)
        action(state, move)

    return changed(game, apply=apply, **members)


def masking(game, mask):
    return changed(game, as_seen=lambda s, move, seat: move if seat == s.to_move else mask(move))


def with_moves(game, moves):
    return changed(game, legal_moves=lambda s: moves(s, game.state.legal_moves(s)))


def local(game):
    return type(game.__name__, (game,), {"__module__": __name__})


def fault_of(game, **options):
    with pytest.raises(GameCheckError) as caught:
        check_game(game, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "game", [Tricks, DoublePack, honest.OwnShuffle, Bids, Dice, Discards], ids=lambda g: g.__name__
)
def test_an_honest_game_passes_and_has_had_its_secrets_changed(game):
    assert check_game(local(game), moves=4000).comparisons > 100


@pytest.mark.parametrize("name", [*GAMES])
def test_a_built_in_game_passes(name):
    assert check_game(name, moves=1500).comparisons > 200


def test_a_game_with_no_secrets_passes_and_one_seed_gives_one_check():
    checked = check_game(local(Pile)(), moves=500)
    assert checked.comparisons == 0
    assert (
        checked == check_game(local(Pile), moves=500) != check_game(local(Pile), moves=500, seed=1)
    )


def test_what_the_rules_reveal_is_allowed_once_it_is_named_and_no_more_is():
    def answers(state, seat):
        return state.answers

    assert "revealed=" in fault_of(Hunt)
    assert check_game(local(Hunt), moves=3000, revealed=answers).comparisons > 50
    odd = showing(Hunt, lambda s, seat: s.place and int(s.place[-1]) % 2)
    assert "leaks a hidden move" in fault_of(odd, revealed=answers)


def hearts(cards):
    return sum(card[1] == "H" for card in cards)


def lowest_card_leads(state, move):
    if len(state.played) == 2:
        state.to_move = int(min(state.hands[1]) < min(state.hands[0]))


def look_at_the_stock(state, seat):
    state.stock.reverse()


def keep_the_hands_in_the_class(state, deck, dealer):
    honest.TricksState.__init__(state, deck, dealer)
    type(state).hands = state.hands
    vars(state).pop("hands", None)


def keep_playing(state, deck, dealer):
    honest.TricksState.__init__(state, deck, dealer)
    del state.taken


def shallow_copy(state):
    other = object.__new__(type(state))
    vars(other).update(vars(state))
    other.to_move, other.outcome = state.to_move, state.outcome
    other.hands, other.stock = state.hands, state.stock
    return other


def rotate_the_hand(state, moves):
    hand = state.hands[state.to_move]
    hand.append(hand.pop(0))
    return moves


def put_back(state, move):
    if move == "put 1":
        state.pile = min(state.pile + 1, 7)


def with_sample(sample):
    return type("Faulty", (Pile,), {"sample": staticmethod(sample)})


def pile_of(size, seat):
    state = honest.PileState([], 1 - seat)
    state.pile = size
    return state


VIEW, HISTORY = "a hidden card to seat ., through the view", "through the history"
SEALED = "a hidden move to seat ., through the view"
FAULTS = {
    "the opponent's hand": (showing(Tricks, lambda s, seat: s.hands[1 - seat]), VIEW),
    "one card of it": (showing(Tricks, lambda s, seat: s.hands[1 - seat][-1:]), VIEW),
    "its trumps": (showing(Tricks, lambda s, seat: hearts(s.hands[1 - seat])), VIEW),
    "the next stock card": (showing(Tricks, lambda s, seat: s.stock[-1:]), VIEW),
    "to one seat, once": (
        showing(Tricks, lambda s, seat: seat and len(s.played) == 5 and hearts(s.stock[:1])),
        VIEW,
    ),
    "the order of keys": (
        showing(Tricks, lambda s, seat: dict.fromkeys("ab" if hearts(s.stock[:1]) else "ba")),
        VIEW,
    ),
    "a double pack": (showing(DoublePack, lambda s, seat: hearts(s.hands[1 - seat])), VIEW),
    "the sum of the dice": (showing(Dice, lambda s, seat: sum(s.dice[1 - seat])), VIEW),
    "the next prize": (showing(Bids, lambda s, seat: s.prizes[: s.round + 2]), VIEW),
    "a legal move": (
        with_moves(Tricks, lambda s, moves: moves[: 1 + hearts(s.stock[-1:])]),
        "through the legal moves",
    ),
    "the order of the moves": (
        with_moves(Tricks, lambda s, moves: moves[:: -1 if hearts(s.stock[-1:]) else 1]),
        "through the legal moves",
    ),
    "a draw in the history": (
        changed(Tricks, as_seen=lambda s, move, seat: " ".join([move, *s.stock[-1:]])),
        HISTORY,
    ),
    "whose turn it is": (after_each_move(Tricks, lowest_card_leads), "through whose turn it is"),
    "a bid in the history": (masking(Bids, lambda move: move), HISTORY),
    "half a bid in the history": (masking(Bids, lambda move: f"bid {move > '3'}"), HISTORY),
    "a discard in the history": (masking(Discards, lambda move: move), HISTORY),
    "a bid in the view": (showing(Bids, lambda s, seat: s.bids), SEALED),
    "what is left to bid": (showing(Bids, lambda s, seat: "5" in s.bids[1 - seat]), SEALED),
    "a discard in the view": (showing(Discards, lambda s, seat: s.made), "through the view"),
    "no end": (changed(Pile, apply=lambda s, move: None), "has not ended after 1,000 moves"),
    "no end for the first move": (
        with_moves(Pile, lambda s, moves: ["pass", *moves]),
        "(?s)has not ended.*always make the first",
    ),
    "no end for the last move": (
        with_moves(Pile, lambda s, moves: [*moves, "pass"]),
        "(?s)has not ended.*always make the last",
    ),
    "no end for a move between": (
        with_moves(Pile, lambda s, moves: [moves[0], "pass", moves[1]]),
        "(?s)has not ended.*as a bot is free to",
    ),
    "no end for two moves in turn": (
        after_each_move(
            Pile, put_back, legal_moves=lambda s: ["take 1", *["put 1"] * (s.pile < 3), "take 2"]
        ),
        "(?s)has not ended.*avoid any move that ends",
    ),
    "the random module": (
        after_each_move(Tricks, lambda s, move: random.shuffle(s.stock)),
        "does not replay",
    ),
    "the time": (showing(Pile, lambda s, seat: time.perf_counter_ns()), "does not replay"),
    "luck that is not from rng": (
        type("Faulty", (Dice,), {"chance": lambda game, rng: Dice.chance(game, random)}),
        "chance gave two decks",
    ),
    "a list in the class": (
        changed(Tricks, __init__=keep_playing, taken=[0, 0]),
        "does not replay",
    ),
    "two deals that share hands": (
        changed(Tricks, __init__=keep_the_hands_in_the_class),
        "does not replay",
    ),
    "a view that changes the state": (showing(Tricks, look_at_the_stock), "does not replay"),
    "legal moves that change it": (with_moves(Tricks, rotate_the_hand), "looked at twice"),
    "an exception": (
        after_each_move(Tricks, lambda s, move: s.stock[0]),
        r"(?s)test_check_game.py, line \d+.*IndexError.*deck: .*moves: +\d",
    ),
    "a view that is not JSON": (showing(Pile, lambda s, seat: {1}), "type set, which is not JSON"),
    "a turn too large": (showing(Pile, lambda s, seat: "x" * 200_000), "over 200,000 bytes"),
    "a copy that shares": (changed(Tricks, copy=shallow_copy), r"a copy\(\) of the state"),
    "a copy that forgets": (
        changed(Pile, copy=lambda s: pile_of(7, s.to_move)),
        r"from a copy\(\)",
    ),
    "a sample with another view": (
        with_sample(lambda view, seat, rng: pile_of(7, seat)),
        "sample that disagrees.*in the view",
    ),
    "a sample for the other seat": (
        with_sample(lambda view, seat, rng: pile_of(view, 0)),
        "sample that disagrees.*whose turn",
    ),
    "a table that raises": (
        type("Faulty", (Tricks,), {"card_table": lambda game, view: view["hand"][0] and None}),
        "IndexError",
    ),
    "no hidden": (changed(Tricks, hidden=upcard.State.hidden), r"add hidden\(self, seat\)"),
    "nothing hidden": (changed(Tricks, hidden=lambda s, seat: []), "leaves it out"),
    "no stock in hidden": (changed(Tricks, hidden=lambda s, seat: s.hands[1 - seat]), r"deck\[6\]"),
    "hidden in other words": (
        changed(Tricks, hidden=lambda s, seat: [s.hands[1 - seat], s.stock]),
        "neither in the deck nor a move",
    ),
    "a bid in the view, and only prizes listed": (
        changed(showing(Bids, lambda s, seat: s.bids), hidden=lambda s, _: s.prizes[s.round + 1 :]),
        "in as_seen, but hidden never lists",
    ),
    "a mask that is never listed": (
        changed(Discards, hidden=lambda s, seat: s.hands[1 - seat] + s.stock),
        "in as_seen, but hidden never lists",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_game_that_is_wrong_in_one_way_is_told_which(fault):
    game, message = FAULTS[fault]
    with pytest.raises(AssertionError, match=message):
        check_game(game)


def test_a_hidden_that_lets_nothing_be_compared_is_told_so():
    class Fixed(Tricks):
        state = changed(Pile, hidden=lambda s, seat: ["x"]).state

        def chance(self, rng):
            return ["x"]

    assert "was not checked for leaks" in fault_of(Fixed, moves=500)


def test_leaks_can_be_left_out_for_a_game_with_no_hidden():
    assert check_game(changed(Tricks, hidden=upcard.State.hidden), moves=500, leaks=False).deals


def test_the_deck_and_moves_in_the_message_show_the_leak():
    game = FAULTS["to one seat, once"][0]
    lines = fault_of(game).splitlines()
    deck, dealer, moves = (line.split(":")[1].strip() for line in lines[1:4])
    other = next(line for line in lines if "but with" in line).partition("the deck ")[2]
    views = []
    for words in (deck, other):
        match = upcard.Match(game, decks=[words], dealer=int(dealer[-1]))
        for move in moves.split(", "):
            match.play(move)
        views.append(match.view(1))
    assert views[0][0] == views[1][0] and views[0][1] != views[1][1]


def test_a_game_that_no_other_process_can_load_says_so():
    with pytest.warns(UserWarning, match="not replayed in a second process"):
        check_game(local(Pile), moves=100)


@pytest.mark.parametrize("way", ["path", "script"])
def test_the_order_of_a_set_is_caught_in_a_second_process(tmp_path, way):
    source = (ROOT / "sample_games/template.py").read_text()
    source = source.replace("list(self.held[self.to_move])", "list({*self.held[self.to_move]})")
    file = tmp_path / "unordered.py"
    if way == "path":
        file.write_text(source)
        assert "the legal moves changed in a new process" in fault_of(file, moves=300)
        return
    file.write_text(f"{source}\nimport upcard.testing as t\nt.check_game(Template, moves=300)")
    done = subprocess.run([sys.executable, file], capture_output=True, text=True)
    assert "the legal moves changed in a new process" in done.stderr
