"""The page of one match: its result and, once the cards may be shown, its replay."""

from __future__ import annotations

from upcard.games import GAMES
from upcard_server.replay.result import result_sentence
from upcard_server.results.matches import deals_of, match_id, match_row
from upcard_server.results.visibility import Audience, shows_deals
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import MATCH, PlayedMatch, read_matches
from upcard_server.web.frames import frames
from upcard_server.web.links import Links
from upcard_server.web.render import render


def match_page(db: Database, links: Links, plan: Plan, match: PlayedMatch) -> str:
    """The page's HTML. It carries its frames, so that it works with no server behind it."""
    record, names = match.record, [plan.entries[bot].name for bot in match.bots]
    revealed = shows_deals(db, plan, record)
    deals = deals_of(plan, match) if revealed else []
    onlookers = (None, 0, 1) if deals else ()
    views = [frames(match.game, deals, names, seat, record.forfeit) for seat in onlookers]
    shown = match_row(plan, match, Audience.public(revealed=revealed)).forfeit
    mirror = record.number + (1 if record.number % 2 else -1)
    played = list(read_matches(db, plan.league.id, MATCH.c.number == mirror))
    return render(
        "match.html",
        links,
        section="Leagues",
        league=plan.league,
        target=GAMES[match.game].target,
        id=match_id(plan, record.number),
        match=match,
        names=names,
        result=result_sentence(names, record.winner, record.score, forfeited=bool(record.forfeit)),
        revealed=revealed,
        views=views,
        evidence=record.forfeit if shown and shown.detail is not None else None,
        mirror=links.match(plan.league.id, mirror) if played else None,
    )
