"""The expert: strong, repeatable, blind to hidden cards, and made by its own script."""

import subprocess
import sys
from collections import Counter
from itertools import islice
from random import Random

import numpy as np
import pytest

import upcard
from tests.sample_bots.positions import dealt, minimax, turn_at
from upcard.games import GAMES
from upcard.shipped import folder_of, load

bot = load("expert")
worlds = sys.modules["_upcard_expert_worlds"]
HOUSE_RULES = [
    "66:hand_size=11,target=1",
    "66:hand_size=1,deck_size=20,target=3,close=never",
    "hurricane:hand_size=18,target=1,scoring_suit=spades",
]


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    monkeypatch.setattr(bot, "EFFORT", 100)


def positions(game, rng):
    """States with a choice, from random play."""
    while True:
        state = dealt(game, rng)
        while not state.outcome:
            if len(state.legal_moves()) > 1:
                yield state.copy()
            state.apply(rng.choice([move for move in state.legal_moves() if str(move) != "close"]))


@pytest.mark.parametrize("game", ["66", "santase", "hurricane"])
def test_its_policy_alone_beats_greedy(game, monkeypatch):
    monkeypatch.setattr(bot, "EFFORT", 0)
    wins = [upcard.play("expert", "greedy", game, seed).winner == 0 for seed in range(12)]
    assert sum(wins) >= 9


@pytest.mark.parametrize("game", [*GAMES, *HOUSE_RULES])
def test_a_seeded_match_repeats(game):
    short = game if ":" in game else f"{game}:target=2"
    assert upcard.play("expert", "random", short, 1) == upcard.play("expert", "random", short, 1)


@pytest.mark.parametrize("game", GAMES)
def test_its_policy_sees_no_hidden_card_and_its_worlds_agree_with_the_view(game):
    rng, differed = Random(game), 0
    for state in islice(positions(game, rng), 40):
        turn = turn_at(game, state)
        guess, seat = bot.position_of(turn), turn.seat
        odds = dict.fromkeys(guess.state.hidden(seat), 0.0)
        dealt_again = worlds.deal_worlds(guess, odds, 3, np.random.default_rng(1))
        batch = bot.Batch([type(guess)(state, guess.stakes, guess.last), *dealt_again])
        assert (batch.view == batch.view[0]).all()
        assert all(world.state.view(seat) == turn.view for world in dealt_again)
        assert all(sorted(world.state.hidden(seat)) == sorted(odds) for world in dealt_again)
        differed += (batch.both_hands != batch.both_hands[0]).any()
    assert differed > 10


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_its_guesses_at_the_opponents_hand_beat_chance(game):
    match, rng, found = upcard.Match(f"{game}:target=30", 1), np.random.default_rng(1), Counter()
    while not match.outcome and found["turns"] < 500:
        state = match.state
        guess = bot.position_of(turn_at(game, state))
        last = dict(zip(match.deals[-1].seats, match.deals[-1].moves, strict=True))
        guess.last = [last.get(0), last.get(1)]
        batch = bot.Batch([guess])
        outputs = bot.networks_for(guess.name).policy(batch.view)
        odds, hand = bot.hunches(guess, batch, outputs), state.hands[1 - state.to_move]
        for name, weights in (("guessed", odds), ("chance", dict.fromkeys(odds, 0.0))):
            for world in worlds.deal_worlds(guess, weights, 10, rng):
                found[name] += len({*world.opponent_hand} & {*hand} & {*odds})
        found["turns"] += 1
        match.apply(guess.moves[batch.best(batch.log_policy(outputs))[0]])
    assert found["guessed"] > 1.03 * found["chance"]


@pytest.mark.parametrize("game", ["66", "santase", "schnapsen"])
def test_endgames_are_played_perfectly(game):
    endgames = (s for s in positions(game, Random(game)) if not s.stock and len(s.hands[0]) < 4)
    valued = ((s, {m: minimax(s, m, s.to_move) for m in s.legal_moves()}) for s in endgames)
    for state, values in islice((v for v in valued if len({*v[1].values()}) > 1), 15):
        assert values[bot.choose(turn_at(game, state))] == max(values.values())


