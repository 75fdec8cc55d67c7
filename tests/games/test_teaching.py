"""What a table tells a newcomer is what the engines then do, under any options."""

import re
from random import Random

import pytest

from tests.games.house_rules import EXTREMES, random_house_rules
from upcard import Match
from upcard.games import GAMES
from upcard.games.hurricane import Hurricane, priority
from upcard.games.sixty_six import SixtySix
from upcard.games.sixty_six.state import CLOSE

NAMES = ["ada", "bob"]
ALL = [Match(name).game for name in (*GAMES, *EXTREMES, *random_house_rules(24, seed=7))]


def dealt(game, rng):
    return game.deal(rng.sample(game.cards, len(game.cards)), rng.randrange(2))


def play_out(state, rng):
    while not state.outcome:
        moves = state.legal_moves()
        state.play(moves[0] if "stop" in str(moves[0]) else rng.choice(moves))


def test_a_close_scores_what_its_warning_said():
    rng, seen = Random(1), set()
    for game in [game for game in ALL if isinstance(game, SixtySix)] * 60:
        state = dealt(game, rng)
        while not state.outcome and not (CLOSE in state.legal_moves() and rng.random() < 0.3):
            state.play(rng.choice([move for move in state.legal_moves() if move != CLOSE]))
        if state.outcome:
            continue
        seat, score = state.to_move, (rng.randrange(game.target), rng.randrange(game.target))
        *_, success, failure = game.teller(NAMES).risks(seat, CLOSE, state.view(seat), score)
        state.play(CLOSE)
        play_out(state, rng)
        won, lost = state.outcome.points[seat], state.outcome.points[1 - seat]
        if won:
            least, most = re.search(r"you score (\d)(?: to (\d))?", success).groups()
            assert int(least) <= won <= int(most or least), game.name
        else:
            assert f"{NAMES[1 - seat]} scores {lost}" in failure, game.name
            assert ("wins the match" in failure) == (score[1 - seat] + lost >= game.target)
        seen.add((won, lost))
    assert seen == {(1, 0), (2, 0), (3, 0), (0, 2), (0, 3)}


@pytest.mark.parametrize("game", [g for g in ALL if isinstance(g, Hurricane)], ids=lambda g: g.name)
def test_the_cards_of_a_priority_add_up_to_it(game):
    rng, teller = Random(2), game.teller(NAMES)
    state = dealt(game, rng)
    play_out(state, rng)
    workings = teller.workings({0: state.view(0)})
    assert workings == teller.workings({1: state.view(1)})
    for won, (words, cards) in zip(state.won, workings, strict=True):
        counts = [teller.guide().values["priority"][card.rank] for card in cards]
        assert set(cards) <= set(won)
        assert sum(counts) == priority(won, game.rules)
        assert not cards or words.endswith(f"{' + '.join(map(str, counts))} = {sum(counts)}.")


def test_a_priority_of_nothing_names_the_missing_suit():
    game = GAMES["scopa"]
    won = tuple(card for card in game.cards if not str(card).endswith("S"))
    view = dealt(game, Random(0)).view(0)._replace(won=won)
    assert [working.words for working in game.teller(NAMES).workings({0: view})] == [
        "Priority of ada: 0, with no spades.",
        "Priority of bob: 0, with no cards.",
    ]


@pytest.mark.parametrize(
    ("game", "said", "unsaid"),
    [
        ("66", "while the stock is open", "Exchange"),
        ("schnapsen", "your jack of trumps", "while the stock is open"),
        ("santase", "higher if possible", "jack"),
        ("66:close=never", "is used up", "closed"),
        ("hurricane", "the 7 of hearts", "must"),
        ("scopa", "the 7 of diamonds", "always lay"),
    ],
)
def test_the_rules_in_short_follow_the_options(game, said, unsaid):
    notes = " ".join(Match(game).game.teller(NAMES).guide().notes)
    assert said in notes
    assert unsaid not in notes
