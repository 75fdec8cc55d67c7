"""Compares the start of the command, of a bot and of a short duel with the imports they need."""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from measuring import UPCARD, machine, run, spread

from upcard.games import GAMES
from upcard_server.bots.build import prepare
from upcard_server.bots.resolve import resolve
from upcard_server.referee.player import Player
from upcard_server.referee.table import Terms


def importing(module: str) -> float:
    return run(sys.executable, "-c", f"import {module}").seconds


async def bot_ready() -> float:
    """The seconds from starting `random` to its hello."""
    bot = resolve("random", Path.cwd())
    await prepare(bot)
    player = Player(bot, 0, Terms(GAMES["66"], b"", 1000, 0))
    await player.open()
    try:
        start = perf_counter()
        await player.start()
        return perf_counter() - start
    finally:
        await player.close()


def duel(file: Path) -> float:
    bots = "a=random", "b=random"
    return run(UPCARD, "duel", *bots, "--game", "66", "--matches", "10", "--db", str(file)).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = range(parser.parse_args().rounds)
    print(machine())
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner() as loop:
        for name, baseline, measure in (
            ("upcard --help", "typer", lambda _: run(UPCARD, "--help").seconds),
            ("a Python bot's hello", "grpc", lambda _: loop.run(bot_ready())),
            ("a duel of 10, new database", "grpc", lambda n: duel(Path(folder, f"{n}.db"))),
            ("a duel of 10, used database", "grpc", lambda _: duel(Path(folder, "0.db"))),
        ):
            pairs = [(measure(n), importing(baseline)) for n in rounds]
            seconds, ratios = [ours for ours, _ in pairs], [ours / base for ours, base in pairs]
            print(f"{name:<29}{spread(seconds, '.2f')} s, {spread(ratios)} times import {baseline}")


if __name__ == "__main__":
    main()
