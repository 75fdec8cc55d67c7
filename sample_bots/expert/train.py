"""Makes the bot's weights from nothing, by self-play with proximal policy optimisation (PPO).

python train.py sixty_six
python train.py hurricane
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import process_time
from typing import NamedTuple

import numpy as np
from adam import Adam, untrained
from batch import Batch
from hurricane import HurricanePosition
from network import Floats, Integers, Networks
from position import Position
from sixty_six import SixtySixPosition
from stakes import FAR, Stakes

from upcard.games import GAMES

FAMILIES: dict[str, tuple[type[Position], list[str]]] = {
    "sixty_six": (SixtySixPosition, ["66", "66", "santase", "santase", "schnapsen"]),
    "hurricane": (HurricanePosition, ["hurricane", "hurricane", "hurricane", "scopa"]),
}
HIDDEN = [256, 192, 128]
TABLES, STEPS = 512, 16
"""A round makes so many moves at each table, and then learns from each move once."""
POLICY_RATE, CRITIC_RATE = 5e-4, 1.2e-3
CLIP = 0.2
"""By how much one round may change the probability of a move."""
ENTROPY = 0.025
"""The reward for staying open to other moves. Like the rates, it falls as training goes on."""
LAMBDA = 0.6
"""How far a move is judged by what followed, rather than by the critic's word on its result. It
starts higher, while the critic knows little."""


class Step(NamedTuple):
    """One move at every table. The values are for seat 0."""

    batch: Batch
    chosen: Integers
    log_chance: Floats
    signs: Floats
    values: Floats
    results: Floats
    """Not a number where the deal goes on."""


def deals(kind: type[Position], games: list[str], rng: Random) -> Iterator[Position]:
    """New deals without end, at all kinds of score."""
    while True:
        game = GAMES[rng.choice(games)]
        first, second = (min(FAR, rng.randint(1, game.target or FAR)) for _ in range(2))
        stakes = Stakes((first, second), game.deciders, kind.usual_points)
        position = kind(game.deal(game.chance(rng), rng.randrange(2)), stakes, [None, None])
        if len(position.moves) == 1:
            position.play(position.moves[0])
        yield position


def self_play(
    networks: Networks, tables: list[Position], fresh: Iterator[Position], rng: np.random.Generator
) -> Step:
    """Make a move at each table, drawn from the policy."""
    batch = Batch(tables)
    signs = np.array([position.sign for position in tables], float)
    log_policy = batch.log_policy(networks.policy(batch.view))
    numbers = batch.best(log_policy + rng.gumbel(size=len(log_policy)))
    results = np.full(len(tables), np.nan)
    for table, (position, number) in enumerate(zip(tables, numbers.tolist(), strict=True)):
        position.play(position.moves[number])
        if not position.moves:
            results[table], tables[table] = position.result(), next(fresh)
    chosen, values = batch.first_move + numbers, signs * networks.critic(batch.both_hands)[:, 0]
    return Step(batch, chosen, log_policy[chosen], signs, values, results)


def returns(steps: list[Step], lambda_: float) -> list[Floats]:
    """What each step but the last turned out to be worth for seat 0."""
    found, later = [], steps[-1].values
    for step in reversed(steps[:-1]):
        found.append(np.where(np.isnan(step.results), later, step.results))
        later = lambda_ * found[-1] + (1 - lambda_) * step.values
    return found[::-1]


def policy_slope(step: Step, outputs: Floats, advantage: Floats, entropy: float) -> Floats:
    """That of the policy's loss: PPO's for the moves, and cross-entropy for the guessed hand."""
    batch = step.batch
    log_policy = batch.log_policy(outputs)
    policy = np.exp(log_policy)
    ratio = np.exp(log_policy[step.chosen] - step.log_chance)
    push = advantage * ratio * ((ratio - 1) * np.sign(advantage) < CLIP)
    surprise = log_policy - batch.by_row(policy * log_policy)[batch.row_of]
    by_move = policy * (push[batch.row_of] + entropy * surprise)
    by_move[step.chosen] -= push
    cells = batch.row_of[:, None] * outputs.shape[1] + batch.slots
    slope = np.bincount(cells.ravel(), by_move.repeat(cells.shape[1]), outputs.size)
    by_output: Floats = slope.astype(np.float32).reshape(outputs.shape)
    cards = batch.opponent_hand.shape[1]
    held = 0.5 + 0.5 * np.tanh(outputs[:, -cards:] / 2)
    by_output[:, -cards:] = 0.1 * (held - batch.opponent_hand)
    return by_output


def train(family: str, rounds: int, seed: int, file: Path) -> None:
    kind, games = FAMILIES[family]
    rng, fresh = np.random.default_rng(seed), deals(kind, games, Random(seed))
    tables = [next(fresh) for _ in range(TABLES)]
    sample = Batch(tables)
    networks = Networks(
        untrained([sample.view.shape[1], *HIDDEN, kind.slot_count + len(kind.pack)], rng),
        untrained([sample.both_hands.shape[1], *HIDDEN, 1], rng),
    )
    policy, critic = Adam(networks.policy), Adam(networks.critic)
    # Each table gets a start of its own, or every batch would be from one stage of the deal.
    for count in range(TABLES, 0, -TABLES // 32):
        ahead = tables[:count]
        self_play(networks, ahead, fresh, rng)
        tables[:count] = ahead

    steps = [self_play(networks, tables, fresh, rng)]
    for number in range(1, rounds + 1):
        left = 1 - (number - 1) / rounds
        steps = steps[-1:] + [self_play(networks, tables, fresh, rng) for _ in range(STEPS)]
        worths = returns(steps, LAMBDA + 0.2 * left)
        for n in rng.permutation(STEPS):
            step, worth = steps[n], worths[n]
            advantage = step.signs * (worth - step.values)
            advantage /= advantage.std()
            layers = [*networks.policy.activations(step.batch.view)]
            slope = policy_slope(step, layers[-1], advantage, ENTROPY * (1 + 2 * left))
            policy.descend(layers, slope, POLICY_RATE * left)
            layers = [*networks.critic.activations(step.batch.both_hands)]
            critic.descend(layers, layers[-1] - (step.signs * worth)[:, None], CRITIC_RATE * left)
        if number % 50 == 0 or number == rounds:
            networks.save(file)
            sureness = np.exp(steps[-1].log_chance).mean()
            print(f"round {number}: {process_time():.0f} s, {sureness:.0%} sure", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("--rounds", type=int, default=2400, help=f"of {TABLES * STEPS} moves each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, help="by default, the bot's own file is replaced")
    options = parser.parse_args()
    file = options.output or Path(__file__).with_name(f"{options.family}.npz")
    train(options.family, options.rounds, options.seed, file)


if __name__ == "__main__":
    main()
