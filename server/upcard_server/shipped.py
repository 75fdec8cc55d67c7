"""Finds the files that ship with Upcard: the protocol, the sample bots and the docs."""

from __future__ import annotations

import os
from pathlib import Path

from upcard.shipped import NAMES

YARDSTICKS = ("random", "greedy", "search")
"""The shipped bots that never change, and that play the default league."""


def names_shipped(typed: str, origin: Path) -> bool:
    """Whether this is a shipped bot's name, where the user's own files are at `origin`.

    A yardstick always keeps its name. The others give way, so that no new bot of ours takes the
    place of one that a user's command has always meant.
    """
    return typed in YARDSTICKS or (typed in NAMES and not os.path.lexists(origin / typed))


def shipped(folder: str) -> Path:
    """A folder such as `proto`: in an installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "data" / folder
    return installed if installed.is_dir() else package.parents[1] / folder
