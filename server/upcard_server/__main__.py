"""The `upcard` command's entry point, also as `python -m upcard_server`."""

import gc
import os
import sys


def main() -> None:
    """Run the command line. Ctrl-C is quiet even while it is still being imported."""
    # Imports make many objects and no garbage. Searching them as often as Python does by default,
    # and once more on the way out, would take a third of a short command's time.
    gc.set_threshold(20_000)
    # NumPy's spare threads spin while they wait, on cores that the bots need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # gRPC reads these as it loads. It would log each failed handshake, and its own handling of
    # forks crashes the processes that we start.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    try:
        from upcard_server.cli.main import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
