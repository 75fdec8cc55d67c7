"""Guesses where the hidden cards lie, from how the opponent has played."""

import numpy as np
from batch import Batch
from network import Floats
from position import Position

from upcard import Card


def hunches(position: Position, batch: Batch, outputs: Floats) -> dict[Card, float]:
    """For each hidden card, the policy network's log odds that the opponent holds it."""
    odds, pack = outputs[0, position.slot_count :], position.pack
    return {
        card: odds[pack.index(card) + batch.shift[0, card.suit - 1]]
        for card in sorted(position.state.hidden(position.state.to_move))
    }


def deal_worlds(
    position: Position, odds: dict[Card, float], count: int, rng: np.random.Generator
) -> list[Position]:
    """Copies of the position with the hidden cards dealt again, the likelier hands more often."""
    cards, hand = list(odds), position.opponent_hand
    places = sorted(cards, key=lambda card: card not in hand)
    held = sum(card in hand for card in cards)
    # The highest scores, with this noise added, are a weighted draw without replacement.
    orders = np.argsort(-rng.gumbel([*odds.values()], size=(count, len(cards))))
    orders[:, held:] = rng.permuted(orders[:, held:], axis=1)
    worlds = []
    for order in orders.tolist():
        swap = {place: cards[n] for place, n in zip(places, order, strict=True)}
        world = position.copy()
        state = world.state
        state.hands[1 - state.to_move] = sorted([swap.get(card, card) for card in hand])
        state.stock = [swap.get(card, card) for card in state.stock]
        worlds.append(world)
    return worlds
