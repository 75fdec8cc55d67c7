"""Shipped bots by name, in this process."""

import pickle
import shutil
import subprocess
import sys

import pytest

import upcard
from tests.harness import ROOT, require
from upcard import shipped


def python(code, folder, *path):
    """Run code in a folder, as a user's script there would be run."""
    code = f"import sys; sys.path[1:1] = {[str(entry) for entry in path]}\n{code}"
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


def copy_sdk(to):
    shutil.copytree(ROOT / "sdk/upcard", to / "upcard")
    return to


def test_a_name_plays_as_that_bots_own_file_does():
    from sample_bots.greedy.bot import choose as greedy
    from sample_bots.random.bot import choose as chance

    for game in ("66", "hurricane", "66:target=3"):
        assert upcard.play("greedy", "random", game, 1) == upcard.play(greedy, chance, game, 1)
        assert upcard.play("greedy", "random", game, 1) != upcard.play(chance, greedy, game, 1)


@pytest.mark.parametrize(
    ("player", "kind"),
    [("gredy", ValueError), ("../sample_bots/greedy", ValueError), ("python", ValueError),
     ("", ValueError), (None, TypeError), (["greedy"], TypeError)],
)  # fmt: skip
def test_anything_else_is_refused_with_the_names(player, kind):
    with pytest.raises(kind, match="one of: random, greedy, search, learned, expert"):
        upcard.play("random", player)


def test_a_named_bot_can_be_sent_to_another_process(tmp_path):
    sent = pickle.dumps(shipped.as_choose("greedy"))
    code = f"import pickle, upcard; print(upcard.play(pickle.loads({sent}), 'random', seed=3))"
    assert python(code, tmp_path) == str(upcard.play("greedy", "random", seed=3))


def test_a_bots_modules_and_the_users_of_the_same_names_never_meet(tmp_path):
    for name in ("tactics", "hurricane", "bot"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    code = """
import tactics, upcard
path = list(sys.path)
upcard.play("search", "random", "66:target=1", 0)
import hurricane, bot
print(tactics.MINE, hurricane.MINE, bot.MINE, "worlds" in sys.modules, sys.path == path)
print(any(name.startswith("upcard_server") for name in sys.modules))
"""
    assert python(code, tmp_path) == "True True True False True\nFalse"


def test_two_bots_keep_their_own_modules_even_if_imported_late_and_nothing_is_written(tmp_path):
    sdk, bots = copy_sdk(tmp_path / "sdk"), tmp_path / "sample_bots"
    for name in ("search", "expert"):
        (bots / name).mkdir(parents=True)
        (bots / name / "tactics.py").write_text(
            f"from dataclasses import dataclass\n@dataclass\nclass Plan:\n  by: 'str' = {name!r}"
        )
        (bots / name / "bot.py").write_text(
            "def choose(turn):\n  from tactics import Plan\n  return Plan().by"
        )
    files = set(bots.rglob("*"))
    code = """
from upcard.shipped import as_choose
sys.dont_write_bytecode = False
print(*(as_choose(name)(None) for name in ("search", "expert", "search")))
"""
    assert python(code, tmp_path, sdk) == "search expert search"
    assert set(bots.rglob("*")) == files


def test_a_named_bot_keeps_its_defaults_beside_a_caller_that_has_parameters(tmp_path, monkeypatch):
    monkeypatch.setenv("UPCARD_PARAM_EFFORT", "7")
    folder = copy_sdk(tmp_path / "site") / "upcard/data/sample_bots/expert"
    folder.mkdir(parents=True)
    (folder / "bot.py").write_text(
        "from upcard import param\nEARLY = param('effort', 1)\n"
        "def choose(turn):\n  return EARLY, param('effort', 2)"
    )
    code = """
import upcard.shipped
print(upcard.shipped.as_choose("expert")(None), upcard.param("effort", 3))
"""
    assert python(code, tmp_path, tmp_path / "site") == "(1, 2) 7"


def test_an_sdk_without_the_bots_says_what_to_install(tmp_path):
    said = python("import upcard; upcard.play('greedy', 'random')", copy_sdk(tmp_path))
    assert '"greedy" are not in this copy of the SDK. Install the full upcard' in said


@pytest.mark.slow
def test_a_sandboxed_bot_can_play_a_named_one(upcard):
    require("bwrap")
    bot = upcard.bot("sparring", setup="upcard.play('learned', 'greedy', '66:target=1')")
    rows = upcard.rows("league", bot, "random", "--sandbox", "--game", "66", "--matches", 2)
    assert [row["forfeits"] for row in rows] == [0, 0]
