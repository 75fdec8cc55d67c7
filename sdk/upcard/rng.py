"""The random generator that comes with a turn."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")


class TurnRandom(Random):
    """A `random.Random` that puts off seeding, which takes longer than a simple bot's whole move.

    A first `choice` needs no generator: the seed is random already.
    """

    __slots__ = ("_fresh", "_pending")
    gauss_next = None

    def __init__(self, seed: int | None = None) -> None:
        self._pending = seed
        self._fresh = seed is not None

    def choice(self, seq: Sequence[T]) -> T:  # type: ignore[override]
        if self._fresh and self._pending is not None and 0 < len(seq) < 1 << 16:
            self._fresh = False
            return seq[self._pending % len(seq)]
        return super().choice(seq)

    def random(self) -> float:
        self._wake()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._wake()
        return super().getrandbits(k)

    def getstate(self) -> tuple[Any, ...]:
        self._wake()
        return super().getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._wake()
        super().setstate(state)

    def seed(self, *args: Any, **kwargs: Any) -> None:
        self._wake()
        super().seed(*args, **kwargs)

    def __reduce__(self) -> Any:
        # Asking for the state would seed the generator, and so change the first choice.
        return (TurnRandom, (self._pending,)) if self._fresh else super().__reduce__()

    def _wake(self) -> None:
        """Seed the generator, and get out of the way of later calls."""
        # A caller may have kept one of the bound methods above from before the first draw.
        if type(self) is TurnRandom:
            super().seed(self._pending)
            self._fresh = False
            self.__class__ = _Seeded


class _Seeded(TurnRandom):
    choice = Random.choice
    random = Random.random
    getrandbits = Random.getrandbits
