"""Steps a second in `upcard.learn`, against PettingZoo's six-card `leduc_holdem` in the same run.

It needs: python -m pip install pettingzoo rlcard pygame-ce
"""

import statistics
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from random import Random
from time import process_time
from typing import Any

from measuring import machine, spread
from pettingzoo.classic.rlcard_envs import leduc_holdem

from upcard import learn
from upcard.games import GAMES

ROUNDS, STEPS = 21, 2000


def two_seats(env: Any) -> float:
    """Random legal actions a second of CPU, with observations, resets and the agents' exits."""
    rng, steps = Random(1), 0
    env.reset(seed=1)
    start = process_time()
    while steps < STEPS:
        env.reset()
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(int(rng.choice(seen["action_mask"].nonzero()[0])))
                steps += 1
    return steps / (process_time() - start)


def one_seat(env: Any) -> float:
    """The same for Gymnasium, where a step includes the opponent's moves."""
    rng = Random(1)
    _, info = env.reset(seed=1)
    start = process_time()
    for _ in range(STEPS):
        _, _, terminated, _, info = env.step(int(rng.choice(info["action_mask"].nonzero()[0])))
        if terminated:
            _, info = env.reset()
    return STEPS / (process_time() - start)


def main() -> None:
    cases: dict[str, Callable[[], float]] = {
        "leduc_holdem": partial(two_seats, leduc_holdem.env()),
        "leduc_holdem, no wrappers": partial(two_seats, leduc_holdem.raw_env()),
    }
    cases |= {f"env {game}": partial(two_seats, learn.env(game)) for game in GAMES}
    for game in ("66", "hurricane"):
        cases[f"gym_env {game}, greedy"] = partial(one_seat, learn.gym_env(game, "greedy"))
    rounds = [[case() for case in cases.values()] for _ in range(ROUNDS)]
    print(f"{machine()}, pettingzoo {version('pettingzoo')}")
    print(f"{'':28}{'steps a second':>16}   {'times leduc_holdem':22}times it with no wrappers")
    for n, name in enumerate(cases):
        speed = statistics.median(speeds[n] for speeds in rounds)
        usual, bare = (spread([speeds[n] / speeds[base] for speeds in rounds]) for base in (0, 1))
        print(f"{name:28}{speed:16,.0f}   {usual:22}{bare}")


if __name__ == "__main__":
    main()
