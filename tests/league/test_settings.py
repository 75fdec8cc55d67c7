"""Flags and a file fill one model, whose errors name an option as it was typed."""

from pathlib import Path

import pytest

from upcard_server.errors import InputError
from upcard_server.league.settings import SHIPPED_LEAGUE_MATCHES, read_settings


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "l.toml").write_text(text)
        return tmp_path / "l.toml"

    return write


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"move_time": "soon"}, '--move-time: "soon" is not a duration'),
        ({"move_time": "0", "reserve": "0"}, "--move-time and --reserve are both 0"),
        ({"games": ["67"]}, '--game: no game is called "67"'),
        ({"jobs": 0}, "--jobs cannot be 0"),
        ({"name": "\udcff"}, "--name: .* will not do"),
        ({"precision": 0.0}, "--precision cannot be 0. .*from 1 to 1,000"),
        ({"precision": float("nan")}, "from 1 to 1,000"),
        ({"max_matches": 200}, "Give both"),
        ({"precision": 9, "max_matches": 201}, "--max-matches must be even"),
        ({"precision": 9, "max_matches": 20, "matches": 40}, "from 40 to"),
    ],
)
def test_a_bad_flag_is_named_as_a_flag(flags, words):
    with pytest.raises(InputError, match=words):
        assert read_settings(**flags).specs


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("move_time = '--soon'", {}, 'l.toml: move_time: "--soon" is not a duration'),
        ("precision = 'tight'", {}, "l.toml: precision .* number of Elo"),
        ("move_time = 0", {"reserve": "0"}, "^move_time and --reserve are both 0"),
        ("max_matches = 200", {}, "^max_matches is the cap of --precision"),
    ],
)
def test_a_bad_key_is_named_as_a_key(file, text, flags, words):
    with pytest.raises(InputError, match=words):
        read_settings(file(text), **flags)


def test_flags_win_and_those_left_out_do_not(file):
    path = file("game = 66\nmove_time = '5s'\nreserve = '7s'\nsandbox = true\nmax_matches = 60")
    settings = read_settings(path, games=(), move_time="0", sandbox=False, precision=9.0)
    assert (settings.games, settings.move_time_ms, settings.reserve_ms) == (("66",), 0, 7000)
    assert (settings.sandbox, settings.precision, settings.max_matches) == (True, 9, 60)
    assert read_settings(path, games=["hurricane"], precision=9.0).games == ("hurricane",)


def test_a_path_starts_where_it_was_typed(file, tmp_path):
    path = file("bots = ['a', 'b']\ngauntlet = 'c'\ndb = 'a.db'")
    settings = read_settings(path, gauntlet="d")
    assert (settings.origin("bots"), settings.origin("gauntlet")) == (tmp_path, Path.cwd())
    assert settings.db == str(tmp_path / "a.db")
    assert read_settings(path, db="b.db").db == "b.db"


def test_the_default_matches_give_way_to_the_shipped_field_and_to_the_cap(file):
    assert read_settings().matches == SHIPPED_LEAGUE_MATCHES
    assert read_settings(file("seed = 1"), bots=["a", "b"]).matches == 100
    assert read_settings(bots=["a", "b"], precision=9, max_matches=60).matches == 60


def test_a_path_that_is_not_utf_8_is_kept():
    settings = read_settings(bots=["\udcff.py"], db="\udcff.db")
    assert (settings.bots, settings.db) == (("\udcff.py",), "\udcff.db")
