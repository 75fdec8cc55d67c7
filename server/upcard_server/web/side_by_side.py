"""The page with one deal of a mirrored pair on two tables."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from fastapi import HTTPException

from upcard.games.base import AnyGame, GameError
from upcard_server.errors import InputError
from upcard_server.games.loading import GameMissing, rules_of
from upcard_server.replay.side_by_side import (
    Line,
    NothingToCompare,
    mirrored_match,
    outcome_sentences,
    score_remark,
    side_by_side,
)
from upcard_server.results import visibility
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.web.frames import Json, TooLong, frames
from upcard_server.web.game_rules import why_unusable
from upcard_server.web.links import Links
from upcard_server.web.render import render


def side_by_side_page(
    db: Database,
    links: Links,
    plan: Plan,
    match: PlayedMatch,
    deal: int | None,
    own: Collection[int] = (),
) -> str:
    """The match is on the left. Like a replay, the page carries its frames.

    `own` has the positions of the entries whose logs the visitor may read.
    """
    try:
        mirror = mirrored_match(db, plan, match)
        # Before the deals are read: even whether they differ is withheld with them.
        if not all(visibility.shows_deals(db, plan, each.record) for each in (match, mirror)):
            raise HTTPException(
                403, "The cards are withheld while a bot may still have to play them."
            )
        pair = side_by_side(
            plan, match, mirror, deal, partial(visibility.readable_notes, db, plan.league, own=own)
        )
    except NothingToCompare as error:
        raise HTTPException(404, str(error)) from None
    game, problem = plan.league.spec(match.game), None
    views: list[Json] = []
    try:
        views = [_last_deal(rules_of(game), line) for line in pair.lines]
    except (GameMissing, GameError) as error:
        problem = why_unusable(game, error)
    except InputError:
        if not game.plugin:
            raise
        problem = "The game does not play these moves as it did."
    except TooLong:
        problem = "The match is too long for a page."
    return render(
        "side_by_side.html",
        links,
        section="Leagues",
        league=plan.league,
        pair=pair,
        views=views,
        noted=any("note" in frame for view in views for frame in view["deals"][0]["frames"]),
        problem=problem,
        remarks=[*outcome_sentences(pair), *filter(None, [score_remark(pair)])],
    )


def _last_deal(rules: AnyGame, line: Line) -> Json:
    view = frames(rules, line.deals, line.names, seat=None, forfeit=line.forfeit, notes=line.notes)
    return view | {"deals": view["deals"][-1:]}
