"""A program that imports the SDK once, and then forks a new Python for each bot's script.

It is given a socket, and never sees a card. gRPC may be forked only because nothing here uses it.
Each child runs its script as `python SCRIPT` would, and exits in the usual way.
"""

import atexit
import builtins
import gc
import importlib
import json
import os
import socket
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

assert sys.platform == "linux"

_PRELOADED = ("upcard", "grpc", "grpc._channel", "grpc.experimental")
_MESSAGE_BYTES = 1 << 17


def _serve(channel: socket.socket) -> dict[str, Any]:
    """Returns only in a child, with its request."""
    channel.send(" ".join({name.partition(".")[0] for name in sys.modules}).encode())
    while True:
        message, descriptors, _, _ = socket.recv_fds(channel, _MESSAGE_BYTES, 2)
        if not message:
            os._exit(0)
        output, reply = descriptors
        # Twice, so that the child is handed to the worker, which can then wait for it.
        if between := os.fork():
            os.waitpid(between, 0)
            os.close(output)
            os.close(reply)
        elif os.fork():
            os._exit(0)
        else:
            return _settle(json.loads(message), output, reply)


def _settle(request: dict[str, Any], output: int, reply: int) -> dict[str, Any]:
    os.setsid()
    os.sched_setaffinity(0, request["cores"])
    os.chdir(request["folder"])
    os.environ.update(request["env"])
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.write(reply, str(os.getpid()).encode())
    os.close(reply)
    return request


def _run(path: str, arguments: list[str]) -> None:
    sys.argv, sys.orig_argv = arguments, [sys.executable, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))  # noqa: PTH120
    loader, main = SourceFileLoader("__main__", path), ModuleType("__main__")
    vars(main).update(__file__=path, __loader__=loader, __builtins__=builtins)
    vars(main).update(__cached__=None, __annotations__={})
    sys.modules["__main__"] = main
    try:
        exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(main))
    except Exception as error:
        # From the script's own first line.
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


def _unfreeze_for_finalizers() -> None:
    """A frozen object might keep one of the bot's alive, such as a file that is not yet flushed."""
    kinds = set(map(type, gc.get_objects()))
    if any(hasattr(kind, "__del__") and not kind.__module__.startswith("grpc.") for kind in kinds):
        gc.unfreeze()


def _main() -> None:
    del sys.path[0]
    for name in _PRELOADED:
        importlib.import_module(name)
    # Or each child would spend most of its exit on collecting, and so copying, those modules.
    gc.freeze()
    atexit.register(_unfreeze_for_finalizers)
    with socket.socket(fileno=int(sys.argv[1])) as channel:
        request = _serve(channel)
    _run(request["path"], request["arguments"])


if __name__ == "__main__":
    _main()
