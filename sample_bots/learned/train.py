"""Trains the bot from nothing by self-play, and replaces its weights for that game."""

import os

# Before NumPy is imported: on matrices this small, more threads only get in each other's way.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import signal
import tempfile
from collections import defaultdict
from functools import partial
from multiprocessing import get_context

import network
import numpy as np
import ppo
from network import Array, Weights

import upcard
import upcard.learn
from upcard.games import GAMES

HIDDEN = 128
RATE = 0.004
"""The size of the first steps. It falls to 0 by the last round."""
PARTS = 4
"""Of a round's play. Each can run on a core of its own."""
DECISIONS = 2000
"""A part plays whole matches until it has made so many."""
TEST_MATCHES = 100


def self_play(weights: Weights, game: str, seed: int) -> ppo.Experience:
    """Let the network play itself, drawing each action by its probability."""
    rng = np.random.default_rng(seed)
    made: dict[tuple[int, int], list[tuple[Array, Array, int]]] = defaultdict(list)

    def choose(turn: upcard.Turn) -> upcard.Move:
        def policy(observation: Array, mask: Array) -> int:
            _, logits = network.forward(weights, observation, mask)
            # The highest logit after Gumbel noise is a draw from the softmax.
            action = int((logits + rng.gumbel(size=len(logits))).argmax())
            made[turn.deal, turn.seat].append((observation, mask, action))
            return action

        return upcard.learn.decide(turn, policy)

    rows: list[tuple[Array, Array, int, np.float32, bool]] = []
    while len(rows) < DECISIONS:
        made.clear()
        match = upcard.play(choose, choose, game, seed=int(rng.integers(2**62)))
        for (deal, seat), steps in made.items():
            points = match.deals[deal - 1].points
            reward = np.float32(points[seat] - points[1 - seat])
            rows += [(*step, reward, step is steps[-1]) for step in steps]
    return ppo.Experience(*map(np.array, zip(*rows, strict=True)))


def wins(weights: Weights, game: str, opponent: str) -> int:
    """How many test matches the network wins, when it always takes its best action."""

    def best(observation: Array, mask: Array) -> int:
        return int(network.forward(weights, observation, mask)[1].argmax())

    choose = partial(upcard.learn.decide, policy=best)
    return sum(
        (upcard.play(choose, opponent, game, seed).winner == 0)
        + (upcard.play(opponent, choose, game, seed).winner == 1)
        for seed in range(TEST_MATCHES // 2)
    )


def train(game: str, rounds: int, seed: int, jobs: int) -> Weights:
    """Each round plays some matches, and learns from them. `jobs` does not change the result."""
    rng, encoding = np.random.default_rng(seed), upcard.learn.encoding(game)
    weights = network.untrained(len(encoding.features), HIDDEN, len(encoding.actions), rng)
    adam = ppo.Adam(weights)
    opponent = "greedy" if upcard.Match(game).game.base in GAMES else "random"
    # "spawn" works on every system. The workers leave Ctrl+C to this process.
    with get_context("spawn").Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for done in range(1, rounds + 1):
            seeds = rng.integers(2**62, size=PARTS).tolist()
            parts = pool.map(partial(self_play, weights, game), seeds)
            seen = ppo.Experience(*map(np.concatenate, zip(*parts, strict=True)))
            ppo.improve(weights, seen, adam, RATE * (1 - (done - 1) / rounds), rng)
            if done in (1, rounds) or done % 20 == 0:
                won = f"won {wins(weights, game, opponent)} of {TEST_MATCHES} against {opponent}"
                print(f"round {done} of {rounds}: {won}", flush=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="66", help="as for `upcard league` (default: 66)")
    parser.add_argument("--rounds", type=int, default=100, help="how long to train (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="fixes the result (default: 0)")
    parser.add_argument("--jobs", type=int, default=2, help="cores to use (default: 2)")
    args = parser.parse_args()
    if args.rounds < 1 or args.seed < 0 or not 1 <= args.jobs <= PARTS:
        parser.error(f"give --rounds from 1, --seed from 0, and --jobs from 1 to {PARTS}")
    try:
        name = upcard.Match(args.game).game.base
        upcard.learn.encoding(args.game)
        # Better to learn now that the weights cannot be saved, than after the training.
        network.FOLDER.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=network.FOLDER).close()
    except (ValueError, OSError, upcard.GameError) as error:
        parser.error(str(error))
    try:
        network.save(train(args.game, args.rounds, args.seed, args.jobs), name)
    except KeyboardInterrupt:
        raise SystemExit("Stopped. The weights are as they were.") from None
    print(f"Wrote {network.file_for(name)}")
    if name not in GAMES:
        print(f'To play it, import the game in bot.py, and add games = ["{name}"] to bot.toml.')


if __name__ == "__main__":
    main()
