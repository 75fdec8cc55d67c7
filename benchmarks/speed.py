"""Compares a league's moves a second with the round trips of a bare Python gRPC stream.

Run it on an idle machine: .venv/bin/python benchmarks/speed.py
"""

import argparse
import json
import multiprocessing
import os
import queue
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from time import perf_counter
from typing import Any

import grpc

from upcard.games import GAMES

UPCARD = Path(sys.executable).with_name("upcard")
WARM_UP_TRIPS = 200


def serve_echo(parent: Connection) -> None:
    def echo(requests: Iterator[bytes], context: object) -> Iterator[bytes]:
        yield from requests

    handlers: dict[str, Any] = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
    server = grpc.server(ThreadPoolExecutor(1), options=[("grpc.so_reuseport", 0)])
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("bench", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    parent.send(port)
    parent.poll(None)  # Returns when the parent closes its end, or dies.
    server.stop(None)


def echo_round_trips_a_second(seconds: float) -> float:
    """One small message at a time, between a synchronous client and server in two processes."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    server = context.Process(target=serve_echo, args=(theirs,), daemon=True)
    server.start()
    theirs.close()
    address = f"127.0.0.1:{ours.recv()}"
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        call: Any = channel.stream_stream("/bench/Echo")
        responses = call(iter(requests.get, None))

        def round_trip() -> None:
            requests.put(b"ping")
            next(responses)

        for _ in range(WARM_UP_TRIPS):
            round_trip()
        trips, start = 0, perf_counter()
        while (elapsed := perf_counter() - start) < seconds:
            round_trip()
            trips += 1
        requests.put(None)
    ours.close()
    server.join()
    return trips / elapsed


def upcard(*arguments: str) -> str:
    done = subprocess.run([UPCARD, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"upcard {' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout


def time_league(game: str, matches: int) -> tuple[int, float]:
    """The moves stored, and the seconds that the whole command took, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        db = ("--db", str(Path(folder, "speed.db")))
        options = ("--game", game, "--matches", str(matches), "--seed", "1")
        start = perf_counter()
        upcard("league", "a=random", "b=random", *options, *db)
        seconds = perf_counter() - start
        rows = json.loads(upcard("matches", "--format", "json", *db))
    if len(rows) != matches or any(row["forfeit"] for row in rows):
        raise SystemExit(f"{game}: some matches were forfeited or not played, so no figure.")
    return sum(row["moves"] for row in rows), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=4000, help="for each game; an even number")
    parser.add_argument("--echo-seconds", type=float, default=5.0)
    options = parser.parse_args()

    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, grpcio {grpc.__version__}")
    baseline = echo_round_trips_a_second(options.echo_seconds)
    print(f"{'gRPC echo':<10}{baseline:>8,.0f} round trips/s", flush=True)
    for game in GAMES:
        moves, seconds = time_league(game, options.matches)
        rate = moves / seconds
        print(
            f"{game:<10}{rate:>8,.0f} moves/s, {rate / baseline:.1f} times the echo"
            f" ({moves:,} moves in {seconds:.1f} s)",
            flush=True,
        )


if __name__ == "__main__":
    main()
