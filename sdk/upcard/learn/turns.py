"""What a live bot calls: a turn as numbers, and a policy's answer as a move."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, SupportsIndex

from upcard.games import Move
from upcard.games.hurricane import Hurricane
from upcard.games.sixty_six import SixtySix
from upcard.learn.base import Encoding, Mask, Observation, Score
from upcard.learn.hurricane import HurricaneEncoding
from upcard.learn.moves import Decision
from upcard.learn.sixty_six import SixtySixEncoding
from upcard.match import GameArgument
from upcard.turn import HurricaneTurn, SixtySixTurn, Turn

Policy = Callable[[Observation, Mask], SupportsIndex]

_BUILT_IN: dict[type, Encoding] = {
    **dict.fromkeys((SixtySix, SixtySixTurn), SixtySixEncoding()),
    **dict.fromkeys((Hurricane, HurricaneTurn), HurricaneEncoding()),
}


class Example(NamedTuple):
    """What a policy is shown, and what it should answer."""

    observation: Observation
    mask: Mask
    action: int


def encoding(game: GameArgument | Turn) -> Encoding:
    """The names of the `features` and `actions` of a game, or of a turn's game."""
    if found := _BUILT_IN.get(type(game)):
        return found
    # Imported late, so that a bot for a built-in game does not wait for them.
    from upcard.learn.plugin import plugin_encoding
    from upcard.plugins.loading import imported, load_game

    rules = imported(game.game) if isinstance(game, Turn) else load_game(game)
    return _BUILT_IN.get(type(rules)) or plugin_encoding(rules)


def decision(turn: Turn) -> Decision:
    """The turn's move, to be made an action at a time."""
    return Decision(_encoding_of(turn), turn.view, turn.seat, _score(turn), turn.legal_moves)


def encode(turn: Turn) -> Observation:
    """The turn as a vector of float32: the observation that an environment gives for it."""
    return _encoding_of(turn).observe(turn.view, turn.seat, _score(turn), ())


def action_mask(turn: Turn) -> Mask:
    """1 for each action that begins a legal move, and 0 for the others."""
    return decision(turn).mask()


def decide(turn: Turn, policy: Policy) -> Move:
    """The move that `policy(observation, mask)` chooses. For a capture it may be asked again."""
    making = decision(turn)
    while (move := making.take(policy(making.observation(), making.mask()))) is None:
        pass
    return move


def examples(turn: Turn, move: Move | str) -> list[Example]:
    """The reverse of `decide`: the actions that make this move, for a policy to imitate."""
    making, found = decision(turn), []
    while True:
        found.append(Example(making.observation(), making.mask(), making.toward(move)))
        if making.take(found[-1].action) is not None:
            return found


def _encoding_of(turn: Turn) -> Encoding:
    if not isinstance(turn, Turn):
        raise TypeError(f"a {type(turn).__name__} is no turn. Give the turn that choose was given")
    return encoding(turn)


def _score(turn: Turn) -> Score:
    return Score(turn.score, turn.opponent_score, turn.decider)
