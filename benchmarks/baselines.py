"""What Upcard's speed is measured against: a bare gRPC echo, and the `schnapsen` package."""

import multiprocessing
import queue
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from multiprocessing.connection import Connection
from random import Random
from time import perf_counter
from typing import Any

import grpc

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
    server.stop(grace=1).wait()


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


def peer_bots(module: str) -> Any:
    """A module of `schnapsen.bots`, without that package's imports of scikit-learn and Flask."""
    spec = find_spec("schnapsen.bots")
    assert spec
    sys.modules.setdefault(spec.name, module_from_spec(spec))
    return import_module(f"schnapsen.bots.{module}")


def peer_moves_a_second(seconds: float) -> float:
    """The package's random bots, in this process."""
    from schnapsen.game import SchnapsenGamePlayEngine

    class Counting(Random):
        """Each move is one choice."""

        moves = 0

        def choice(self, seq: Any) -> Any:
            self.moves += 1
            return super().choice(seq)

    chooser, engine = Counting(1), SchnapsenGamePlayEngine()
    first, second = (peer_bots("rand").RandBot(chooser) for _ in range(2))
    shuffler, start = Random(2), perf_counter()
    while (elapsed := perf_counter() - start) < seconds:
        engine.play_game(first, second, shuffler)
    return chooser.moves / elapsed
