import random

import pytest

from tests.bots.mutations import mutated
from upcard_server.errors import InputError
from upcard_server.league.settings import read_league_file

FILE = """name = "Café"
bots = ["entries", "greedy"]
games = ["66"]
matches = 4
move_time = "500ms"
db = "spring.db"
"""


def test_a_file_enters_a_folder_of_bots_and_flags_win(upcard):
    upcard.write("club/league.toml", FILE)
    upcard.write("club/entries/shared.py", "")
    upcard.bot("club/entries/ann", setup="import shared")
    upcard.write("club/entries/broken/bot.toml", "rnu = 'x'")
    upcard.run("league", "--config", "club/league.toml", "--matches", "2")
    db = ["--db", "club/spring.db"]
    rows = upcard.rows("standings", "Café", *db)
    assert {row["bot"]: row["forfeits"] for row in rows} == {"greedy": 0, "ann": 0, "broken": 4}
    assert 'Did you mean "run"?' in upcard.rows("matches", *db)[0]["forfeit"]["detail"]
    upcard.run("resume", "--add", "random", *db)
    upcard.run("verify", *db)


def test_a_file_in_a_code_page_gets_a_remark_until_its_encoding_is_given(upcard):
    text = 'name = "Лига"\nbots = ["random", "greedy"]\ngames = 66\nmatches = 2'
    (upcard.folder / "l.toml").write_bytes(text.encode("cp1251"))
    said = upcard.run("league", "--config", "l.toml").stderr
    assert said.count("l.toml is not Unicode, and was read as Windows-1252") == 1
    said = upcard.run("league", "--config", "l.toml", "--encoding", "cp1251").stderr
    assert said.startswith("Лига (L2)")


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("cp1252"),
        FILE.replace(" ", "\xa0").encode(),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("move_time", "Move-Time").replace('["66"]', "66").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "l.toml").write_bytes(data)
    settings = read_league_file(tmp_path / "l.toml")
    assert (settings.name, settings.games, settings.move_time_ms) == ("Café", ("66",), 500)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("mathces = 4", 'unknown key "mathces". Did you mean "matches"?'),
        ("matches = 2.5", "whole number"),
        ("move_time = 200", 'l.toml: move_time: "200" is not a duration'),
        ("format = 'jsno'", 'Did you mean "json"?'),
        ("name = unquoted", "line 1"),
        ("[league]\nmatches = 4", "Remove the line [league]"),
        ("name = 'L2'", "taken for a league's id"),
        ("reserve = ''", "is not a duration"),
        ("jobs = true", '"jobs" must be a whole number'),
        ("sandbox = 'no'", '"sandbox" must be true or false'),
        ("bots = [['a']]", '"bots" must be text'),
        ("game = 66\ngames = 66", '"game" and "games" mean the same'),
        ("jobs = 1\nJobs = 2", '"jobs" is given twice'),
        ("move_time_ms = 5", 'Did you mean "move_time"?'),
        ("", "the file is empty"),
    ],
)
def test_a_mistake_is_named(tmp_path, line, words):
    (tmp_path / "l.toml").write_text(line)
    with pytest.raises(InputError) as error:
        read_league_file(tmp_path / "l.toml")
    assert words in str(error.value)


def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path):
    rng, path, refused = random.Random(1), tmp_path / "l.toml", 0
    for _ in range(1500):
        path.write_bytes(mutated(FILE.encode(), rng))
        try:
            read_league_file(path)
        except InputError as error:
            refused += 1
            assert str(error).startswith(str(path)) and "\n" not in str(error)
    assert 0 < refused < 1500
