"""`upcard new-game` writes a game that works, and `upcard games` lists games and options."""

import shlex
import subprocess
import sys

import pytest

from upcard.games import GAMES
from upcard.plugins.loading import load_game
from upcard_server.errors import InputError
from upcard_server.games.starter import write_game


@pytest.mark.slow
def test_the_commands_that_it_prints_work(upcard):
    printed = upcard.run("new-game", "my games/Große Wette.py").stdout
    test, *commands = [shlex.split(line) for line in printed.splitlines()[2:]]
    done = subprocess.run(test, cwd=upcard.folder, capture_output=True, text=True)
    assert done.stdout == "The game has passed.\n", done.stderr
    league, replay = (words[1:] for words in commands)
    assert "grosse-wette" in upcard.run(*league, "--matches", 2).stdout
    upcard.run(*replay)


@pytest.mark.parametrize(
    ("typed", "name", "kind"),
    [
        ("high_card", "high_card", "HighCard"),
        ("21.PY", "21", "Game21"),
        ("none.py", "none", "GameNone"),
        ("view.py", "view", "GameView"),
        ("it's {é}.py", "it-s-e", "ItSE"),
    ],
)
def test_the_game_and_its_class_are_named_after_the_file(tmp_path, typed, name, kind):
    written = write_game(tmp_path / typed)
    game = load_game(written.file)
    assert (game.name, type(game.own).__name__) == (name, kind)
    compile(written.test.read_text(encoding="utf-8"), "test", "exec")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("taken.py", "taken.py exists already"),
        ("tested.py", "test_tested.py exists already"),
        ("scopa.py", "uses the name"),
        ("random.py", "would hide the module"),
        ("象棋.py", "needs some of a-z"),
        ("mine.txt", "End its name with .py"),
        (".", "is a folder"),
    ],
)
def test_a_name_that_cannot_be_used_is_refused_and_nothing_is_written(tmp_path, typed, message):
    before = {"taken.py": "mine", "test_tested.py": "mine"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        write_game(tmp_path / typed)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_games_lists_the_built_in_games_and_the_options_of_those_named(upcard):
    assert [row["game"] for row in upcard.rows("games") if not row["package"]] == [*GAMES]
    file = write_game(upcard.folder / "mine.py").file
    file.write_text(file.read_text() + "print('loading')\n")
    rows = upcard.rows("games", "66:target=11", "mine.py")
    options = {(row["game"], row["name"]): (row["value"], row["base_value"]) for row in rows}
    assert options["66:target=11", "target"] == ("11", "7")
    assert options["mine", "deals"] == ("6", None)
    assert 'Did you mean "scopa"' in upcard.refusal("games", "scopaa")


@pytest.mark.parametrize("words", [("new-game", "mine.py"), ("new", "mine", "--from", "learned")])
def test_a_python_that_is_not_on_the_path_is_spelt_as_a_program(upcard, monkeypatch, words):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("upcard_server.cli.output.shell_program", lambda path: f"& '{path}'")
    assert f"  & '{sys.executable}' " in upcard.inline.run(*words).stdout
