import importlib.util
import json
import math
import re
from collections import Counter
from fractions import Fraction
from itertools import islice, permutations
from random import Random

import pytest

import upcard as sdk
from tests.harness import ROOT, Upcard, unavailable
from upcard.plugins import openspiel
from upcard.plugins.loading import load_game
from upcard.plugins.plugin import PluginState
from upcard.testing import check_game

# Kuhn's equilibrium, with the first player never bluffing: the chance of "Bet", which also calls.
# A key is OpenSpiel's information state: the card (0 is the jack), then p for pass and b for bet.
BETS = {"0": 0, "1": 0, "2": 0, "0pb": 0, "1pb": Fraction(1, 3), "2pb": 1}
BETS |= {"0p": Fraction(1, 3), "1p": 0, "2p": 1, "0b": 0, "1b": Fraction(1, 3), "2b": 1}
VALUE = Fraction(-1, 18)


@pytest.fixture(scope="module", autouse=True)
def pyspiel():
    if not importlib.util.find_spec("pyspiel"):
        unavailable("OpenSpiel is not installed")
    return importlib.import_module("pyspiel")


def value_to(seat, state):
    if state.outcome:
        return state.outcome.points[seat]
    bet, total = BETS[state.view(state.to_move)["information_state"]], 0
    for move, chance in (("Bet", bet), ("Pass", 1 - bet)):
        child = state.copy()
        child.play(move)
        total += chance * value_to(seat, child)
    return total


@pytest.mark.parametrize("dealer", [0, 1])
def test_the_equilibrium_of_kuhn_poker_has_exactly_the_known_value(dealer):
    game, rng, deals, counts = load_game("openspiel:kuhn_poker"), Random(0), {}, Counter()
    for _ in range(3000):
        state = game.deal(game.chance(rng), dealer)
        cards = tuple(state.view(seat)["information_state"] for seat in (0, 1))
        deals[cards] = state
        counts[cards] += 1
    assert set(deals) == set(permutations("012", 2))
    # Chi-squared with 5 degrees of freedom is over 25.7 once in 10,000 times.
    assert sum((count - 500) ** 2 / 500 for count in counts.values()) < 25.7
    assert sum(value_to(1 - dealer, state) for state in deals.values()) / 6 == VALUE


@pytest.mark.slow
def test_real_bots_that_play_the_equilibrium_get_that_value(upcard):
    bets = {key: float(chance) for key, chance in BETS.items()}
    body = f'return "Bet" if turn.rng.random() < {bets}[turn.view["information_state"]] else "Pass"'
    bot, game = upcard.bot("nash", body), "openspiel:kuhn_poker:deals=100"
    options = "--matches", 160, "--seed", 1, "--decks", "fresh"
    upcard.run("league", bot, f"twin={bot}", "--game", game, *options)
    deals = [deal for match in upcard.rows("matches", "--deals") for deal in match["deals"]]
    points = [deal["points"][1 - deal["dealer"]] for deal in deals]
    assert len(points) == 16_000
    error = math.sqrt(sum(p * p for p in points)) / len(points)
    # A sound adapter is within three standard errors 997 times in 1,000. With the seats mixed up
    # the value would be 0 or 1/18, which is over five away.
    assert abs(sum(points) / len(points) - VALUE) < 3 * error and 5 * error < -VALUE


@pytest.mark.slow
def test_a_league_of_three_games_verifies_from_its_export(upcard, tmp_path_factory):
    games = ["leduc_poker", "liars_dice(numdice=2,dice_sides=4)", "gin_rummy:deals=2"]
    named = [word for game in games for word in ("--game", f"openspiel:{game}")]
    upcard.run("league", "random", ROOT / "sample_bots/python", *named, "--matches", 2)
    matches = upcard.rows("matches")
    assert [match["forfeit"] for match in matches] == [None] * 6
    assert "openspiel:liars_dice:dice_sides=4,numdice=2" in {match["game"] for match in matches}
    upcard.run("verify")
    elsewhere = Upcard(tmp_path_factory.mktemp("elsewhere"))
    upcard.run("export", "--out", "league.jsonl")
    export = (upcard.folder / "league.jsonl").read_text()
    elsewhere.run("verify", elsewhere.write("league.jsonl", export))
    forged = export.replace('"Call"', '"Fold"').replace(" Call", " Fold")
    assert forged != export
    elsewhere.run("verify", elsewhere.write("forged.jsonl", forged), status=1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["first_sealed_auction", "sheriff"])
def test_a_game_with_sealed_moves_passes_the_check_for_every_game(name):
    assert check_game(f"openspiel:{name}", moves=300).comparisons


def test_a_seed_gives_the_same_deal_in_every_python():
    state = load_game("openspiel:liars_dice:numdice=3").deal(["0" * 32], dealer=1)
    assert [state.view(seat)["information_state"] for seat in (0, 1)] == ["124", "235"]


