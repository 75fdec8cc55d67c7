"""Lets `python -m upcard_server` stand for `upcard`."""

from upcard_server.cli.main import main

main()
