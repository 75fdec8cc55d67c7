"""Turns a match's story into frames: all that a browser needs to draw it, so it needs no rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from upcard.games import Move
from upcard.games.base import AnyGame
from upcard.games.cards import Card, write_cards
from upcard.games.words import Guide, Row, Scene, Teller, ToldMove
from upcard_server.records import DealRecord, Forfeit, Notes
from upcard_server.replay.story import DealStory, tell
from upcard_server.text import printable

Json = dict[str, Any]
RowNumbers = dict[Row, int]
"""Each row of a view is sent once, and frames name it by its number."""

MAX_VIEW_TEXT = 4_000_000
"""Characters in one onlooker's views of one match."""


class TooLong(Exception):
    """A match has more text in its views than a page may carry."""


def frames(
    game: AnyGame,
    deals: Sequence[DealRecord],
    names: Sequence[str],
    *,
    seat: int | None,
    forfeit: Forfeit | None = None,
    legal: Sequence[Move] = (),
    notes: Sequence[Notes] = (),
) -> Json:
    """Each deal as a list of frames: as dealt, then one for each move. Pairs are by seat.

    With a seat they hold only what that seat knew. The last deal may be unfinished, and
    `legal` is then what the seat is offered in it.
    """
    stories = tell(game, deals, names, seat=seat, notes=notes) if deals else ()
    teller = game.teller(names)
    rows: RowNumbers = {}
    told, story = [], None
    for story in stories:
        told.append(_deal(story, teller, rows))
        if sum(len(row.label) + len(row.text) for row in rows) > MAX_VIEW_TEXT:
            raise TooLong
    if forfeit and story and not story.scoring:
        drawn = told[-1]["frames"]
        drawn.append(_forfeit(forfeit, drawn[-1], names) | _note(story, len(drawn)))
    offered = [_option(move, story, teller) for move in legal] if story else []
    return {
        "layout": teller.layout,
        "cards": teller.has_cards,
        "guide": _guide(teller.guide()),
        "legal": offered,
        "names": list(names),
        "deals": told,
        "rows": [[printable(row.label), printable(row.text)] for row in rows],
    }


def _guide(guide: Guide | None) -> Json | None:
    if guide is None:
        return None
    values = [
        {"label": label, "ranks": [[str(rank), value] for rank, value in ranks.items()]}
        for label, ranks in guide.values.items()
    ]
    return {"values": values, "notes": list(guide.notes)}


def _option(move: Move, story: DealStory, teller: Teller[Any, Any]) -> Json:
    [(seat, view)] = story.views.items()
    option = teller.option(move)
    return {
        "move": str(move),
        "card": option.card and str(option.card),
        "takes": list(map(str, option.takes)),
        "label": option.label,
        "risks": [*map(printable, teller.risks(seat, move, view, story.score))],
    }


def _forfeit(forfeit: Forfeit, last: Json, names: Sequence[str]) -> Json:
    """The position in which the bot failed to move."""
    words = f"{names[forfeit.seat]} forfeits: {forfeit.reason.replace('_', ' ')}."
    scene = last.get("after", last["scene"])
    return {"seat": forfeit.seat, "words": words, "banner": "Forfeit", "scene": scene}


def _deal(story: DealStory, teller: Teller[Any, Any], rows: RowNumbers) -> Json:
    names = teller.names
    decider = " This deal decides the match." if story.decider else ""
    words = f"{names[story.dealer]} deals. {story.opening}".rstrip() + decider
    drawn, before = [{"words": words, "scene": _scene(story.scene, rows)}], story.scene
    for move in story.moves:
        drawn.append(_frame(move, before, names, rows) | _note(story, len(drawn)))
        before = move.scene
    total = [was + won for was, won in zip(story.score, story.points, strict=True)]
    workings = teller.workings(story.views) if story.scoring else ()
    scoring = {
        "reasons": [*map(printable, story.scoring)],
        "workings": [printable(working.words) for working in workings],
        "marked": " ".join(write_cards(working.cards) for working in workings),
        "points": list(story.points),
        "total": total,
    }
    return {
        "dealer": story.dealer,
        "score": list(story.score),
        "frames": drawn,
        "scoring": scoring if story.scoring else None,
    }


def _note(story: DealStory, move: int) -> Json:
    return {"note": printable(story.notes[move])} if move in story.notes else {}


def _frame(move: ToldMove, before: Scene, names: Sequence[str], rows: RowNumbers) -> Json:
    """A move. If it wins cards, `scene` has them still on the table and `after` has them gone."""
    words = " ".join([f"{names[move.seat]} {move.words}{move.full_stop}", *move.then])
    frame: Json = {"seat": move.seat, "words": printable(words)}
    if move.banner:
        frame["banner"] = move.banner
    scene, card = move.scene, move.played
    frame |= {"played": card and str(card), "marked": write_cards(move.marked)}
    if card and card not in scene.middle:
        frame["after"] = _scene(scene, rows)
        scene = _with_card_played(before, move.seat, card)
    return frame | {"scene": _scene(scene, rows)}


def _with_card_played(scene: Scene, seat: int, card: Card) -> Scene:
    place = scene.places[seat]
    if card in place.hand:
        at = place.hand.index(card)
        place = place._replace(hand=place.hand[:at] + place.hand[at + 1 :])
    else:
        place = place._replace(hidden=place.hidden - 1)
    places = (scene.places[0], place) if seat else (place, scene.places[1])
    return scene._replace(places=places, middle=(*scene.middle, card))


def _scene(scene: Scene, rows: RowNumbers) -> Json:
    if scene.views:
        return {
            "views": [
                None if view is None else [rows.setdefault(row, len(rows)) for row in view]
                for view in scene.views
            ]
        }
    return {
        "places": [
            {
                "hand": write_cards(p.hand),
                "hidden": p.hidden,
                "won": write_cards(p.won),
                "tally": printable(p.tally),
            }
            for p in scene.places
        ],
        "middle": write_cards(scene.middle),
        "stock": scene.stock,
        "turned": scene.turned and str(scene.turned),
        "trump": scene.trump and scene.trump.name[0],
        "closed": scene.closed,
    }
