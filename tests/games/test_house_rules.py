"""Options are read as people type them, and those that make no game are refused."""

import re
from itertools import product
from random import Random

import pytest

import upcard
from tests.games.house_rules import EXTREMES, random_house_rules
from tests.games.positions import shuffled, turn_bytes
from tests.harness import ROOT
from tests.release.releases import RELEASES
from upcard.games import GAMES
from upcard.games.hurricane import VALUES
from upcard.games.options import OptionRow, describe_options, options_of, write_options
from upcard.plugins.loading import load_game
from upcard.wire.turns import MAX_TURN_BYTES

PAGE = (ROOT / "docs/house-rules.md").read_text("utf-8")


def at_random(turn):
    return turn.rng.choice(turn.legal_moves)


@pytest.mark.parametrize(
    "typed",
    [
        "66:target=11,exchange=while_open",
        "66:exchange=while_open,target=11,must_beat=false",
        " 66 : Target = 11 ; Exchange = While-Open, must-beat=0",
        '66:target=011 exchange="while_open"',
    ],
)
def test_one_house_rule_has_one_name_however_it_is_typed(typed):
    game = upcard.Match(typed).game
    assert (game.name, game.base, game.target) == ("66:target=11,exchange=while_open", "66", 11)


@pytest.mark.parametrize("name", GAMES)
def test_a_game_with_its_own_options_keeps_its_name_and_its_matches(name):
    typed = f"{name}:{write_options(options_of(GAMES[name]))}"
    assert upcard.Match(typed).game.name == name
    assert upcard.play(at_random, at_random, typed, 1) == upcard.play(at_random, at_random, name, 1)


def test_a_bot_is_told_the_base_game_and_the_options():
    told = set()

    def choose(turn):
        told.add((turn.game, turn.view.rules.hand_size, turn.view.rules.scoring_suit))
        return at_random(turn)

    upcard.play(choose, choose, "scopa:hand_size=9,scoring_suit=spades,target=2", 1)
    assert told == {("scopa", 9, upcard.Suit.SPADES)}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("66:deck_size=32", "deck_size cannot be 32. Give 24, or 20"),
        ("66:hand_size=0", "Give 1 to 11"),
        ("66:hand_size=12", "24 cards must make two hands and a stock. Give 1 to 11"),
        ("schnapsen:hand_size=10", "Give 1 to 9"),
        ("66:target=0", "Give 1 to 50"),
        ("66:target=66", "score of a match, .* Give 1 to 50"),
        ("hurricane:hand_size=4", "dealt in threes. Choose from: 3, 6, 9, 12, 15, 18"),
        ("hurricane:hand_size=0", "dealt in threes"),
        ("hurricane:hand_size=21", "dealt in threes"),
        ("scopa:target=-1", "Give 1 to 150"),
        ("scopa:target=151", "Give 1 to 150"),
        ("66:target=1.5", "Give a whole number"),
        ("66:targt=11", 'Did you mean "target"'),
        ("66:exchange=true", "Choose from: never, while_open, mid_deal"),
        ("66:must_beat", "NAME=VALUE"),
        ("66:target=9,target=11", "given twice"),
    ],
)
def test_options_that_make_no_game_are_refused_with_the_fix(typed, words):
    with pytest.raises(ValueError, match=words):
        upcard.Match(typed)


@pytest.mark.parametrize(
    "typed", ["66:target=50,hand_size=1,close=never,run_out=needs_66", "scopa:target=150"]
)
def test_the_highest_target_is_reached(typed):
    for seed in range(3):
        match, rng = upcard.Match(typed, seed), Random(seed)
        while not match.outcome:
            match.apply(rng.choice(match.game.positions().plain_moves(match.state)))
        assert max(match.score) >= match.game.target
        assert len(match.deals) > 40


