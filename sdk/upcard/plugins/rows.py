"""Lays a plug-in game's JSON view out for people, as labelled rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from upcard.games.words import Row


def view_rows(view: Any) -> tuple[Row, ...]:
    """A row for each field. The fields of a field get rows of their own."""
    return tuple(_rows(view if isinstance(view, dict) else {"view": view}, ""))


def _rows(fields: dict[str, Any], within: str) -> Iterator[Row]:
    for key, value in fields.items():
        label = within + " ".join(key.replace("_", " ").split())
        if isinstance(value, dict) and any(map(_needs_room, value.values())):
            yield from _rows(value, f"{label} / ")
        else:
            yield Row(label, _text(value))


def _needs_room(value: Any) -> bool:
    return isinstance(value, dict | list) or "\n" in str(value)


def _text(value: Any) -> str:
    if isinstance(value, str) and value.strip():
        return value.replace("\r\n", "\n").strip("\n").expandtabs()
    if not isinstance(value, list) or not value:
        return _inline(value)
    if all(isinstance(item, list) for item in value):
        return _grid([[_inline(cell, True) for cell in line] for line in value])
    if any(map(_needs_room, value)) or _is_board(value):
        return "\n".join(item if isinstance(item, str) else _inline(item) for item in value)
    return _inline(value)


def _is_board(items: list[Any]) -> bool:
    """Such as ["x.o", "...", ".x."], unlike a list of cards or of moves."""
    if not all(isinstance(item, str) and len(item) == len(items[0]) > 2 for item in items):
        return False
    return any(mark in item for item in items for mark in (".", "|", "#", "__", "  "))


def _grid(lines: list[list[str]]) -> str:
    widths: dict[int, int] = {}
    for line in lines:
        for column, cell in enumerate(line):
            widths[column] = max(widths.get(column, 0), len(cell))
    padded = ([cell.ljust(widths[column]) for column, cell in enumerate(line)] for line in lines)
    return "\n".join(" ".join(line).rstrip() or "-" for line in padded)


def _inline(value: Any, nested: bool = False) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, dict | list):
        return "-" if value is None else " ".join(str(value).split()) or "-"
    if isinstance(value, dict):
        text = ", ".join(f"{key}: {_inline(item, True)}" for key, item in value.items())
    else:
        items = [_inline(item, True) for item in value]
        text = (", " if any(" " in item for item in items) else " ").join(items)
    return f"({text})" if nested else text or "-"
