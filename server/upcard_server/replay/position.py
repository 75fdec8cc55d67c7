"""A position in a few lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from upcard.games.cards import write_cards
from upcard.games.words import Scene


def position_lines(scene: Scene, seats: Mapping[int, str]) -> Iterator[str]:
    """What these seats hold, each under its label, and what lies between them."""
    for seat, label in seats.items():
        if scene.views:
            rows = (f"{row.label}: {row.text}" for row in scene.views[seat] or ())
            yield from f"{label} sees {'; '.join(rows)}".splitlines()
        else:
            place = scene.places[seat]
            tally = f" ({place.tally})" if place.tally else ""
            yield f"{label} holds {write_cards(place.hand) or 'nothing'}{tally}"
    if scene.views:
        return
    parts = [f"on the table: {write_cards(scene.middle) or 'nothing'}"]
    if scene.trump:
        parts.append(f"{scene.trump.name.lower()} are trumps")
    if scene.closed or scene.stock:
        parts.append("stock closed" if scene.closed else f"{scene.stock} in stock")
    if scene.turned and not scene.closed:
        parts.append(f"{scene.turned} turned up")
    yield "; ".join(parts)
