"""The learned bot: its weights play well, its arithmetic is right, and its training repeats."""

import importlib
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import upcard
from tests.harness import ROOT
from upcard.games import GAMES
from upcard.shipped import load

SAMPLE = ROOT / "sample_bots/learned"
BRISCOLA = ROOT / "sample_games/briscola.py"


@pytest.fixture(scope="module")
def own():
    """Its modules, by the bare names that they have for each other."""
    names = ("network", "ppo", "train")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SAMPLE)
        patch.setattr("os.environ", {})
        modules = {name: importlib.import_module(name) for name in names}
    for name in names:
        del sys.modules[name]
    return SimpleNamespace(**modules)


@pytest.fixture
def copy(tmp_path):
    """A user's copy with tiny rounds, in a folder named as people's are."""
    folder = shutil.copytree(SAMPLE, tmp_path / "Zoë's bot")
    script = folder / "train.py"
    text, count = re.subn(r"(?m)^(DECISIONS|TEST_MATCHES) = .*", r"\1 = 2", script.read_text())
    assert count == 2
    script.write_text(text)
    return folder


def python(folder, *args):
    return subprocess.run([sys.executable, *args], cwd=folder, capture_output=True, text=True)


def wins(player, opponent, game, pairs):
    return sum(
        (upcard.play(player, opponent, game, seed).winner == 0)
        + (upcard.play(opponent, player, game, seed).winner == 1)
        for seed in range(pairs)
    )


def test_the_shipped_weights_beat_greedy_in_three_matches_of_five():
    assert wins("learned", "greedy", "66", 40) >= 48


@pytest.mark.parametrize("game", [*(name for name in GAMES if name != "66"), "66:target=3"])
def test_it_beats_random_at_the_other_games_and_house_rules(game):
    assert wins("learned", "random", game, 2) >= 3


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_a_batch_gives_the_moves_that_its_turns_get_one_by_one(game):
    bot, turns = load("learned"), []

    def watched(turn):
        turns.append(turn)
        return turn.rng.choice(turn.legal_moves)

    upcard.play(watched, watched, game, 0)
    assert bot.choose_batch(turns) == [*map(bot.choose, turns)]


def test_it_says_how_to_teach_it_a_game_that_it_does_not_know():
    with pytest.raises(LookupError, match=r"has not learned briscola\. Run its train\.py"):
        upcard.play("learned", "random", BRISCOLA)


def test_weights_for_other_features_are_refused(own, tmp_path):
    np.savez(tmp_path / "66.npz", version=0)
    with pytest.raises(ValueError, match=r"Run train\.py again"):
        own.network.load(tmp_path / "66.npz")


def test_the_gradients_are_those_of_the_stated_loss(own):
    ppo, rng, rows = own.ppo, np.random.default_rng(0), 40
    shapes = own.network.untrained(5, 4, 3, rng)
    weights = {name: rng.normal(size=array.shape) for name, array in shapes.items()}
    observations, actions = rng.normal(size=(rows, 5)), rng.integers(3, size=rows)
    masks, taken = rng.integers(2, size=(rows, 3)), (np.arange(rows), actions)
    masks[taken] = 1
    shift, advantages, targets = rng.normal(size=(3, rows))
    before = ppo.log_softmax(own.network.forward(weights, observations, masks)[1])[taken]
    before += shift / 3

    def loss():
        hidden, logits = own.network.forward(weights, observations, masks)
        logs = ppo.log_softmax(logits)
        ratio = np.exp(logs[taken] - before)
        clipped = ratio.clip(1 - ppo.CLIP, 1 + ppo.CLIP)
        gain = np.minimum(ratio * advantages, clipped * advantages)
        entropy = -(np.exp(logs) * logs).sum(axis=1)
        return np.mean(
            (hidden @ weights["value"] - targets) ** 2 / 2 - gain - ppo.ENTROPY * entropy
        )

    found = ppo.gradients(weights, observations, masks, actions, before, advantages, targets)
    for name, array in weights.items():
        for place in np.ndindex(array.shape):
            low = loss()
            array[place] += 1e-7
            assert (loss() - low) / 1e-7 == pytest.approx(found[name][place], abs=1e-4)


def test_a_result_reaches_back_through_its_own_deal_only(own, monkeypatch):
    monkeypatch.setattr(own.ppo, "LAMBDA", 0.5)
    rewards, values = np.array([2.0, 2, 2, -1, -1]), np.array([9.0, 4, 0, 9, 3])
    last = np.array([False, False, True, False, True])
    assert own.ppo.returns(rewards, last, values).tolist() == [2.5, 1, 2, 1, -1]


def test_a_little_self_play_teaches_it_to_stop_when_it_has_won(own):
    rng, encoding = np.random.default_rng(0), upcard.learn.encoding("66")
    weights = own.network.untrained(len(encoding.features), 32, len(encoding.actions), rng)
    adam, stop = own.ppo.Adam(weights), encoding.actions.index("stop")

    def chance_of_stopping(seen):
        rows = seen.masks[:, stop] == 1
        logits = own.network.forward(weights, seen.observations[rows], seen.masks[rows])[1]
        return np.exp(own.ppo.log_softmax(logits))[:, stop].mean()

    first = own.train.self_play(weights, "66", 0)
    untrained = chance_of_stopping(first)
    for seed in (1, 2, 3):
        own.ppo.improve(weights, own.train.self_play(weights, "66", seed), adam, 0.01, rng)
    assert chance_of_stopping(first) > untrained + 0.05


def test_a_seed_fixes_the_weights_on_any_number_of_cores(copy):
    def trained(*options):
        done = python(copy, "train.py", "--game", "santase:target=2", "--rounds", "2", *options)
        assert done.returncode == 0, done.stderr
        return (copy / "weights/santase.npz").read_bytes()

    assert trained("--jobs", "1") == trained("--jobs", "2") != trained("--jobs", "1", "--seed", "1")
    assert (copy / "weights/66.npz").read_bytes() == (SAMPLE / "weights/66.npz").read_bytes()


def test_it_can_be_taught_a_plug_in_game_that_has_features(copy):
    shutil.copy(BRISCOLA, copy)
    done = python(copy, "train.py", "--game", "briscola.py", "--rounds", "1", "--jobs", "1")
    assert 'add games = ["briscola"]' in done.stdout, done.stderr
    code = "import bot, upcard; print(upcard.play(bot.choose, 'random', 'briscola.py').score)"
    assert re.fullmatch(r"\(\d+, \d+\)\n", python(copy, "-c", code).stdout)


@pytest.mark.parametrize(
    ("option", "said"),
    [("--game=santas", "santase"), ("--game=66:target=x", "target"), ("--rounds=0", "from 1")],
)
def test_bad_options_are_refused_before_any_training(own, option, said, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["train.py", option])
    with pytest.raises(SystemExit, match="2"):
        own.train.main()
    assert said in capsys.readouterr().err.partition("error:")[2]


def test_new_copies_it_under_the_folders_name(upcard):
    assert "mine/train.py\n" in upcard.run("new", "mine", "--from", "learned").stdout
    mine = upcard.folder / "mine"
    assert 'name = "mine"' in (mine / "bot.toml").read_text()
    assert (mine / "weights/66.npz").read_bytes() == (SAMPLE / "weights/66.npz").read_bytes()
    assert 'Did you mean "learned"?' in upcard.refusal("new", "other", "--from", "learnt")
    assert "in Python" in upcard.refusal("new", "other", "--from", "learned", "--lang", "go")
    assert not (upcard.folder / "other").exists()
