"""The PettingZoo and Gymnasium environments."""

import json
import pickle
from copy import deepcopy
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils.wrappers import TerminateIllegalWrapper

import upcard
from tests.games.house_rules import EXTREMES
from tests.harness import ROOT
from upcard import Match, learn
from upcard.games import GAMES

BRISCOLA = str(ROOT / "sample_games/briscola.py")
EVERY_KIND = [*GAMES, *EXTREMES, BRISCOLA, f"{BRISCOLA}:target=1"]


def policy(observation, mask):
    """Plays at random, but always the same for the same vector."""
    return Random(observation.tobytes()).choice(np.flatnonzero(mask))


def recorder(seen):
    def recording(observation, mask):
        seen.append((observation.tobytes(), mask.tobytes()))
        return policy(observation, mask)

    return recording


def run_two_seats(env, act=policy):
    rewards = {}
    for agent in env.agent_iter():
        seen, rewards[agent], terminated, _, _ = env.last()
        env.step(None if terminated else act(seen["observation"], seen["action_mask"]))
    return rewards["player_0"], rewards["player_1"]


def run_one_seat(env, seed=None, act=policy):
    (observation, info), terminated, total = env.reset(seed=seed), False, 0
    while not terminated:
        assert np.array_equal(env.action_masks(), info["action_mask"])
        observation, reward, terminated, _, info = env.step(act(observation, info["action_mask"]))
        assert observation in env.observation_space and not info["illegal"]
        total += reward
    return total, info["seat"]


# PettingZoo spares its own card games these three warnings by name.
@pytest.mark.filterwarnings(
    "error",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",
)
@pytest.mark.parametrize("episode", ["deal", "match"])
@pytest.mark.parametrize("game", EVERY_KIND)
def test_pettingzoo_accepts_it(game, episode):
    api_test(learn.env(game, episode=episode), num_cycles=50)
    seed_test(lambda: learn.env(game, episode=episode), num_cycles=30)


def test_pettingzoo_accepts_its_rendering(capsys):
    render_test(lambda render_mode=None: learn.env("hurricane", render_mode=render_mode))
    assert "table: (" in capsys.readouterr().out


@pytest.mark.filterwarnings("error", "ignore:.*A random legal action is taken")
@pytest.mark.parametrize("episode", ["deal", "match"])
@pytest.mark.parametrize("game", EVERY_KIND)
def test_gymnasium_accepts_it(game, episode):
    check_env(learn.gym_env(game, "random" if BRISCOLA in game else "greedy", episode=episode))


@pytest.mark.parametrize("game", ["66", "hurricane:target=5", BRISCOLA])
def test_two_seats_see_and_score_what_bots_do_in_play(game):
    live, trained = [], []

    def choose(turn):
        return learn.decide(turn, recorder(live))

    played = upcard.play(choose, choose, game, seed=3)
    env, rewards = learn.env(game), []
    for number in range(len(played.deals)):
        env.reset(seed=None if number else 3)
        rewards.append(run_two_seats(env, recorder(trained)))
    assert trained == live
    assert rewards == [(a - b, b - a) for a, b in (deal.points for deal in played.deals)]

    env, trained = learn.env(game, episode="match"), []
    env.reset(seed=3)
    assert run_two_seats(env, recorder(trained)) == [(1, -1), (-1, 1)][played.winner]
    assert trained == live


@pytest.mark.parametrize("game", ["santase", "scopa", BRISCOLA])
def test_an_opponent_gets_the_turns_that_play_would_send(game):
    def opponent(turn):
        turns.append(turn.__reduce__()[1])
        return turn.rng.choice(turn.legal_moves)

    seats = set()
    for seed in range(3):
        turns, trained, live = [], [], []
        env = learn.gym_env(game, opponent, episode="match")
        reward, seat = run_one_seat(env, seed, recorder(trained))
        in_env, turns = turns, []
        players = [lambda turn, live=live: learn.decide(turn, recorder(live)), opponent]
        played = upcard.play(*(players[::-1] if seat else players), game, seed)
        assert (in_env, trained) == (turns, live)
        assert reward == (1 if played.winner == seat else -1)
        seats.add(seat)
    assert seats == {0, 1}


