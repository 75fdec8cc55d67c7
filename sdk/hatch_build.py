"""Adds the shipped bots to the SDK's own wheel, so that `upcard.play` can name them."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NAMES = ("random", "greedy", "search", "learned", "expert")
"""As in `upcard.shipped`, which cannot be imported during a build. A test compares the two."""
KINDS = (".py", ".npz", ".npy")


class ShippedBots(BuildHookInterface):
    """A hook, since a fixed list of files would fail in a copy of this folder alone."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        checkout = Path(self.root).parent
        for name in NAMES:
            for path in (checkout / "sample_bots" / name).rglob("*"):
                if path.suffix in KINDS:
                    inside = path.relative_to(checkout).as_posix()
                    build_data["force_include"][str(path)] = f"upcard/data/{inside}"
