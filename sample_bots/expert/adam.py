"""Trains a network: backpropagation, and the Adam optimiser."""

from itertools import pairwise

import numpy as np
from network import Floats, Network


def untrained(sizes: list[int], rng: np.random.Generator) -> Network:
    """A network with layers of these sizes, whose outputs all start near 0."""
    network = Network()
    for inputs, outputs in pairwise(sizes):
        network.append(rng.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32))
    network[-1] *= 0.01
    return network


class Adam:
    def __init__(self, network: Network) -> None:
        self.network, self.steps = network, 0
        self.means = [np.zeros_like(layer) for layer in network]
        self.squares = [np.zeros_like(layer) for layer in network]

    def descend(self, activations: list[Floats], slope: Floats, rate: float) -> None:
        """Take one step down a loss, given its slope at the outputs of these activations."""
        self.steps += 1
        rate *= (1 - 0.995**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        slope = slope.astype(np.float32) / len(slope)
        for n in reversed(range(len(self.network))):
            layer, inputs = self.network[n], activations[n]
            # Inputs are measured from their means. All are positive, so a step on the raw values
            # would move every weight of a neuron one way, and often switch it off for good.
            centre, total = inputs.mean(axis=0), slope.sum(axis=0)
            gradient = np.vstack([(inputs - centre).T @ slope, total])
            gradient += 1e-15  # Keeps unused weights' averages from the slow, subnormal floats.
            if n:
                slope = slope @ layer[:-1].T * (inputs > 0)
            self.means[n] += 0.1 * (gradient - self.means[n])
            self.squares[n] += 0.005 * (gradient * gradient - self.squares[n])
            step = rate * self.means[n] / (np.sqrt(self.squares[n]) + 1e-7)
            step[-1] -= centre @ step[:-1]
            layer -= step
