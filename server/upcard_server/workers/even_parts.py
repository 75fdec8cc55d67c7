"""Cuts work into even parts."""

from __future__ import annotations

from typing import TypeVar

T = TypeVar("T")


def cut(items: list[T], parts: int) -> list[list[T]]:
    """That many runs, or one for each item, as even in length as can be."""
    parts = min(parts, len(items))
    return [items[len(items) * n // parts : len(items) * (n + 1) // parts] for n in range(parts)]
