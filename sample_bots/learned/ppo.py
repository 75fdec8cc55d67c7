"""Proximal policy optimization: make the actions that went better than expected more likely."""

from typing import NamedTuple

import numpy as np
from network import Array, Weights, backward, forward

EPOCHS = 2
"""How often each decision is learned from."""
BATCH = 512
CLIP = 0.2
"""The share by which one round may change an action's probability."""
ENTROPY = 0.02
"""The reward for staying undecided, which keeps the network trying other moves."""
LAMBDA = 0.8
"""At 1 an action is judged by the deal's result alone, and at 0 by the next position's value."""


class Experience(NamedTuple):
    """A row for each decision. Those of one seat in one deal are together, in order."""

    observations: Array
    masks: Array
    actions: Array
    rewards: Array
    """By how many points the seat won the deal."""
    last: Array
    """Whether it was the seat's last decision of the deal."""


class Adam:
    """Gradient descent with a step size for each weight."""

    def __init__(self, weights: Weights) -> None:
        self.mean = {name: np.zeros_like(array) for name, array in weights.items()}
        self.square = {name: np.zeros_like(array) for name, array in weights.items()}
        self.steps = 0

    def step(self, weights: Weights, gradients: Weights, rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, gradient in gradients.items():
            self.mean[name] += 0.1 * (gradient - self.mean[name])
            self.square[name] += 0.001 * (gradient**2 - self.square[name])
            weights[name] -= rate * self.mean[name] / (np.sqrt(self.square[name]) + 1e-8)


def improve(
    weights: Weights, seen: Experience, adam: Adam, rate: float, rng: np.random.Generator
) -> None:
    """Change the weights in place, by what they met in play."""
    hidden, logits = forward(weights, seen.observations, seen.masks)
    before = log_softmax(logits)[np.arange(len(logits)), seen.actions]
    values = hidden @ weights["value"]
    # Scaled, so that the same settings suit a game of 3 points and one of 300.
    targets = returns(seen.rewards / (seen.rewards.std() or 1), seen.last, values)
    advantages = targets - values
    advantages = (advantages - advantages.mean()) / (advantages.std() or 1)
    columns = seen.observations, seen.masks, seen.actions, before, advantages, targets
    for _ in range(EPOCHS):
        for rows in np.array_split(rng.permutation(len(values)), 1 + len(values) // BATCH):
            adam.step(weights, gradients(weights, *(column[rows] for column in columns)), rate)


def returns(rewards: Array, last: Array, values: Array) -> Array:
    """What each decision led to: a blend of the deal's result and the values on the way there."""
    blended = rewards.copy()
    for row in np.flatnonzero(~last)[::-1]:
        blended[row] = LAMBDA * blended[row + 1] + (1 - LAMBDA) * values[row + 1]
    return blended


def gradients(
    weights: Weights,
    observations: Array,
    masks: Array,
    actions: Array,
    before: Array,
    advantages: Array,
    targets: Array,
) -> Weights:
    """Of the mean loss, where `ratio` is an action's probability now over what it was in play:

    (value - target)**2 / 2 - min(ratio * advantage, clipped ratio * advantage) - ENTROPY * entropy
    """
    hidden, logits = forward(weights, observations, masks)
    logs, taken = log_softmax(logits), (np.arange(len(actions)), actions)
    chances, ratio = np.exp(logs), np.exp(logs[taken] - before)
    push = advantages * ratio * np.where(advantages > 0, ratio < 1 + CLIP, ratio > 1 - CLIP)
    entropy = -(chances * logs).sum(axis=1, keepdims=True)
    by_logit = chances * (push[:, None] + ENTROPY * (logs + entropy))
    by_logit[taken] -= push
    by_value = hidden @ weights["value"] - targets
    return backward(weights, observations, hidden, by_logit / len(push), by_value / len(push))


def log_softmax(logits: Array) -> Array:
    """The logarithm of each action's probability."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    logs: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs
