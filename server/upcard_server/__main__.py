"""The `upcard` command's entry point, also as `python -m upcard_server`."""

import sys


def main() -> None:
    """Run the command line. Ctrl-C is quiet even while it is still being imported."""
    try:
        from upcard_server.cli.main import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