def test_points_are_worth_what_they_do_for_the_match():
    def worths(game, score, *points):
        stakes = bot.position_of(turn_at(game, dealt(game, Random(1)), score=score)).stakes
        return [stakes.worth(each) for each in points]

    lose_3, lose_1, win_1, win_3 = worths("66", (0, 0), (0, 3), (0, 1), (1, 0), (3, 0))
    assert lose_3 < lose_1 < 0 < win_1 < win_3 == pytest.approx(-lose_3)
    lose_3, lose_1, win_1, win_3 = worths("66", (6, 0), (0, 3), (0, 1), (1, 0), (3, 0))
    assert lose_3 < lose_1 < 0 < win_1 == win_3
    # Both reach 16: Hurricane plays a decider, and Scopa counts the points.
    assert worths("hurricane", (15, 15), (3, 1), (4, 0)) == [0, pytest.approx(2.3, abs=0.7)]
    assert len({*worths("scopa", (10, 10), (3, 1), (4, 0))}) == 1


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_its_effort_follows_the_clock(game, monkeypatch):
    searches, real = [], bot.Search
    monkeypatch.setattr(bot, "Search", lambda *given: searches.append(real(*given)) or searches[-1])
    monkeypatch.setattr(bot, "EFFORT", 20)
    monkeypatch.setattr(sys.modules["_upcard_expert_playouts"], "perf_counter", lambda: 0)
    for move_ms in (0, 2000, 60_000):
        turn = turn_at(game, dealt(game, Random(1)), move_ms)
        assert bot.choose(turn) in turn.legal_moves
    none, long, longer = (search.spent for search in searches)
    assert none == 0 and 150 < long == longer <= 200


def test_past_its_deadline_it_answers_without_searching(monkeypatch):
    monkeypatch.setattr(bot, "perf_counter", lambda: -1e9)
    monkeypatch.setattr(bot.Search, "try_moves", None)
    turn = turn_at("66", dealt("66", Random(1)))
    assert bot.choose(turn) in turn.legal_moves


def test_it_plays_on_a_crowded_table():
    state, most = dealt("hurricane", Random(2)), 0
    while not state.outcome:
        turn = turn_at("hurricane", state)
        most = max(most, len(turn.legal_moves))
        assert bot.choose(turn) in turn.legal_moves
        state.apply(upcard.HurricaneMove(max(state.hands[state.to_move])))
    assert most > 500


@pytest.mark.parametrize("family", ["sixty_six", "hurricane"])
@pytest.mark.slow
def test_its_script_makes_weights_that_fit(family, tmp_path):
    script, file = folder_of("expert") / "train.py", tmp_path / "weights.npz"
    subprocess.run(
        [sys.executable, "-B", script, family, "--rounds=1", "--output", file], check=True
    )
    made, shipped = bot.Networks.load(file), bot.networks_for(family)
    for new, old in zip(made, shipped, strict=True):
        assert [layer.shape for layer in new] == [layer.shape for layer in old]
        assert all(np.isfinite(layer).all() for layer in new)


def test_it_is_named_like_any_shipped_bot_but_gives_way_to_a_folder(upcard):
    options = "--matches", 2, "--game", "hurricane:target=5", "--seed", 1
    rows = upcard.rows("league", "expert", "random", "--param", "expert.effort=50", *options)
    assert [(row["wins"], row["forfeits"]) for row in rows] == [(2, 0), (0, 0)]
    assert rows[0]["bot"].startswith("expert")

    upcard.run("new", "expert")
    strategy = upcard.folder / "expert" / "strategy.py"
    strategy.write_text("def choose(turn):\n    return 'no move'\n")
    rows = upcard.rows("league", "expert", "random", *options)
    assert {row["bot"]: row["forfeits"] for row in rows} == {"expert": 2, "random": 0}
