"""A seed gives the matches that it gave in a release, also to a bot on that release's SDK."""

import pytest

from tests.release.releases import ask, assert_same

ON_THE_OLD_SDK = """
import sys
sys.path.insert(0, {folder!r})
import atexit
def tell():
    files = [m.__file__ for name, m in sys.modules.items() if name.split(".")[0] == "upcard"]
    print(*(f"imported {{file}}" for file in files), sep="\\n")
atexit.register(tell)
"""


@pytest.mark.parametrize(
    "league",
    [
        pytest.param("L1", id="league with forfeits"),
        pytest.param("L2", id="duel"),
        pytest.param("L4", id="duel of two stages", marks=pytest.mark.slow),
        pytest.param("L5", id="league to a precision", marks=pytest.mark.slow),
    ],
)
def test_a_seed_gives_the_matches_that_the_release_gave(release, upcard, league):
    release.unpack("inputs.tar.xz", upcard.folder)
    run = release.answers["unbroken"][league]
    ask(upcard, run["command"].removesuffix(" --jobs 1 --tables 1"))
    # It is the first league in this database.
    released = [match | {"id": match["id"].replace(league, "L1")} for match in run["matches"]]
    assert_same(released, upcard.rows("matches", "--deals"))


def test_a_bot_on_the_released_sdk_plays_the_same_matches_with_no_forfeit(release, upcard):
    sdk, bot = upcard.folder / "released", upcard.folder / "steady.py"
    release.unpack("sdk.tar.xz", sdk)
    release.unpack("inputs.tar.xz", upcard.folder)
    bot.write_text(ON_THE_OLD_SDK.format(folder=str(sdk)) + bot.read_text())
    run = release.answers["unbroken"]["L3"]
    ask(upcard, run["command"].removesuffix(" --jobs 1 --tables 1"))

    matches = upcard.rows("matches", "--deals")
    assert {match["game"] for match in matches} == {"66", "hurricane"}
    assert not any(match["forfeit"] for match in matches)
    assert_same([m["deals"] for m in run["matches"]], [m["deals"] for m in matches])
    imported = [line for line in ask(upcard, "logs steady") if line.startswith("imported ")]
    assert f"imported {sdk / 'upcard' / 'client.py'}" in imported
    assert all(line.startswith(f"imported {sdk}") for line in imported)
