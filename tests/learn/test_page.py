"""docs/learning.md: its examples run, and its tables agree with the encodings."""

import re
import runpy

import numpy as np
import pytest

import upcard
from tests.harness import ROOT
from upcard import learn

PAGE = (ROOT / "docs/learning.md").read_text()
*SMALL, _TRAINING, BOT = re.findall(r"```python\n(.*?)```", PAGE, re.S)


@pytest.mark.parametrize("number", range(3))
def test_an_example_runs_to_its_result(number, capsys):
    exec(SMALL[number], {})
    assert re.search(r"\d", capsys.readouterr().out)


def test_the_bot_plays_with_weights_of_the_shape_that_training_saves(tmp_path):
    shapes = (64, 287), 64, (64, 64), 64, (43, 64), 43
    np.savez(tmp_path / "weights.npz", *map(np.random.default_rng(1).standard_normal, shapes))
    (tmp_path / "bot.py").write_text(BOT)
    choose = runpy.run_path(str(tmp_path / "bot.py"))["choose"]
    assert max(upcard.play(choose, "random", seed=1).score) >= 7


@pytest.mark.parametrize("game", ["66", "Hurricane"])
def test_the_tables_name_every_feature_and_action_in_its_place(game):
    names = learn.encoding(game)
    assert f"house rules | {len(names.features)} | {len(names.actions)} |" in PAGE
    tables = PAGE.split(f"### {game}\n")[1].split("###")[0].split("| actions |")
    for table, actual in zip(tables, (names.features, names.actions), strict=True):
        covered = []
        for first, last, listed in re.findall(r"^\| (\d+)(?: to (\d+))? \| (.*?) \|", table, re.M):
            part = actual[int(first) : int(last or first) + 1]
            groups = dict.fromkeys(name.split()[0] for name in part)
            assert [*groups] == re.findall("`(.*?)`", listed)
            covered += part
        assert tuple(covered) == actual
