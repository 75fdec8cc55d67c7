"""Everything random in a league, derived from its secret by a keyed hash."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, count, islice
from random import Random
from typing import Any

from upcard.games.base import AnyGame


def new_secret(seed: str | None = None) -> bytes:
    """256 random bits, or those that a seed stands for."""
    if seed is None:
        return secrets.token_bytes(32)
    return hashlib.sha256(f"upcard seed/{seed}".encode(errors="replace")).digest()


def secret_hash(secret: bytes) -> str:
    """What is published at the start, so that the secret cannot be swapped later."""
    return hashlib.sha256(secret).hexdigest()


def new_salt() -> str:
    """128 random bits, in hex."""
    return secrets.token_hex(16)


def fresh_label(salt: str, versions: Sequence[str]) -> str:
    """What sets a sitting's fresh decks apart: its stage's salt, and the versions by seat."""
    return "/".join([salt, *versions])


def match_secret(secret: bytes, number: int, label: str | None) -> bytes:
    """What one match's decks and seeds follow from. With no `fresh_label`, they are mirrored."""
    if label is None:
        return secret
    return hmac.digest(secret, f"match/{number}/{label}".encode(errors="replace"), "sha256")


def _stream(secret: bytes, label: str) -> Iterator[int]:
    blocks = (hmac.digest(secret, f"{label}/{block}".encode(), "sha512") for block in count())
    return chain.from_iterable(blocks)


def first_dealer(secret: bytes, game: AnyGame, round_: int) -> int:
    """The seat that deals first in this round's matches."""
    return next(_stream(secret, f"dealer/{game.name}/{round_}")) % 2


@cache
def _draws(cards: int, span: int) -> list[tuple[int, int, int]]:
    """For each swap of a shuffle: the last position, their number, and the first draw to skip."""
    # Draws beyond the last whole multiple of `size` would favour the low positions.
    return [(size - 1, size, span - span % size) for size in range(cards, 1, -1)]


class _KeyedRandom(Random):
    """Python's generator, with all its bits taken from a keyed stream."""

    def __init__(self, stream: Iterator[int]) -> None:
        self._stream = stream
        super().__init__(0)

    def getrandbits(self, k: int, /) -> int:
        return int.from_bytes(bytes(islice(self._stream, (k + 7) // 8))) >> (-k % 8)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53


def deck(secret: bytes, game: AnyGame, round_: int, deal: int) -> list[Any]:
    """The deck of one deal, counted from 1: a Fisher-Yates shuffle of the pack.

    A game with no pack draws its own.
    """
    cards, span = list(game.cards), 256
    stream = _stream(secret, f"deck/{game.name}/{round_}/{deal}")
    if not cards:
        return game.chance(_KeyedRandom(stream))
    if len(cards) > span:
        stream, span = (256 * high + low for high, low in zip(stream, stream, strict=True)), 256**2
    for last, size, limit in _draws(len(cards), span):
        for draw in stream:
            if draw < limit:
                break
        pick = draw % size
        cards[pick], cards[last] = cards[last], cards[pick]
    return cards


def turn_seeds(secret: bytes, game: AnyGame, round_: int, deal: int) -> bytes:
    """Four bytes for each move of one deal.

    The two matches of a mirrored pair share them, so that the luck of bots' own random choices
    cancels along with that of the cards.
    """
    key = hmac.digest(secret, f"seeds/{game.name}/{round_}/{deal}".encode(), "sha512")
    return hashlib.shake_128(key).digest(4 * game.max_moves)
