"""The two neural networks that the bot has for each family of games."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


class Network(list[Floats]):
    """A multilayer perceptron, as a matrix for each layer whose last row is the bias."""

    def __call__(self, inputs: Floats) -> Floats:
        *_, outputs = self.activations(inputs)
        return outputs

    def activations(self, values: Floats) -> Iterator[Floats]:
        """The inputs, and then what each layer makes of them."""
        yield values
        for layer in self:
            values = values @ layer[:-1]
            values += layer[-1]
            yield values if layer is self[-1] else np.maximum(values, 0, out=values)


class Networks(NamedTuple):
    policy: Network
    """From a view: the slots that score the moves, then the log odds that the opponent holds each
    card."""
    critic: Network
    """From a view and the opponent's hand: what the deal will be worth for the seat to move, if
    both go on by the policy and so see only their own cards."""

    @classmethod
    def load(cls, file: Path) -> "Networks":
        with np.load(file) as saved:
            layers = [saved[name].astype(np.float32) for name in saved.files]
        return cls(Network(layers[: len(layers) // 2]), Network(layers[len(layers) // 2 :]))

    def save(self, file: Path) -> None:
        layers = [layer.astype(np.float16) for layer in (*self.policy, *self.critic)]
        np.savez(file, *layers)