@pytest.mark.parametrize(("hand", "table"), [(6, 29), (9, 23), (12, 17)])
def test_the_most_crowded_turn_fits_the_limit(hand, table):
    game = load_game("hurricane:hand_size=18")
    state, by_value = game.deal(game.cards, 1), sorted(game.cards, key=VALUES.get)
    state.hands[0], state.table = sorted(by_value[-hand:]), sorted(by_value[:table])
    assert MAX_TURN_BYTES / 3 < len(turn_bytes(game, state)) < MAX_TURN_BYTES


def comes_up(game, kind, test, rng):
    policy = kind.policy or game.positions().plain_moves
    for _ in range(1000):
        state = game.deal(shuffled(game, rng), 0)
        while not state.outcome:
            if test(state):
                return True
            state.apply(rng.choice(policy(state)))
    return False


def test_every_rare_position_that_a_house_rule_lists_comes_up():
    edges = product((1, 2, 9, 10, 11), ("never", "mid_deal"), ("while_open", "any_lead"))
    names = [f"66:hand_size={h},close={close},marriage={when}" for h, close, when in edges]
    for name in (*names, *EXTREMES, *random_house_rules(10, seed=1)):
        game = load_game(name)
        for kind in game.positions().rare:
            assert all(comes_up(game, kind, t, Random(1)) for t in kind.tests), (name, kind.name)


def test_the_options_in_force_are_described_beside_the_base_games():
    rows = {row.name: row for row in describe_options(load_game("santase:target=21"))}
    assert rows["target"] == OptionRow("target", "21", "11", "1 to 50", rows["target"].meaning)
    assert rows["close"][1:4] == ("mid_deal", None, "never, while_open, mid_deal")
    kuhn = describe_options(load_game(f"{ROOT}/tests/plugins/games/kuhn.py:deals=4"))
    assert [row[:3] for row in kuhn] == [("deals", "4", "10"), ("target", "0", None)]
    assert all(row.meaning for row in (*rows.values(), *kuhn, *describe_options(GAMES["scopa"])))


@pytest.mark.parametrize("names", [("66", "schnapsen", "santase"), ("hurricane", "scopa")])
def test_the_manual_lists_each_option_with_its_values(names):
    page = PAGE.replace("`", "")
    for rows in zip(*(describe_options(GAMES[name]) for name in names), strict=True):
        assert " | ".join([rows[0].name, rows[0].allowed, *(row.value for row in rows)]) in page


@pytest.mark.slow
def test_the_manuals_examples_run(upcard):
    blocks = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
    (code,), (file,) = ([text for kind, text in blocks if kind == k] for k in ("python", "toml"))
    exec(code, {})
    upcard.write("league.toml", file)
    games = {row["game"] for row in upcard.rows("league", "--config", "league.toml", "--jobs", 1)}
    assert games >= {"long66", "big_hands"}


@pytest.mark.slow
def test_bots_from_before_house_rules_forfeit_nothing(upcard):
    sdk = upcard.folder / "released"
    RELEASES[0].unpack("sdk.tar.xz", sdk)
    old = upcard.write(
        "old.py",
        f"""
        import sys
        sys.path.insert(0, {str(sdk)!r})
        import upcard
        assert upcard.__file__.startswith({str(sdk)!r})

        def choose(turn):
            world = turn.sample()
            assert world.legal_moves() == turn.legal_moves
            while not world.outcome:
                world.play(world.legal_moves()[0])
            return turn.rng.choice(turn.legal_moves)

        upcard.run(choose)
        """,
    )
    games = ["66:hand_size=11,target=2,exchange=while_open", "hurricane:hand_size=15,target=3"]
    games += random_house_rules(1, seed=2, highest_target=3)
    bots = ["random", "greedy", "search", ROOT / "sample_bots/python_raw"]
    flags = ["--matches", 2, "--seed", 1, "--move-time", "10s", "--jobs", 1]
    upcard.run("league", *bots, "--gauntlet", old, "--game", ",".join(games), *flags)
    matches = upcard.rows("matches")
    assert len(matches) == len(games) * len(bots) * 2
    assert {match["game"] for match in matches} == {load_game(game).name for game in games}
    assert [match for match in matches if match["forfeit"]] == []
