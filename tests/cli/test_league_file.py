import random

import pytest

from tests.bots.mutations import mutated
from upcard_server.competition.settings import read_competition_file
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
        pytest.param("seed = 0x" + "f" * 5000, "too long", id="a huge number"),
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


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        *(
            (f"seed = {typed}", typed)
            for typed in (
                *("1.10", "0x10", "0o7", "1_000", "+1", "-0", "1e3", "+inf"),
                *("0.12345678901234567890", "2027-03-01T18:00:00", "2027-03-01 18:00:00Z"),
                "18:00:00.5",
            )
        ),
        ("name = 1.10", "1.10"),
        ("db = 2.50 # or 2.5", "2.50"),
        ("bots = ['a # \"', 7,\n 1.0, \"\"\"b\\\"\"\"\"\", '''c'''', 2.00]", "2.00"),
    ],
)
def test_a_number_or_date_that_would_be_read_as_other_text_needs_quotes(tmp_path, line, typed):
    (tmp_path / "l.toml").write_text(line)
    with pytest.raises(InputError) as error:
        read_league_file(tmp_path / "l.toml")
    assert f'Put it in quotes, as "{typed}".' in str(error.value)


@pytest.mark.parametrize(
    "seed", ["1", "-7", "1.1", "12345678.0", "2027-03-01", "2027-03-01 18:00:00"]
)
def test_text_that_survives_needs_none_and_nor_does_a_real_number(tmp_path, seed):
    text = f"name = 'v1.10' # 0x10\nseed = {seed}\nmatches = 1_000\nprecision = 2.50"
    (tmp_path / "l.toml").write_text(text)
    settings = read_league_file(tmp_path / "l.toml")
    assert (settings.seed, settings.matches, settings.precision) == (seed, 1000, 2.5)


def test_a_competitions_join_code_needs_quotes_too_but_not_its_deadline(tmp_path):
    text = "deadline = 2999-03-01T18:00:00Z\njoin_code = "
    (tmp_path / "c.toml").write_text(text + "12345678")
    assert read_competition_file(tmp_path / "c.toml").join_code == "12345678"
    (tmp_path / "c.toml").write_text(text + "12345678.00")
    with pytest.raises(InputError, match=r"join_code: .* quotes"):
        read_competition_file(tmp_path / "c.toml")
