"""Turns as vectors, and moves as actions."""

import hashlib
import json
import subprocess
import sys
from random import Random

import numpy as np
import pytest

import upcard
from tests.games.house_rules import EXTREMES, random_house_rules
from tests.harness import ROOT
from upcard import Card, Suit, learn
from upcard.games import GAMES
from upcard.games.cards import parse_cards
from upcard.turn import parse_turn
from upcard.wire.turns import TurnWriter

BRISCOLA = str(ROOT / "sample_games/briscola.py")


def turn_of(match, state=None):
    state = state or match.state
    writer = TurnWriter.for_deal(match, match_id=1, move_time_ms=1000)
    return parse_turn(writer.turn(state, state.legal_moves(), 0, bytes(4)))


def positions(game, seed=1, moves=150):
    """A match after each of so many moves. Only `Random.random` is the same in every Python."""
    rng = Random(seed)
    cards = upcard.Match(game).game.cards

    def new_match():
        return upcard.Match(
            game, dealer=0, decks=lambda _: sorted(cards, key=lambda _: rng.random())
        )

    match = new_match()
    for _ in range(moves):
        yield match
        legal = sorted(match.legal_moves, key=str)
        match.apply(legal[int(rng.random() * len(legal))])
        if match.outcome:
            match = new_match()


def features(turn, observation=None):
    values = learn.encode(turn) if observation is None else observation
    return dict(zip(learn.encoding(turn).features, values.tolist(), strict=True))


def group(values, name):
    return {key.split()[1] for key, value in values.items() if value and key.startswith(f"{name} ")}


def allowed(turn, mask):
    return {learn.encoding(turn).actions[action] for action in np.flatnonzero(mask)}


def reachable(turn, taken=()):
    """The move at the end of every path through the masks."""
    making = learn.decision(turn)
    for action in taken:
        if (move := making.take(action)) is not None:
            return {move}
    return set().union(*(reachable(turn, (*taken, a)) for a in np.flatnonzero(making.mask())))


def hurricane(hand, table):
    match = upcard.Match("hurricane", seed=1)
    state = match.state
    state.hands[state.to_move], state.table = sorted(parse_cards(hand)), sorted(parse_cards(table))
    return turn_of(match)


PINNED = {
    "66": "8a97d42545762c97",
    "hurricane": "6da275150ba65d06",
    "schnapsen": "a61b78e1ae78ff6a",
    "santase": "cd13ea27008cc563",
    "scopa": "83800623b798350b",
}


@pytest.mark.parametrize("game", GAMES)
def test_version_1_never_changes(game):
    """Users' trained weights depend on every number. A new layout is a new version, beside this."""
    names = learn.encoding(game)
    digest = hashlib.sha256(json.dumps([names.features, names.actions]).encode())
    for match in positions(game, moves=400):
        turn = turn_of(match)
        for move in sorted(turn.legal_moves, key=str)[-2:]:
            for observation, mask, action in learn.examples(turn, move):
                digest.update(
                    observation.astype("<f4").tobytes() + mask.tobytes() + bytes([action])
                )
    assert (learn.VERSION, digest.hexdigest()[:16]) == (1, PINNED[game])


@pytest.mark.parametrize("game", [*GAMES, *EXTREMES, *random_house_rules(6, seed=1), BRISCOLA])
def test_the_masks_lead_to_every_legal_move_and_no_other(game):
    names = learn.encoding(game)
    for match in positions(game, moves=60):
        turn = turn_of(match)
        observation = learn.encode(turn)
        assert observation.dtype == np.float32 and observation.shape == (len(names.features),)
        assert 0 <= observation.min() < observation.max() <= 1
        assert learn.action_mask(turn).shape == (len(names.actions),)
        if len(turn.legal_moves) < 30:
            assert reachable(turn) == set(turn.legal_moves)


def test_every_capture_of_a_crowded_table_can_be_expressed():
    turn = hurricane("KH 5S", "AC AD AH AS 2C 2D 2H 3C 4D 7C")
    assert len(turn.legal_moves) > 80 and max(len(move.takes) for move in turn.legal_moves) == 7
    for move in turn.legal_moves:
        actions = iter(example.action for example in learn.examples(turn, move))
        assert learn.decide(turn, lambda *_, actions=actions: next(actions)) == move


