"""Games and house rules as they are typed, in a flag or in either TOML file."""

import shutil

import pytest

from tests.harness import ROOT
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.games.naming import named_games, split_games
from upcard_server.league.settings import read_settings

KUHN = ROOT / "tests/plugins/games/kuhn.py"
LONG = GameSpec("long66", "66", {"target": 11, "exchange": "while_open", "must_beat": True})
PLAYED = 'games = ["long66"]\n'


@pytest.mark.parametrize(
    ("typed", "games"),
    [
        ("66,hurricane", ["66", "hurricane"]),
        (" 66; Scopa schnapsen,", ["66", "scopa", "schnapsen"]),
        ("66:a=1,b=2,scopa:a=3 66", ["66:a=1,b=2", "scopa:a=3", "66"]),
        ("66 : a = 1 , b = 2", ["66:a=1,b=2"]),
        ("66 a=1", ["66:a=1"]),
        ("'66:a=1'", ["66:a=1"]),
        (r"C:\My Games\Kuhn.py:a=1,b=2", [r"C:\My Games\Kuhn.py:a=1,b=2"]),
        (r"66, D:\Cards, Inc\k.PY a=1, scopa", ["66", r"D:\Cards, Inc\k.PY:a=1", "scopa"]),
        ("my games/k.py:a=1,b=2", ["my games/k.py:a=1,b=2"]),
        ("long66,k.py,x/k.py", ["long66", "k.py", "x/k.py"]),
        ("k.py:a=x/y,l.py", ["k.py:a=x/y", "l.py"]),
        ("OpenSpiel:kuhn_poker,a=1", ["openspiel:kuhn_poker:a=1"]),
    ],
)
def test_a_text_is_split_into_games_once_and_for_all(typed, games):
    assert split_games([typed]) == split_games(games) == tuple(games)


def test_options_that_change_nothing_name_the_built_in_game():
    assert named_games(["66:target=7,66"]) == (GameSpec.built_in("66"),)


@pytest.mark.parametrize(
    ("typed", "words"),
    [("target=11", "has no game"), ("66:target=9,must_beat", "must_beat is an option")],
)
def test_an_option_is_not_taken_for_a_game(typed, words):
    with pytest.raises(InputError, match=words):
        named_games([typed])


@pytest.fixture(params=["league", "competition"])
def read(request, tmp_path):
    def games(text):
        path = tmp_path / "my.toml"
        if request.param == "league":
            path.write_text(text)
            return read_settings(path).specs
        path.write_text(f"deadline = 2027-03-01 18:00:00Z\n{text}")
        return read_competition_file(path).settings.specs

    return games


@pytest.mark.parametrize(
    "text",
    [
        '[house_rules]\nlong66 = "66:target=11,exchange=while_open,must_beat=true"',
        '[House-Rules]\nLong66 = "66 target=11 exchange=while_open must_beat=yes"',
        '[house_rules.long66]\ngame = 66\ntarget = 11\nexchange = "while_open"\nmust-beat = true',
        'house_rules.long66 = {base = "66:target=11", exchange = "while_open", must_beat = 1}',
        '[house_rules]\nlong66 = "a:target=11,must_beat=on"\na = "66:target=9,exchange=while_open"',
        '[house_rules]\nlong66 = "66:target=11,exchange=while_open,must_beat=1"\nspare = "gone.py"',
    ],
)
def test_a_house_rule_is_a_line_or_a_section(read, text):
    assert read(PLAYED + text) == (LONG,)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[house_rules]\nlong66 = "66:target=0"', r"house_rules\.long66: target cannot be 0"),
        ('[house_rules]\nlong66 = "66"\nb = "66:x=1"', r'house_rules\.b: 66 has no option "x"'),
        ('[house_rules]\nlong66 = "67"', r'house_rules\.long66: no game is called "67"'),
        ('[house_rules]\nlong66 = "gone.py"', r"house_rules\.long66: .*gone.py: no such file"),
        ('[house_rules]\nlong66 = "66,scopa"', r'house_rules\.long66: "scopa" would be a second'),
        ('[house_rules]\nlong66 = "b"\nb = "long66"', r"house_rules\.long66: .* on each other"),
        ('[house_rules]\nlong66 = ["66"]', r"house_rules\.long66 must be a game and its options"),
        ('[house_rules]\nlong_66 = "66"', 'games: no game is called "long66". .*"long_66"'),
        ('[house_rules]\nlong66 = "66"\nLONG66 = "66"', 'house_rules has "long66" twice'),
        ('[house_rules]\nlong66 = "66"\ntables = 4', r'"tables" is read as part of \[house_rules'),
        ('[house_rules.long66]\ngame = "66"\nmove-time = "1s"', '"move-time" is read as part of'),
        ("[house_rules.long66]\ntarget = 11", r'house_rules\.long66 must say .*game = "66"'),
        ('[house_rules.long66]\ngame = ""\ntarget = 11', r"house_rules\.long66 must say"),
        ("[house_rules.long66]\ngame = 66\ntarget = 1.5", r"house_rules\.long66: target must be"),
        ('[house_rules.long66]\ngame = 66\nclose = "mid deal"', ".*close cannot be .* _ for a"),
        ("[house_rules]\ntarget = 11", 'house_rules: "target" is part of a house rule'),
        ("[house_rules.66]\ntarget = 11", 'house_rules: a house rule cannot be called "66"'),
        ('house_rules = "66:target=11"', "house_rules must be a section"),
        ('[house_rule]\nlong66 = "66"', r"there is no section .* Write \[house_rules\]"),
    ],
)
def test_a_wrong_house_rule_is_refused_with_its_file_and_key(read, text, words):
    with pytest.raises(InputError, match=rf"my\.toml: {words}"):
        read(PLAYED + text)


@pytest.mark.parametrize("games", ["", 'games = ["66"]\n'])
def test_house_rules_of_which_none_is_played_are_refused(read, games):
    with pytest.raises(InputError, match=r'no house rule is played.* games = \["long66"\]'):
        read(f'{games}[house_rules]\nlong66 = "66:target=11"')


def test_a_house_rules_path_starts_at_its_file(read, tmp_path):
    (tmp_path / "my games").mkdir()
    shutil.copy(KUHN, tmp_path / "my games")
    (game,) = read("games = 'short'\n[house_rules]\nshort = 'my games\\kuhn.py:deals=4'")
    assert (game.name, game.base, game.options) == ("short", "kuhn", {"deals": 4})


def test_a_flag_may_pick_a_house_rule_of_the_file_or_none(tmp_path):
    shutil.copy(KUHN, tmp_path)
    (path := tmp_path / "my.toml").write_text('[house_rules]\nshort = "kuhn.py:deals=4"')
    assert read_settings(path, games=["Short"]).specs[0].options == {"deals": 4}
    assert read_settings(path, games=["66"]).specs == (GameSpec.built_in("66"),)


@pytest.mark.parametrize("command", ["league", "duel random greedy", "listen", "check random"])
def test_a_wrong_game_is_refused_before_anything_is_made(upcard, command):
    words = upcard.refusal(*command.split(), "--game", "66:hand_size=12")
    assert "--game: hand_size cannot be 12" in words
    assert list(upcard.folder.iterdir()) == []
