import json
import pickle
import random
import runpy
import subprocess
import sys
from collections import Counter

import pytest
from google.protobuf import json_format

import upcard as sdk
from tests.harness import ROOT
from upcard.results import deal_result
from upcard.turn import parse_turn
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard.wire.turns import TurnWriter

KUHN, SEALED = (ROOT / "tests/plugins/games" / name for name in ("kuhn.py", "sealed.py"))

WITH_SAMPLE = """
    @staticmethod
    def sample(view, seat, rng):
        deck = rng.sample([card for card in "JQK" if card != view["card"]], 2)
        deck.insert(seat, view["card"])
        state = KuhnState(deck, (seat + len(view["moves"]) + 1) % 2)
        for move in view["moves"]:
            state.apply(move)
        return state
"""


def at_random(turn):
    return turn.rng.choice(turn.legal_moves)


def turns_of(game, seed=1):
    turns = []

    def choose(turn):
        turns.append(turn)
        return at_random(turn)

    return turns, sdk.play(choose, choose, game, seed)


def facts(turn):
    return type(turn), turn.view, turn.legal_moves, turn.history, turn.score, turn.opponent_score


def test_a_turn_has_json_texts_and_signed_scores():
    turns, match = turns_of(KUHN)
    assert min(turn.score for turn in turns) < 0
    for turn in turns:
        deal, before = match.deals[turn.deal - 1], match.deals[: turn.deal - 1]
        assert isinstance(turn, sdk.GenericTurn) and turn.game == "kuhn"
        assert turn.history == deal.moves[: len(turn.history)]
        assert turn.view == {"card": deal.deck[turn.seat], "moves": [m for _, m in turn.history]}
        assert turn.legal_moves in (["check", "bet"], ["fold", "call"])
        assert turn.score == sum(d.points[turn.seat] for d in before) == -turn.opponent_score


def test_a_class_an_instance_and_a_path_are_the_same_game():
    kind = runpy.run_path(str(KUHN))["Kuhn"]
    games = [kind, kind(), KUHN, str(KUHN)]
    first, *others = (sdk.play(at_random, at_random, game, seed=3) for game in games)
    assert len(first.deals) == 10 and others == [first] * 3
    for game in games:
        match = sdk.Match(game, seed=3)
        for deal in first.deals:
            for _, move in deal.moves:
                match.play(move)
        assert match.outcome == (first.winner, first.score)


def test_a_turn_survives_pickling_and_a_file(tmp_path):
    turn = next(turn for turn in turns_of(KUHN)[0] if turn.score < 0 and turn.history)
    message = pb.Turn.FromString(turn._message.SerializeToString())
    (tmp_path / "turn.json").write_text(json_format.MessageToJson(message))
    assert facts(sdk.load_turn(tmp_path / "turn.json")) == facts(turn)
    assert facts(pickle.loads(pickle.dumps(turn))) == facts(turn)


def test_a_turn_with_an_unknown_view_says_to_upgrade(tmp_path):
    later = {"game": "skat", "skat": {}, "legalMoves": [{"notation": "pass"}]}
    (tmp_path / "turn.json").write_text(json.dumps(later))
    with pytest.raises(ValueError, match=r'turn of "skat" has no view.*Upgrade the SDK'):
        sdk.load_turn(tmp_path / "turn.json")
    with pytest.raises(ValueError, match="Upgrade the SDK"):
        parse_turn(pb.Turn(game="skat").SerializeToString())


def sealed_bid(bid, dealer):
    match = sdk.Match(SEALED, decks=["5"], dealer=dealer)
    state, writer = match.state, TurnWriter.for_deal(match, match_id=1, move_time_ms=1000)
    writer.played(1 - dealer, match.play(bid))
    return match, state, writer


@pytest.mark.parametrize("dealer", [0, 1])
def test_no_byte_of_the_other_seats_turn_depends_on_a_sealed_move(dealer):
    sent = set()
    for bid in range(1, 7):
        match, state, writer = sealed_bid(f"bid {bid}", dealer)
        sent.add(writer.turn(state, match.legal_moves, 1000, bytes(4)))
    (only,) = sent
    assert parse_turn(only).history == [(1 - dealer, "bid")]


def test_a_deals_result_has_signed_points_the_final_view_and_the_seats_own_history():
    match, state, writer = sealed_bid("bid 3", dealer=1)
    writer.played(1, match.play("bid 2"))
    data = writer.result(1, state.outcome.points)
    response = pb.PlayResponse(deal_results=[pb.DealResult.FromString(data)])
    (message,) = raw_messages.PlayResponse.FromString(response.SerializeToString()).deal_results
    for result in (deal_result(message), pickle.loads(pickle.dumps(deal_result(message)))):
        assert isinstance(result, sdk.DealResult)
        assert (result.points, result.opponent_points) == (-2, 2)
        assert result.history == [(0, "bid"), (1, "bid 2")]
        assert result.view == {"prize": 5, "first_bid": "bid 3"}


def test_sample_says_what_it_lacks(tmp_path):
    with pytest.raises(sdk.GameError, match=r"has no sample\(view, seat, rng\)"):
        turns_of(SEALED)[0][0].sample(random.Random(0))
    (tmp_path / "turn").write_bytes(pickle.dumps(turns_of(KUHN)[0][0]))
    code = "import pickle; pickle.load(open('turn', 'rb')).sample()"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert "does not have the rules of kuhn. Put the game's file beside it" in done.stderr


def test_a_real_bot_samples_and_hears_signed_results_under_a_house_rule(upcard):
    upcard.write("kuhn.py", KUHN.read_text() + WITH_SAMPLE)
    setup = """
        import json, kuhn
        from upcard.wire.answers import answer_request

        # A move of the game's own, which equals a move of Hurricane that has been remembered.
        class Own(tuple):
            def __str__(self):
                return self.text
        known = upcard.HurricaneMove(upcard.Card("AH"), ())
        answer_request(known, 0)
    """
    body = """
        state = turn.sample()
        assert (state.view(turn.seat), state.legal_moves()) == (turn.view, turn.legal_moves)
        move = Own(known)
        move.text = turn.rng.choice(turn.legal_moves)
        return move
    """
    run = """
        out = open(f"heard-{os.getpid()}", "w", buffering=1)
        tell = lambda *facts: print(json.dumps(facts), file=out)
        upcard.run(
            choose,
            on_deal_end=lambda r: tell(r.points, r.opponent_points, r.view["card"]),
            on_match_end=lambda r: tell(r.score, r.opponent_score, r.forfeit),
        )
    """
    bot = upcard.bot("me", body, setup, run)
    upcard.run("league", bot, "random", "--game", "kuhn.py:deals=3", "--matches", 6, "--seed", 1)
    files = upcard.folder.glob("heard-*")
    heard = Counter(tuple(json.loads(line)) for f in files for line in f.read_text().splitlines())
    expected = Counter()
    for match in upcard.rows("matches", "--deals"):
        me = match["bots"].index("me")
        expected[match["score"][me], match["score"][1 - me], None] += 1
        for deal in match["deals"]:
            expected[deal["points"][me], deal["points"][1 - me], deal["deck"][me]] += 1
    assert heard == expected and heard.total() == 24 and min(heard, key=lambda f: f[0])[0] < 0
