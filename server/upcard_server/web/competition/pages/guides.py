"""Upcard's docs as pages of the site, so that an entrant needs no other address."""

from __future__ import annotations

from functools import cache

from fastapi import HTTPException
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from upcard_server.shipped import shipped
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.links import Links
from upcard_server.web.markdown import Doc, doc

GUIDES = {
    "competing": ("Entering", "Join, upload, and read how your bot is doing"),
    "guide": ("Your first bot", "From ten lines to a bot that searches ahead"),
    "python-bots": ("The Python SDK", "What a bot sees, and what it can do"),
    "training": ("A bot that learns", "From self-play to a submission"),
    "learning": ("Training environments", "Gymnasium, PettingZoo, and turns as numbers"),
    "data": ("Moves as data", "Stored matches, for pandas or for training"),
    "debugging": ("Debugging", "Replay a forfeit, and stop at a breakpoint"),
    "duel": ("Is my change better?", "Test two versions against each other"),
    "diff": ("What did my change change?", "See where two versions choose differently"),
    "tuning": ("Tuning", "Try several values of a constant at once"),
    "fair-play": ("Fair play", "The clock, and what loses a match"),
    "protocol": ("Other languages", "The protocol that every bot speaks"),
    "glossary": ("Glossary", "What the words in these guides mean"),
}
"""Those that an entrant is shown first. The other docs are served too, since these link to them."""

MOVED = {
    "connect": "competing#practice",
    "ladder": "hosting#the-ladder",
    "sandbox-languages": "sandbox#languages",
    "speed": "measurements",
}
"""Addresses that lead to a part of another guide."""

router = page_router()


@router.get("/guides/{guide}")
def _guide(html: Render, guide: str) -> Response:
    if guide in MOVED:
        return RedirectResponse(f"{HOME}/guides/{MOVED[guide]}", 308)
    if guide not in _names():
        raise HTTPException(404, "There is no such guide.")
    page = html("competition/guide.html", guide=guide, guides=GUIDES, page=_page(guide))
    return HTMLResponse(page)


@cache
def _names() -> set[str]:
    """How to play has a page of its own, which draws its cards."""
    return {path.stem for path in shipped("docs").glob("*.md")} - {"how-to-play"}


@cache
def _page(guide: str) -> Doc:
    addresses = {name: f"{HOME}/guides/{name}" for name in _names()}
    return doc(guide, (addresses | {"how-to-play": Links().how_to_play()}).get)