def test_a_capture_asks_only_for_what_is_a_choice():
    turn = hurricane("6H 4S", "AC 2H 2S 3D")
    actions, making = learn.encoding(turn).actions, learn.decision(turn)
    assert allowed(turn, making.mask()) == {"lay 60", "lay 43", "capture 60", "capture 43"}
    assert making.take(actions.index("capture 60")) is None
    seen = features(turn, making.observation())
    assert (group(seen, "playing"), group(seen, "taking")) == ({"60"}, {"A1", "32"})
    assert allowed(turn, making.mask()) == {"take 20", "take 23"}
    assert str(making.take(actions.index("take 20"))) == "6H takes AC 2H 3D"


def test_a_position_of_66_reads_as_its_names_say():
    first, second = "AH KC TS 9S JD QD", "TH AC QS KS 9D 9C"
    dealt = [card for pair in zip(first.split(), second.split(), strict=True) for card in pair]
    rest = [card for card in map(str, GAMES["66"].cards) if card not in [*dealt, "JS"]]
    match = upcard.Match("66", decks=[" ".join([*dealt, "JS", *rest])], dealer=1)
    match.play("KC")
    turn = turn_of(match)
    seen = features(turn)
    assert group(seen, "hand") == {"T3", "A1", "Q0", "K0", "92", "91"}
    assert (group(seen, "lead"), group(seen, "turned")) == ({"K1"}, {"J0"})
    assert group(seen, "beats_lead") == {"A1", "Q0", "K0"}
    assert group(seen, "highest") == {"A1"}
    assert len(group(seen, "unseen")) == 16
    assert seen["following"] == seen["stock_open"] == seen["stock_size"] == 1
    assert seen["lead_points"] == pytest.approx(4 / 11)
    match.play("AC")
    turn = turn_of(match)
    assert features(turn)["points"] == pytest.approx(15 / 66)
    assert {"marriage K0", "marriage Q0", "close"} < allowed(turn, learn.action_mask(turn))


def test_trumps_come_first_whichever_suit_they_are():
    deck = upcard.Match("66", seed=2).deals[0].deck
    trump, vectors = deck[12].suit, set()
    for suit in Suit:
        new = dict(
            zip([s for s in Suit if s != trump], [s for s in Suit if s != suit], strict=True)
        )
        cards = [Card.of(card.rank, new.get(card.suit, suit)) for card in deck]
        vectors.add(learn.encode(turn_of(upcard.Match("66", decks=[cards], dealer=0))).tobytes())
    assert len(vectors) == 1


@pytest.mark.parametrize("game", [*GAMES, BRISCOLA])
def test_hidden_cards_do_not_change_a_vector_or_a_mask(game):
    rng, changed = Random(1), 0
    for match in positions(game, moves=80):
        turn = turn_of(match)
        other = turn.sample(rng)
        changed += other.hands != match.state.hands
        assert np.array_equal(learn.encode(turn_of(match, other)), learn.encode(turn))
        assert np.array_equal(learn.action_mask(turn_of(match, other)), learn.action_mask(turn))
    assert changed > 40


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (42, r"action 42 \(exchange\) is not legal now"),
        (-1, "action -1 is not legal now"),
        (0.5, "0.5 is no action"),
        (None, "None is no action"),
    ],
)
def test_a_policy_that_ignores_the_mask_is_told(answer, words):
    with pytest.raises(upcard.IllegalMove, match=words):
        learn.decide(turn_of(upcard.Match("66", seed=1)), lambda observation, mask: answer)


def test_a_view_is_not_taken_for_a_turn():
    with pytest.raises(TypeError, match="a SixtySixView is no turn"):
        learn.encode(upcard.Match("66").view(0))


def test_an_illegal_move_has_no_examples():
    with pytest.raises(upcard.IllegalMove, match="stop: that is not among the legal moves"):
        learn.examples(turn_of(upcard.Match("66", seed=1)), "stop")


def test_a_bot_needs_only_numpy_and_an_environment_names_what_to_install():
    script = """
import sys
sys.modules.update(gymnasium=None, pettingzoo=None)
import upcard
from upcard import learn

upcard.play(lambda turn: learn.decide(turn, lambda _, mask: mask.argmax()), "random")
learn.env("66")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1] == (
        "ModuleNotFoundError: upcard.learn needs gymnasium and pettingzoo. "
        "In this Python, run: python -m pip install gymnasium pettingzoo"
    )
