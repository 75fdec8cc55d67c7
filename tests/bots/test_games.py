import pytest

from tests.harness import ROOT
from upcard_server.bots.bundle import pack, unpack
from upcard_server.bots.discover import forfeiting_if_unplayable
from upcard_server.bots.games import game_warnings, require_games
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec, PluginVersion

KUHN, LEDUC = (
    GameSpec(name, name, plugin=PluginVersion("package", "games", "1"))
    for name in ("kuhn", "openspiel:leduc_poker")
)
SIXTY_SIX = GameSpec.built_in("66")


def playing(upcard, games=None):
    upcard.write("mine/bot.toml", 'run = "true"\n' + (f"games = {games}" if games else ""))
    return resolve("mine", upcard.folder)


@pytest.mark.parametrize(
    ("games", "words"),
    [
        (["66", "hurrican"], 'Did you mean "hurricane"?'),
        (["Hurricanes"], 'Did you mean "hurricane"?'),
        (["shnapsen"], 'Did you mean "schnapsen"?'),
        (["Sixty-Six"], 'Did you mean "66"?'),
        (["all"], 'Did you mean "any"?'),
        (["66:target=11"], "Write the name alone"),
        (["./kuhn.py"], "Write the name alone"),
        ([" "], "name at least one game"),
    ],
)
def test_a_likely_mistake_among_the_games_is_refused(upcard, games, words):
    with pytest.raises(InputError) as refusal:
        playing(upcard, games)
    assert words in str(refusal.value) and "bot.toml" in str(refusal.value)


def test_games_that_are_not_installed_may_be_named(upcard):
    games = ["scopone", "scopa15", "66-short", "briscola", "openspiel:leduc_poker"]
    assert playing(upcard, games).games == tuple(games)


@pytest.mark.parametrize(
    ("games", "game", "words"),
    [
        (None, KUHN, 'plays only the built-in games. Add games = ["any"] to its bot.toml.'),
        (["66"], KUHN, 'plays only 66. Add "kuhn" or "any" to `games`'),
        (["khun"], KUHN, 'Did you mean "kuhn"'),
        (["leduc_poker"], LEDUC, 'Did you mean "openspiel:leduc_poker"'),
    ],
)
def test_a_bot_that_does_not_play_a_game_is_told_the_fix(upcard, games, game, words):
    bot = playing(upcard, games)
    assert words in forfeiting_if_unplayable([game], bot).problem
    with pytest.raises(InputError) as refusal:
        require_games(bot, [game])
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("games", "warned"), [(None, 1), (["66", "khun"], 1), (["66"], 0), (["any"], 0)]
)
def test_sitting_out_a_game_gets_a_warning_unless_it_is_plainly_meant(upcard, games, warned):
    assert len(game_warnings(playing(upcard, games), [SIXTY_SIX, KUHN])) == warned


def test_a_bot_plays_the_same_games_however_often_it_is_packed(upcard):
    upcard.bot("bare/bot")
    for games in (None, ["any"], ["66", "kuhn"]):
        bot = playing(upcard, games)
        assert unpack(pack(bot), "sent").games == bot.games
    for typed in (upcard.bot("lone"), "bare", "random", str(ROOT / "sample_bots/python")):
        sent = unpack(pack(resolve(typed, upcard.folder)), "sent")
        assert sent.games == unpack(pack(sent), "again").games == ("any",), typed
