"""One deal of each game written out in full, so that a change of rules shows as a diff.

A file's deck and its "plays" lines are the input. UPDATE_GOLDEN=1 rewrites the rest.
"""

import os
import re
from pathlib import Path

import pytest

from upcard.games import GAMES
from upcard.games.cards import parse_cards, write_cards


def describe(view):
    """The fields that are set, but for the rules and the piles, which follow from the moves."""
    return ", ".join(
        f"{name} {write_cards(value) if type(value) is tuple else value}"
        for name, value in view._asdict().items()
        if name not in ("rules", "won", "opponent_won", "opponent_hand_size")
        and (value or (name == "last_capturer" and value == 0))
    )


def playthrough(game, deck, moves):
    state, lines = game.deal(deck, dealer=1), [f"deck {write_cards(deck)}", ""]
    for move in moves:
        lines.append(f"seat {state.to_move} plays {move}")
        lines.append(f"    seeing {describe(state.view(state.to_move))}")
        lines.append(f"    out of {', '.join(map(str, state.legal_moves()))}")
        state.play(game.parse_move(move))
    lines += ["", f"points {state.outcome.points}"]
    lines += [text if by is None else f"seat {by} {text}" for by, text in state.outcome.reasons]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", GAMES)
def test_the_playthrough_is_unchanged(name):
    path = Path(__file__).parent / "golden" / f"{name}.txt"
    text = path.read_text()
    deck = parse_cards(text.splitlines()[0].removeprefix("deck"))
    actual = playthrough(GAMES[name], deck, re.findall(r"^seat \d plays (.+)$", text, re.M))
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(actual)
    assert actual == text
