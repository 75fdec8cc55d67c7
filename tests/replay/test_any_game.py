"""A plug-in game is told from what the onlooker knew, whatever shape its views have."""

import json

import pytest

from tests.harness import ROOT
from upcard import CardTable, GameError, Match
from upcard.plugins.loading import from_source, load_game
from upcard.plugins.rows import view_rows
from upcard_server.errors import InputError
from upcard_server.records import DealRecord
from upcard_server.web import frames as module
from upcard_server.web.frames import TooLong, frames

GAMES = ROOT / "tests/plugins/games"
LOOKS = ["look 1 1", "look 2 2"]


def sent(game, deck, moves, seat):
    rules = load_game(GAMES / f"{game}.py")
    return json.dumps(frames(rules, [DealRecord(1, deck, [], moves, (0, 0))], "ab", seat=seat))


@pytest.mark.parametrize(
    ("game", "deck", "one", "other"),
    [
        ("lurk", "", ["hide attic", *LOOKS], ["sneak", "sneak", "hide cellar", *LOOKS]),
        ("lurk", "", [], ["sneak"]),
    ],
)
def test_deals_that_a_seat_cannot_tell_apart_give_it_the_same_bytes(game, deck, one, other):
    assert sent(game, deck, one, 0) == sent(game, deck, other, 0)
    assert sent(game, deck, one, 1) != sent(game, deck, other, 1)
    assert sent(game, deck, one, None) != sent(game, deck, other, None)


def test_a_sealed_bid_is_told_only_to_its_bidder():
    assert sent("sealed", "5", ["bid 1"], 1) == sent("sealed", "5", ["bid 6"], 1)
    assert "bid 6" in sent("sealed", "5", ["bid 6"], 0)


def test_an_error_names_no_move_to_a_seat(monkeypatch):
    with pytest.raises(InputError, match=r"^deal 1 is damaged\. Run"):
        sent("lurk", "", ["hide shed"], 0)
    monkeypatch.setenv("LURK_BREAKS", "1")
    with pytest.raises(GameError, match="attic"):
        sent("lurk", "", ["hide cellar"], None)
    with pytest.raises(GameError) as raised:
        sent("lurk", "", ["hide cellar"], 0)
    assert "attic" not in str(raised.value)


def test_views_with_too_much_text_are_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_VIEW_TEXT", 200)
    with pytest.raises(TooLong):
        sent("lurk", "", ["hide attic", *LOOKS], None)


def test_a_card_laid_face_down_is_not_drawn_for_the_opponent():
    match = Match(GAMES / "heap.py", 1, dealer=1)
    move = match.legal_moves[-2]
    told = json.loads(sent("heap", " ".join(match.deals[0].deck), [move], 1))
    frame = told["deals"][0]["frames"][1]
    assert (frame["words"], frame["played"]) == ("a plays “face down”.", None)
    assert frame["scene"]["places"][0] == {"hand": "", "hidden": 23, "won": "", "tally": ""}


@pytest.mark.parametrize(
    ("view", "rows"),
    [
        (7, [("view", "7")]),
        ({"my_hand": ["AH", "2C"], "pot": None}, [("my hand", "AH 2C"), ("pot", "-")]),
        ({"bids": ["bid 1", "bid 2"], "won": []}, [("bids", "bid 1, bid 2"), ("won", "-")]),
        ({"me": {"dice": [1, 2], "in": True}}, [("me / dice", "1 2"), ("me / in", "yes")]),
        ({"board": [[10, None], [1, 2]]}, [("board", "10 -\n1  2")]),
        ({"board": ["x..", ".o."]}, [("board", "x..\n.o.")]),
        ({"log": [{"by": 0, "say": [1]}, {"by": 1}]}, [("log", "by: 0, say: (1)\nby: 1")]),
    ],
)
def test_a_view_is_laid_out_as_rows(view, rows):
    assert list(view_rows(view)) == rows


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"hand": []}, "must return an upcard.CardTable"),
        (CardTable(["joker"]), "hand, 'joker' is not a card"),
        (CardTable("AH 2C"), "Give a list"),
        (CardTable([], trump="roses"), "trump"),
        (CardTable([], opponent_hand_size=10**9), "opponent_hand_size"),
    ],
)
def test_a_table_that_cannot_be_drawn_is_the_games_fault(table, words):
    hook = "    def card_table(self, view): return self.given"
    source = (GAMES / "kuhn.py").read_text() + hook
    game = from_source(source, "kuhn.py")
    game.own.given = table
    with pytest.raises(GameError, match=words):
        game.card_table({})


def test_a_seat_gets_only_its_own_notes_and_past_unnoticed_moves_they_keep_their_places():
    deals = [DealRecord(1, "", [], ["sneak", "sneak", "hide attic", *LOOKS], (0, 0))]
    notes = {(1, 5): "second look"}, {(1, 2): "quietly", (1, 3): "the attic"}

    def told(seat):
        [deal] = frames(load_game(GAMES / "lurk.py"), deals, "ab", seat=seat, notes=notes)["deals"]
        return [frame.get("note") for frame in deal["frames"][1:]]

    assert told(None) == [None, "quietly", "the attic", None, "second look"]
    assert told(0) == [None, None, "second look"]
