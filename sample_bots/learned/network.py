"""A neural network with one hidden layer, and the file that keeps its weights."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import upcard.learn

Array = NDArray[Any]
Weights = dict[str, Array]

FOLDER = Path(__file__).parent / "weights"


def untrained(features: int, hidden: int, actions: int, rng: np.random.Generator) -> Weights:
    """Its outputs start at 0, so at first every legal move is as likely as any other."""
    weights = {
        "hidden": rng.normal(0, features**-0.5, (features, hidden)),
        "hidden_bias": np.zeros(hidden),
        "policy": np.zeros((hidden, actions)),
        "policy_bias": np.zeros(actions),
        "value": np.zeros(hidden),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def forward(weights: Weights, observations: Array, masks: Array) -> tuple[Array, Array]:
    """The hidden layer, and each action's logit: the higher, the more the network likes it.

    It takes one observation, or many as the rows of a matrix.
    """
    hidden = np.maximum(observations @ weights["hidden"] + weights["hidden_bias"], 0)
    logits = hidden @ weights["policy"] + weights["policy_bias"]
    return hidden, np.where(masks, logits, np.float32(-1e9))


def backward(
    weights: Weights, observations: Array, hidden: Array, by_logit: Array, by_value: Array
) -> Weights:
    """The chain rule: from a loss's gradient at the outputs to its gradient at each weight."""
    by_hidden = by_logit @ weights["policy"].T + np.outer(by_value, weights["value"])
    by_hidden *= hidden > 0
    return {
        "hidden": observations.T @ by_hidden,
        "hidden_bias": by_hidden.sum(axis=0),
        "policy": hidden.T @ by_logit,
        "policy_bias": by_logit.sum(axis=0),
        "value": hidden.T @ by_value,
    }


@cache
def file_for(game: str) -> Path:
    """Some games have a colon in their name, which Windows allows in no file's."""
    return FOLDER / (re.sub(r"[^\w-]", "-", game) + ".npz")


def save(weights: Weights, game: str) -> None:
    """Half-precision numbers play as well, in half the space."""
    small: dict[str, Any] = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez(file_for(game), version=upcard.learn.VERSION, **small)


def load(path: Path) -> Weights:
    """As doubles: a batch is rounded unlike a lone turn, which must not change a move."""
    with np.load(path) as file:
        if file["version"] != upcard.learn.VERSION:
            raise ValueError(f"{path} is for other features than this Upcard's. Run train.py again")
        return {name: file[name].astype(np.float64) for name in file if name != "version"}
