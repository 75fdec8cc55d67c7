"""Plays what a small neural network likes best. train.py taught it, by self-play."""

import network
import numpy as np

import upcard
import upcard.learn

# Read now, since the clock does not run while a bot starts.
TRAINED = {path: network.load(path) for path in network.FOLDER.glob("*.npz")}
RELATIVES = {upcard.SixtySixTurn: "66", upcard.HurricaneTurn: "hurricane"}


def choose_batch(turns: list[upcard.Turn]) -> list[upcard.Move]:
    """One pass through the network serves all the turns, which are of one game."""
    weights = weights_for(turns[0])
    waiting = {number: upcard.learn.decision(turn) for number, turn in enumerate(turns)}
    moves: dict[int, upcard.Move] = {}
    # Most moves are one action, but a capture in Hurricane may take a few.
    while waiting:
        observations = np.array([decision.observation() for decision in waiting.values()])
        masks = np.array([decision.mask() for decision in waiting.values()])
        _, logits = network.forward(weights, observations, masks)
        for number, action in zip(list(waiting), logits.argmax(axis=1).tolist(), strict=True):
            if (move := waiting[number].take(action)) is not None:
                moves[number] = move
                del waiting[number]
    return [moves[number] for number in range(len(turns))]


def choose(turn: upcard.Turn) -> upcard.Move:
    """For `upcard.play`, and for tests."""
    return choose_batch([turn])[0]


def weights_for(turn: upcard.Turn) -> network.Weights:
    """The game's own, or else a relative's: Santase, say, has the features and actions of 66."""
    for game in (turn.game, RELATIVES.get(type(turn), turn.game)):
        if weights := TRAINED.get(network.file_for(game)):
            return weights
    raise LookupError(f"this bot has not learned {turn.game}. Run its train.py with --game")


if __name__ == "__main__":
    upcard.run(choose_batch=choose_batch)