def test_a_bot_over_grpc_gets_the_vectors_of_the_environment(upcard, monkeypatch):
    setup = """
        import json, random, numpy as np
        from upcard import learn
        out = open(f"seen-{os.getpid()}", "w", buffering=1)
    """
    body = """
        def policy(observation, mask):
            print(json.dumps([observation.tobytes().hex(), mask.tobytes().hex()]), file=out)
            return random.Random(observation.tobytes()).choice(np.flatnonzero(mask))
        return learn.decide(turn, policy)
    """
    bot = upcard.bot("net", body, setup)
    games = ["--game", "66", "--game", "hurricane:target=6,scoring_suit=clubs"]
    upcard.run("league", bot, f"twin={bot}", *games, "--matches", 2, "--move-time", "30s")
    files = upcard.folder.glob("seen-*")
    lines = [line for file in files for line in file.read_text().splitlines()]
    live, trained = [tuple(map(bytes.fromhex, json.loads(line))) for line in lines], []
    for match in upcard.rows("matches", "--deals"):
        decks = [deal["deck"] for deal in match["deals"]]
        dealt = Match(match["game"], decks=decks, dealer=match["deals"][0]["dealer"])
        monkeypatch.setattr("upcard.learn.episodes.Match", lambda *_, dealt=dealt: dealt)
        env = learn.env(match["game"], episode="match")
        env.reset()
        run_two_seats(env, recorder(trained))
    assert len(live) > 200 and sorted(trained) == sorted(live)


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_hidden_cards_do_not_change_what_either_agent_observes(game):
    env, rng, changed = learn.env(game), Random(1), 0
    env.reset(seed=1)
    while not any(env.terminations.values()):
        for seat, agent in enumerate(env.agents):
            other = deepcopy(env)
            state = other._episodes.state
            world = GAMES[game].sample(state.view(seat), seat, rng)
            changed += world.hands != state.hands
            state.hands, state.stock = world.hands, world.stock
            # So that the view is taken again, from the changed state.
            other._episodes.moved()
            assert data_equivalence(other.observe(agent), env.observe(agent), exact=True)
        mover = env.agent_selection
        while env.agent_selection == mover and not env.terminations[mover]:
            seen = env.last()[0]
            env.step(policy(seen["observation"], seen["action_mask"]))
    assert changed > 10


def test_a_seed_fixes_the_episodes_that_follow_it_too():
    def episodes(seed):
        env, seen = learn.gym_env("66", "random"), []
        for number in range(15):
            run_one_seat(env, None if number else seed, recorder(seen))
        return seen

    assert episodes(1) == episodes(1) != episodes(2)


def test_an_illegal_action_changes_nothing_or_ends_the_episode_in_pettingzoos_wrapper():
    env = learn.env("66")
    env.reset(seed=1)
    before = env.last()
    with pytest.raises(upcard.IllegalMove, match="exchange"):
        env.step(42)
    assert data_equivalence(env.last(), before)
    env = TerminateIllegalWrapper(env, illegal_reward=-3)
    env.reset(seed=1)
    assert sorted(run_two_seats(env, lambda *_: 42)) == [-3, 0]


def test_gymnasium_replaces_an_illegal_action_and_warns_once():
    env = learn.gym_env("66")
    env.reset(seed=1)
    with pytest.warns(UserWarning, match="exchange.*random legal action") as caught:
        assert env.step(42)[4]["illegal"] and env.step(42)[4]["illegal"]
    assert len(caught) == 1
    with pytest.raises(upcard.IllegalMove, match="action 43"):
        env.step(43)


def test_a_step_outside_an_episode_asks_for_a_reset():
    one, two = learn.gym_env(), learn.env()
    for _ in range(2):
        for env in (one, two):
            with pytest.raises(ResetNeeded, match=r"Call reset\(\)"):
                env.step(0)
        run_one_seat(one)
        two.reset()
        run_two_seats(two)


def by_history(turn):
    return Random(str(turn.history) + str(turn.rng.random())).choice(turn.legal_moves)


@pytest.mark.parametrize("game", ["66", "hurricane:target=3"])
def test_a_pickled_environment_goes_on_as_the_original_does(game):
    env = learn.gym_env(game, by_history, episode="match")
    (observation, info), terminated = env.reset(seed=1), False
    while not terminated:
        other, action = pickle.loads(pickle.dumps(env)), policy(observation, info["action_mask"])
        observation, _, terminated, _, info = result = env.step(action)
        assert data_equivalence(other.step(action), result, exact=True)


def test_it_runs_in_a_vector_of_environments():
    envs = gymnasium.vector.SyncVectorEnv([lambda: learn.gym_env("66", "greedy")] * 3)
    observations, infos = envs.reset(seed=1)
    ended = 0
    for _ in range(40):
        observations, _, terminated, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        ended += terminated.sum()
    assert observations.shape == (3, 287) and ended > 6


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"game": "67"}, 'no game is called "67"'),
        ({"opponent": "gredy"}, "no shipped bot 'gredy'"),
        ({"episode": "round"}, 'Give "deal" or "match"'),
        ({"render_mode": "rgb_array"}, 'Give "ansi" or "human"'),
        ({"game": BRISCOLA, "opponent": "greedy"}, "greedy does not play briscola"),
    ],
)
def test_a_bad_argument_is_refused_with_the_fix(arguments, words):
    with pytest.raises(ValueError, match=words):
        learn.gym_env(**arguments)
