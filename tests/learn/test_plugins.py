"""What a plug-in game must supply to be trained on."""

import re

import numpy as np
import pytest
from pettingzoo.test import api_test

import upcard
from tests.harness import ROOT
from upcard import learn

GUIDE = (ROOT / "docs/new-game.md").read_text()
DARE = re.search(r"Save this as `dare.py`:\n\n```python\n(.*?)```", GUIDE, re.S)[1]
ADDITION = re.search(r"# As before.\n(.*?)```", GUIDE, re.S)[1]


@pytest.fixture
def dare(tmp_path):
    def written(*changes):
        source = f"{DARE}\n{ADDITION}"
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "dare.py").write_text(source)
        return str(tmp_path / "dare.py")

    return written


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_guides_addition_makes_its_game_an_environment(dare):
    api_test(learn.env(dare()), num_cycles=10)
    env = learn.gym_env(dare(), lambda turn: "fold")
    observation, info = env.reset(seed=1)
    assert learn.encoding(dare()).actions == ("stay", "fold")
    assert observation.shape == (9,) and observation.sum() == 1 and info["action_mask"].all()
    assert env.step(0)[1:3] == (2, True)


def test_a_game_without_features_is_told_what_to_add(dare):
    with pytest.raises(ValueError, match=r"dare has no features. Add features\(self, view\)"):
        learn.env(dare((ADDITION, "")))


RETURNED = re.search("return .*", ADDITION)[0]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (RETURNED, "return None", "features returned None. It must return a flat list"),
        (RETURNED, "return [[0, 1]]", "must return a flat list"),
        (RETURNED, "return [0] * 100_001", "1 to 100,000 numbers"),
        (RETURNED, "return [0, 7]", "feature 1 is 7. Scale it"),
        (RETURNED, "return [float('nan')]", "feature 0 is nan"),
        (RETURNED, "return [0] * len(view)", "1 numbers for one view and 2 for another"),
        (RETURNED, "return view['hand']", r"dare.py, line \d+, in features: KeyError"),
        ('all_moves = ["stay", "fold"]', "", "the legal move 'stay' is not in all_moves"),
        ('all_moves = ["stay", "fold"]', "all_moves = {'stay', 'fold'}", "needs all_moves: a list"),
        ('all_moves = ["stay", "fold"]', "all_moves = range(10_001)", "over 10,000 moves"),
    ],
)
def test_a_fault_in_the_features_is_named(dare, old, new, words):
    with pytest.raises(upcard.GameError, match=words):
        env = learn.gym_env(dare((old, new)))
        env.reset(seed=1)
        env.step(0)


def test_a_house_rules_options_do_not_reach_the_features_since_a_bot_has_none(dare):
    game = dare((RETURNED, "return [self.deals / 100]"), ("class Dare(", "class Brief("))
    in_env, _ = learn.gym_env(f"{game}:deals=1").reset()
    live = []
    upcard.play(lambda turn: live.append(learn.encode(turn)) or "stay", "random", f"{game}:deals=1")
    assert np.array_equal(live, [in_env])


def test_deals_in_which_the_learner_never_moves_are_skipped(dare):
    game = dare(
        ("if len(self.choices) == 2:", "if len(self.choices) == 2 or move == 'fold':"),
        ("(self.points(0), self.points(1))", "(1, 0)"),
        ("self.choices[1 - seat]}", "None}"),
    )
    env = learn.gym_env(game, lambda turn: "fold")
    for _ in range(30):
        assert env.reset()[1]["action_mask"].all()
        assert env.step(1)[2]
