"""`upcard.Match`: a match that is moved by hand."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import upcard
from upcard import IllegalMove, MalformedMove, Match
from upcard.games import GAMES
from upcard.games.cards import write_cards

every_game = pytest.mark.parametrize("game", GAMES)
PACK = GAMES["66"].cards


def chance(turn):
    return turn.rng.choice(turn.legal_moves)


def finish(match, seed=0):
    rng = Random(seed)
    while not match.outcome:
        match.play(rng.choice(match.legal_moves))
    return match


def picture(match):
    return copy.deepcopy((match.deals, match.score, match.to_move, match.view(0), match.view(1)))


def test_the_manual_s_example_prints_what_the_manual_says(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python-bots.md").read_text()
    section = page.partition("## Stepping through a match")[2]
    code, output = re.findall(r"```\w+\n(.*?)```", section, re.S)[:2]
    exec(code, {})
    assert capsys.readouterr().out == output


@every_game
def test_a_match_repeats_from_its_seed_or_from_its_decks(game):
    played = upcard.play(chance, chance, game, 5)
    decks, dealer = [deal.deck for deal in played.deals], played.deals[0].dealer
    for match in (
        Match(game, 5),
        Match(GAMES[game], decks=decks, dealer=dealer),
        Match(game, decks=list(map(write_cards, decks)), dealer=dealer),
        Match(game, decks=[list(map(str, deck)) for deck in decks], dealer=dealer),
        Match(game, decks=lambda number: decks[number - 1], dealer=dealer),
    ):
        for number, deal in enumerate(played.deals, 1):
            assert (match.outcome, len(match.deals), match.deals[-1].moves) == (None, number, [])
            for seat, move in deal.moves:
                assert match.to_move == seat
                assert match.play(str(move).lower()) == move
        assert match.outcome == (played.winner, played.score)
        assert [
            (deal.dealer, deal.deck, list(zip(deal.seats, deal.moves, strict=True)), deal.points)
            for deal in match.deals
        ] == played.deals


def test_the_seed_s_decks_follow_the_given_ones():
    mixed, seeded = finish(Match("66", 3, decks=[PACK])), finish(Match("66", 3))
    assert mixed.deals[0].deck == list(PACK) != seeded.deals[0].deck
    assert mixed.deals[1].deck == seeded.deals[1].deck


@pytest.mark.parametrize(
    ("move", "error", "words"),
    [
        ("banana", MalformedMove, "not a card"),
        (None, MalformedMove, "not a card"),
        (upcard.HurricaneMove.parse("6H takes 3D 3S"), MalformedMove, "a move of 66 reads"),
        ("KS", IllegalMove, "KS is not in the hand"),
        ("stop", IllegalMove, "stopping takes 66 points"),
    ],
)
def test_a_refused_move_is_malformed_or_illegal_and_changes_nothing(move, error, words):
    match = Match("66", decks=[PACK], dealer=0)
    before = picture(match)
    with pytest.raises(ValueError, match=words) as raised:
        match.play(move)
    assert raised.type is error
    assert picture(match) == before


def test_no_move_follows_the_end():
    match = finish(Match("66", 1))
    assert match.legal_moves == []
    with pytest.raises(IllegalMove, match="AH: the match is over"):
        match.play("AH")


@every_game
@pytest.mark.parametrize("clone", [Match.copy, lambda match: pickle.loads(pickle.dumps(match))])
def test_a_copy_leaves_the_original_alone_and_gets_the_same_decks(game, clone):
    match = Match(game, 2)
    match.play(match.legal_moves[0])
    before, other = picture(match), finish(clone(match))
    assert (picture(match), match.outcome) == (before, None)
    assert finish(match).deals == other.deals
    assert len(other.deals) > 1


def test_a_copy_gets_the_same_decks_without_a_seed_too():
    match = Match("hurricane")
    assert finish(match.copy()).deals == finish(match).deals


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Match("poker"), 'no game is called "poker"'),
        (lambda: Match(dealer=2), "no seat 2"),
        (lambda: Match().view(-1), "no seat -1"),
        (lambda: Match(decks=[PACK, PACK[1:]]), "deck 2 must hold each of the 24 cards of 66 once"),
        (lambda: Match(decks=[[PACK[1], *PACK[1:]]]), "deck 1 must hold each"),
        (lambda: Match(decks=["AH ZZ"]), "'ZZ' is not a card"),
        (lambda: Match(decks=write_cards(PACK)), "a list of decks"),
        (lambda: Match(decks=PACK), "a list of decks"),
    ],
)
def test_a_bad_argument_is_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()


def test_a_bot_imports_no_words_for_replays_and_no_rare_positions():
    code = "import sys, upcard; upcard.Match(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "upcard.games.hurricane.state" in loaded
    assert not [name for name in loaded if re.fullmatch(r"upcard\..*(words|positions)", name)]
