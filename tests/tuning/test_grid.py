"""From what is typed to the bots that play, with no process started."""

import pytest

from upcard_server.bots.params.grid import entry_name, new_and_old, with_params
from upcard_server.bots.params.keys import param_warnings
from upcard_server.bots.params.parsing import read_params
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.league.entries import new_league
from upcard_server.league.schedule import scheduled
from upcard_server.league.settings import read_settings

READS = 'A = upcard.param("depth", 3)\nB = upcard.param("style", "")\nC = upcard.param("seed", 1)'


@pytest.fixture
def mine(upcard, monkeypatch):
    monkeypatch.chdir(upcard.folder)
    return resolve(upcard.bot("mine", setup=READS), upcard.folder)


def spread(bot, *typed):
    return {each.name: dict(each.params) for each in with_params([bot], read_params(typed))}


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("v1.2.Depth=1.5,-2,+3", {"v1.2.depth": ("1.5", "-2", "+3")}),
        ("my bot.style = all in, a.b=c", {"my bot.style": ("all in", "a.b=c")}),
        (r"mine.py.model=C:\nets\a.npz", {"mine.py.model": (r"C:\nets\a.npz",)}),
    ],
)
def test_names_and_values_may_have_dots_signs_and_spaces(typed, read):
    assert read_params([typed]) == read


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (["depth=3"], "Write BOT.KEY=VALUE"),
        (["mine.max-depth=3"], "only letters, digits and _"),
        (["mine.depth=1,"], "an empty value"),
        (["mine.depth=1,1"], "'1' twice"),
        (["mine.depth=1", "mine.DEPTH=2"], "given twice"),
        (["mine.depth=1", "mine.py.depth=2"], "given twice"),
        (["mine.style=\x1b[0m"], "printable"),
        (["mine.style=" + "x" * 201], "1 to 200"),
        ([f"mine.k{n}=1" for n in range(101)], "at most 100 keys"),
        (["mine.depth=1,2,3,4,5,6,7,8,9", "mine.seed=1,2,3,4,5,6,7,8"], "72 entries"),
        (["mime.depth=1"], 'Did you mean "mine"?'),
        (["mine.dpeth=1"], 'Did you mean "depth"?'),
    ],
)
def test_a_mistake_is_refused_with_its_fix(mine, typed, words):
    with pytest.raises(InputError) as refusal:
        spread(mine, *typed)
    assert words in str(refusal.value)


def test_a_name_shows_only_the_keys_that_vary(mine):
    assert spread(mine, "mine.depth=2") == {"mine": {"depth": "2"}}
    assert list(spread(mine, "mine.py.depth=1,2", "mine.seed=7", "mine.style=a,b")) == [
        f"mine:depth={depth},style={style}" for depth in "12" for style in "ab"
    ]


def test_long_names_are_shortened_and_stay_apart():
    key = "k" * 40
    assert entry_name("mine", {key: "1", key + "2": "x"}, [key, key + "2"]) == "mine:1,x"
    names = {entry_name("mine", {"model": "m" * 90 + end}, ["model"]) for end in "ab"}
    assert [len(name) for name in names] == [64, 64]


def test_a_key_is_found_in_any_language_and_only_doubted_where_files_cannot_tell(upcard):
    upcard.write("go/bot.toml", 'run = "./bot"\nbuild = "go build"')
    upcard.write("go/main.go", 'os.Getenv("UPCARD_PARAM_DEPTH")')
    upcard.bot("loop", setup='W = [upcard.param(f"w{n}", 1.0) for n in range(3)]')
    upcard.bot("plain")

    def warnings(typed, param):
        (bot,) = with_params([resolve(typed, upcard.folder)], read_params([param]))
        return list(param_warnings(bot))

    assert warnings("go", "go.depth=1") == []
    assert "w2" in warnings("loop.py", "loop.w2=1")[0]
    assert "UPCARD_PARAM_X" in warnings("far=ssh far bot", "far.x=1")[0]
    for typed, param, words in [
        ("go", "go.deep=1", 'Did you mean "depth"'),
        ("plain.py", "plain.x=1", "upcard.param"),
        ("greedy", "greedy.x=1", "has no parameters"),
    ]:
        with pytest.raises(InputError, match=words):
            warnings(typed, param)


