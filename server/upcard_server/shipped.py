"""Finds the files that ship with Upcard: the protocol, the sample bots and the docs."""

from __future__ import annotations

from pathlib import Path

SHIPPED = ("random", "greedy", "search")
"""The bots that can be named without a path."""


def shipped(folder: str) -> Path:
    """A folder such as `proto`: in an installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "data" / folder
    return installed if installed.is_dir() else package.parents[1] / folder
