"""Shares out sittings on fresh decks, so that each worker gets many among few bots."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from upcard_server.league.schedule import MAX_SITTING, Block
from upcard_server.workers.even_parts import cut

MAX_SHARE = 512
"""The most sittings that are played together. They have at most `MAX_SITTING` matches."""
_WINDOW_MATCHES = 200_000
"""How far to look ahead in the schedule."""


def shares(blocks: Iterator[Block], jobs: int) -> Iterator[list[Block]]:
    """The blocks, in shares of one game each. A game has `jobs` of them, if it has the blocks."""
    while window := _window(blocks, jobs):
        by_game: dict[str, list[Block]] = defaultdict(list)
        for block in window:
            by_game[block.pairing.game].append(block)
        for listed in by_game.values():
            longest = max(len(block.matches) for block in listed)
            parts = max(jobs, math.ceil(len(listed) / min(MAX_SHARE, MAX_SITTING // longest)))
            _cluster(listed, len(listed) / parts)
            yield from cut(listed, parts)


def _window(blocks: Iterator[Block], jobs: int) -> list[Block]:
    window, matches = [], 0
    for block in blocks:
        window.append(block)
        matches += len(block.matches)
        if matches >= max(_WINDOW_MATCHES, jobs * MAX_SITTING):
            break
    return window


def _cluster(blocks: list[Block], size: float) -> None:
    """Sort them so that any run of `size` is about square, in a table of who meets whom."""
    side = math.ceil(math.sqrt(size / 2))
    bots = sorted({bot for block in blocks for bot in block.pairing.bots})
    place = {bot: n for n, bot in enumerate(bots)}

    def key(block: Block) -> tuple[int, int, int]:
        low, high = sorted(place[bot] for bot in block.pairing.bots)
        return low // side, high, low

    blocks.sort(key=key)