def test_of_two_values_new_gets_the_first(mine, upcard):
    def pair(old, *typed):
        return [(b.name, dict(b.params)) for b in new_and_old(mine, old, read_params(typed))]

    assert pair(mine, "mine.depth=4,3", "mine.seed=1") == [
        ("mine:depth=4", {"depth": "4", "seed": "1"}),
        ("mine:depth=3", {"depth": "3", "seed": "1"}),
    ]
    older = resolve(upcard.bot("v1/mine"), upcard.folder)
    assert pair(older, "mine-new.depth=4") == [("mine-new", {"depth": "4"}), ("mine-old", {})]
    for old, typed in ((mine, "mine.depth=1,2,3"), (older, "mine-new.depth=1,2")):
        with pytest.raises(InputError, match="only two bots are compared"):
            pair(old, typed)


@pytest.mark.parametrize(
    "text",
    [
        '[params]\nmine.seed = [1, 2.5]\nmine.style = "a"',
        '[Params.mine]\nSeed = "1, 2.5"\nstyle = ["a"]',
        '[param]\n"mine.seed" = ["1", "2.5"]\n"mine.style" = "a"',
        'params = ["mine.seed=1,2.5", "mine.style=a"]',
    ],
)
def test_a_file_has_values_and_a_flag_replaces_only_its_own_key(upcard, text):
    file = upcard.folder / upcard.write("league.toml", text)
    assert read_settings(file).params == {"mine.seed": ("1", "2.5"), "mine.style": ("a",)}
    flagged = read_settings(file, params=["mine.SEED=9"])
    assert flagged.params == {"mine.seed": ("9",), "mine.style": ("a",)}


def test_a_text_in_a_files_list_keeps_its_commas(upcard):
    file = upcard.folder / upcard.write("league.toml", '[params]\nv1.2.layers = ["8,8", true]')
    assert read_settings(file).params == {"v1.2.layers": ("8,8", "true")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[params]\nmine.depth = 1\nmatches = 10", "Move its line to the top"),
        ("[params]\ndepth = [1, 2]", "Put the bot's name first"),
        ("[params]\nmine.depth = [[1], [2]]", "must be numbers"),
        ("[params]\nmine.depth = []", "an empty value"),
        ("[parameters]\nmine.depth = 1", r"Write \[params\]"),
        ("params = 3", "Write BOT.KEY=VALUE"),
    ],
)
def test_a_mistake_in_a_file_is_refused_with_its_fix(upcard, text, words):
    with pytest.raises(InputError, match=words):
        read_settings(upcard.folder / upcard.write("league.toml", text))


@pytest.mark.parametrize(
    ("bots", "gauntlet", "pairs"),
    [
        (["mine.py", "greedy", "random"], "mine", {"1g", "2g", "1r", "2r"}),
        (["greedy"], "mine.py", {"1g", "2g"}),
        (["mine.py", "greedy"], "mine:depth=1", {"12", "1g"}),
        (["mine.py", "greedy", "random"], "greedy", {"1g", "2g", "gr"}),
    ],
)
def test_each_value_runs_the_gauntlet_unless_one_is_named(mine, bots, gauntlet, pairs):
    settings = read_settings(bots=bots, gauntlet=gauntlet, params=["mine.depth=1,2"], matches=2)
    plan = new_league(settings, "upcard.db")[0]
    short = [name.rpartition("=")[2][0] for name in plan.names]
    met = ["".join(sorted(short[bot] for bot in seated.bots)) for *_, seated in scheduled(plan)]
    assert sorted(met) == sorted([*pairs] * 4)
