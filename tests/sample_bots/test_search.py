"""The search bot: strong, repeatable, exact in endgames, and bounded in effort."""

import os
from random import Random

import pytest
from strength import mirrored_matches

import upcard
from tests.sample_bots.positions import dealt, minimax, turn_at
from upcard.games import GAMES
from upcard.shipped import as_choose

search, greedy = as_choose("search"), as_choose("greedy")


@pytest.fixture
def listed(monkeypatch):
    """The length of every list of moves that a state hands out: the bot's effort, as a count."""
    lengths = []
    for kind in (upcard.SixtySixState, upcard.HurricaneState):

        def legal_moves(state, real=kind.legal_moves):
            moves = real(state)
            lengths.append(len(moves))
            return moves

        monkeypatch.setattr(kind, "legal_moves", legal_moves)
    return lengths


@pytest.mark.parametrize("game", ["66", "hurricane"])
@pytest.mark.slow
def test_beats_greedy(game):
    wins = [won for seed in range(6) for won in mirrored_matches(search, greedy, game, seed)]
    assert sum(wins) >= 0.7 * len(wins)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_a_seeded_match_repeats(game):
    assert upcard.play(search, greedy, game, 1) == upcard.play(search, greedy, game, 1)


@pytest.mark.parametrize("game", GAMES)
def test_endgames_are_played_perfectly(game):
    rng, mattered = Random(game), 0
    while mattered < 15:
        state = dealt(game, rng)
        while not state.outcome and (state.stock or sum(map(len, state.hands)) > 5):
            state.apply(rng.choice(state.legal_moves()))
        values = {move: minimax(state, move, state.to_move) for move in state.legal_moves()}
        if len(set(values.values())) > 1:
            mattered += 1
            assert values[search(turn_at(game, state))] == max(values.values())


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_with_no_time_it_answers_without_searching(game, listed):
    turn = turn_at(game, dealt(game, Random(1)), move_ms=0)
    listed.clear()
    assert search(turn) in turn.legal_moves
    assert len(listed) == 1


def test_effort_is_bounded_on_a_crowded_table(listed):
    state, most = dealt("hurricane", Random(2)), 0
    while not state.outcome:
        turn = turn_at("hurricane", state)
        most = max(most, len(turn.legal_moves))
        listed.clear()
        assert search(turn) in turn.legal_moves
        assert sum(listed) < 20_000
        state.apply(upcard.HurricaneMove(max(state.hands[state.to_move])))
    assert most > 500


def test_plays_a_league_as_a_shipped_bot(upcard):
    options = "--matches", 4, "--game", "hurricane", "--seed", 1
    rows = upcard.rows("league", "search", "random", *options)
    results = [(row["bot"], row["wins"], row["forfeits"]) for row in rows]
    assert results == [("search", 4, 0), ("random", 0, 0)]


@pytest.mark.slow
def test_the_rdeep_benchmark_plays_by_the_peers_rules():
    if os.environ.get("CI") != "true":
        pytest.importorskip("schnapsen", reason="needs `pip install --no-deps schnapsen==0.0.5`")
    from rdeep import mirrored_deals

    offered = []

    def checked(turn):
        # Our engine, given the adapter's view, allows every move that theirs offers.
        assert set(turn.legal_moves) <= set(turn.sample(Random(0)).legal_moves())
        offered.extend(turn.legal_moves)
        return search(turn)

    def chance(turn):
        return turn.rng.choice(turn.legal_moves)

    def wins(choose):
        return sum(sum(mirrored_deals(choose, seed)) for seed in range(8))

    # Of 16 deals. If the adapter garbled the view, searching would be no better than chance.
    assert wins(checked) >= 9 > 4 >= wins(chance)
    assert any(move.marriage for move in offered) and any(move.exchange for move in offered)