def shown_after(game, history, player):
    """All that the player is shown after these actions, or None if they lead to no turn of its."""
    steps = list(history)

    def luck(_, outcomes):
        return steps.pop(0) if steps and steps[0] in dict(outcomes) else outcomes[0][0]

    state = PluginState(game, game.own.begin(luck, dealer=1))
    while steps and not state.outcome:
        moves = {move.id: move.text for move in state.own.legal_moves()}
        if steps[0] not in moves:
            return None
        state.apply(moves[steps.pop(0)])
    if state.outcome or state.to_move != player or state.own.spiel.history() != history:
        return None
    return json.dumps([state.view(player), state.seen[player], state.legal_moves()])


@pytest.mark.parametrize(
    ("name", "player", "turn", "secrets"),
    [
        ("battleship", 0, 6, 5),  # where five ships lie
        ("coin_game", 0, 3, 1),  # a favourite colour
        ("crazy_eights", 0, 1, 7),
        ("cribbage", 0, 1, 6),
        ("dark_hex", 0, 2, 1),
        ("first_sealed_auction", 1, 1, 2),  # a value and a bid
        ("gin_rummy", 0, 1, 10),
        ("go_fish", 0, 1, 7),
        ("kuhn_poker", 1, 1, 1),
        ("latent_ttt", 0, 2, 1),
        ("leduc_poker", 0, 2, 1),
        ("liars_dice", 0, 2, 1),
        ("phantom_ttt", 0, 2, 1),
        ("sheriff", 1, 2, 1),  # how much is smuggled
        ("universal_poker", 0, 2, 1),
    ],
)
def test_had_a_secret_been_otherwise_a_player_would_be_shown_the_same(name, player, turn, secrets):
    """Each step before the player's turn is changed in turn. Just the secrets must go unnoticed."""
    game, rng, choices = load_game(f"openspiel:{name}"), Random(0), []
    spiel = game.own.spiel.new_initial_state()
    while turn := turn - (spiel.current_player() == player):
        if spiel.is_terminal():
            pytest.fail("the deal ended too soon")
        choices.append(spiel.legal_actions())
        action = 1 if name.endswith("poker") and not spiel.is_chance_node() else None
        spiel.apply_action(action or rng.choice(choices[-1][: len(choices[-1]) // 2 + 1]))
    history, unnoticed = spiel.history(), 0
    shown = shown_after(game, history, player)
    for step, actions in enumerate(choices):
        others = [action for action in actions if action != history[step]]
        changed = ([*history[:step], action, *history[step + 1 :]] for action in reversed(others))
        legal = filter(None, (shown_after(game, other, player) for other in changed))
        unnoticed += set(islice(legal, 2)) == {shown}
    assert unnoticed == secrets


def test_only_the_seat_to_move_is_shown_actions_and_a_bot_can_rebuild_an_open_game(pyspiel):
    match = sdk.Match("openspiel:backgammon", seed=1)
    for _ in range(6):
        match.play(match.legal_moves[0])
    view = match.view(match.to_move)
    state = pyspiel.load_game(view["game"]).new_initial_state()
    for action in view["history"]:
        state.apply_action(action)
    assert state.current_player() == view["player"]
    assert view["actions"] == dict(zip(match.legal_moves, state.legal_actions(), strict=True))
    assert match.view(1 - match.to_move)["actions"] == {}


def test_a_deal_that_two_bots_never_end_is_drawn():
    match = sdk.Match("openspiel:sheriff:num_rounds=1000,deals=1")
    while not match.outcome:
        match.apply(match.legal_moves[0])
    assert len(match.deals[0].moves) == 1000 and match.outcome == (None, (0, 0))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("openspiel:goofspiel", "at the same time"),
        ("openspiel:hearts", "more than two players"),
        ("openspiel:kuhn_poker:players=3", "are for two"),
        ("openspiel:negotiation", "could not be replayed"),
        ("openspiel:dark_chess", "the opponent's secrets"),
        ("openspiel:hanabi", "share one score"),
        ("openspiel:leduc", 'Did you mean "leduc_poker"?'),
        ("leduc_poker", "Write openspiel: before it"),
        ("openspiel:liars_dice(num_dice=2)", 'Did you mean "numdice"?'),
        ("openspiel:liars_dice:numdice=99999999", "Give a number from -1000 to 1000"),
        ("openspiel:go:komi=nan", "Give a number"),
        ("openspiel:liars_dice:bidding_rule=odd", "cannot be played with bidding_rule=odd"),
        ("openspiel:liars_dice:numdice=-1", "cannot be played with numdice=-1"),
        ("openspiel:bargaining:discount=0.9", "must be a whole number"),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_reason_and_nothing_is_printed(
    typed, words, capfd
):
    with pytest.raises(ValueError, match=re.escape(words)):
        load_game(typed)
    assert capfd.readouterr() == ("", "")


def test_another_version_of_openspiel_or_none_says_what_to_install(monkeypatch):
    assert f'"open_spiel=={openspiel.VERSION}"' in (ROOT / "pyproject.toml").read_text()
    monkeypatch.setattr(openspiel, "VERSION", "9.9")
    with pytest.raises(ValueError, match=r"and this is 2.*pip install open_spiel==9\.9"):
        openspiel.installed("kuhn_poker")
    monkeypatch.setattr(openspiel, "PACKAGE", "absent_package")
    with pytest.raises(ValueError, match="it is not installed"):
        openspiel.installed("kuhn_poker")
