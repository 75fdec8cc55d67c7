"""Compares the start of the command, of a bot and of a short duel with the imports they need."""

import argparse
import asyncio
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from time import perf_counter

from measuring import UPCARD, machine, run, spread

from upcard_server.bots.prepare import prepare
from upcard_server.bots.resolve import resolve
from upcard_server.game_spec import GameSpec
from upcard_server.referee.player import Player
from upcard_server.referee.terms import Terms


def importing(module: str) -> float:
    return run(sys.executable, "-c", f"import {module}").seconds


async def bot_ready() -> float:
    """The seconds from starting `random` to its hello."""
    bot = resolve("random", Path.cwd())
    await prepare(bot)
    player = Player(
        bot, 0, Terms(game=GameSpec.built_in("66"), secret=b"", move_time_ms=1000, reserve_ms=0)
    )
    try:
        start = perf_counter()
        await player.start()
        return perf_counter() - start
    finally:
        await player.close()


def duel(file: Path) -> float:
    bots = "a=random", "b=random"
    return run(UPCARD, "duel", *bots, "--game", "66", "--matches", "10", "--db", str(file)).seconds


def compare(name: str, module: str, timings: Iterable[float]) -> None:
    """Print the timings, each against an import that is timed just after it."""
    pairs = [(ours, importing(module)) for ours in timings]
    seconds, ratios = [ours for ours, _ in pairs], [ours / base for ours, base in pairs]
    print(f"{name:<29}{spread(seconds, '.2f')} s, {spread(ratios, '.2f')} times import {module}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = range(parser.parse_args().rounds)
    print(machine())
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner() as loop:
        new = (Path(folder, f"{n}.db") for n in rounds)
        compare("upcard --help", "typer", (run(UPCARD, "--help").seconds for _ in rounds))
        compare("a Python bot's hello", "grpc", (loop.run(bot_ready()) for _ in rounds))
        compare("a duel of 10, new database", "grpc", map(duel, new))
        compare("a duel of 10, used database", "grpc", (duel(Path(folder, "0.db")) for _ in rounds))


if __name__ == "__main__":
    main()
