"""The routes for playing against a bot. Their JSON is for play.js alone, and may change."""

from __future__ import annotations

import asyncio
import logging
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from upcard.games.base import GameError
from upcard_server.casual.browser_match import SEAT, BrowserMatch, OutOfTurn, Snapshot
from upcard_server.casual.browser_tables import BrowserTables, TablesFull
from upcard_server.errors import InputError
from upcard_server.records import MatchRecord
from upcard_server.replay.result import result_sentence
from upcard_server.text import printable
from upcard_server.web.context import SiteLinks
from upcard_server.web.forms import Typed, answering
from upcard_server.web.frames import TooLong, frames
from upcard_server.web.game_names import match_length
from upcard_server.web.game_rules import game_rules_page
from upcard_server.web.links import Links
from upcard_server.web.render import SentForm, render

router = APIRouter(prefix="/play", include_in_schema=False)

_POLL_SECONDS = 0.025
_POLLS = 800

_log = logging.getLogger(__name__)


def _tables(request: Request) -> BrowserTables:
    tables: BrowserTables = request.app.state.tables
    return tables


TheTables = Annotated[BrowserTables, Depends(_tables)]


def _table(table_id: str, tables: TheTables) -> BrowserMatch:
    table = tables.table(table_id)
    if table is None:
        raise HTTPException(404, "This table has closed. Start a new game.")
    return table


TheTable = Annotated[BrowserMatch, Depends(_table)]


class Choice(BaseModel):
    """A move, and the snapshot that it answers."""

    version: int
    move: str = Field(max_length=200)


@router.get("", response_class=HTMLResponse)
def lobby(tables: TheTables, links: SiteLinks, bot: str = "", game: str = "") -> str:
    return _lobby(tables, links, {"bot": bot, "game": game})


def _lobby(
    tables: BrowserTables, links: Links, chosen: dict[str, str], form: SentForm | None = None
) -> str:
    bots = tables.opponents()
    games = [game for game in tables.games() if any(game.name in own for own in bots.values())]
    about = {"bots": bots, "games": games, "chosen": chosen, "form": form}
    return render("play.html", links, section="Play", **about)


def _lobby_for(table: BrowserMatch) -> str:
    """The lobby's address, with this table's opponent and game chosen."""
    return f"/play?{urlencode({'bot': table.bot.name, 'game': table.game.name})}"


@router.get("/rules", response_class=HTMLResponse)
def lobby_rules(tables: TheTables, links: SiteLinks) -> str:
    return game_rules_page(links, tables.games(), "the games on offer")


@router.post("")
def sit_down(
    tables: TheTables, links: SiteLinks, bot: Typed = "", game: Typed = ""
) -> RedirectResponse:
    with answering("play", partial(_lobby, tables, links, {"bot": bot, "game": game})):
        try:
            return RedirectResponse(f"/play/{tables.open(bot, game)}", 303)
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        except TablesFull:
            raise HTTPException(429, "Every table is taken. Try again in a few minutes.") from None


@router.get("/{table_id}", response_class=HTMLResponse)
def table_page(table_id: str, table: TheTable, links: SiteLinks) -> str:
    about = {"game": table.game, "length": match_length(table.rules), "opponent": table.bot.name}
    return render(
        "table.html", links, section="Play", table=table_id, lobby=_lobby_for(table), **about
    )


@router.get("/{table_id}/rules", response_class=HTMLResponse)
def table_rules(table: TheTable, links: SiteLinks) -> str:
    return game_rules_page(links, [table.game], "this table")


@router.get("/{table_id}/state")
async def state(request: Request, table: TheTable, after: int = -1) -> dict[str, Any]:
    for _ in range(_POLLS):
        if table.snapshot.version > max(after, 0) or not table.playing:
            break
        if await request.is_disconnected():
            break
        await asyncio.sleep(_POLL_SECONDS)
    snapshot, names = table.snapshot, ["Guest", table.bot.name]
    told = None
    try:
        if snapshot.deals:
            told = await run_in_threadpool(
                frames, table.rules, snapshot.deals, names, seat=SEAT, legal=snapshot.legal
            )
    except TooLong:
        _log.warning("a match of %s has grown too long for a page", table.game)
        snapshot = Snapshot(snapshot.version, error="This match has grown too long for a page.")
    except (GameError, InputError) as error:
        _log.warning("%s cannot be shown: %s", table.game, printable(str(error.__cause__)))
        words = "The game has a fault. The server's log has the cause."
        snapshot = Snapshot(snapshot.version, error=words)
    return {
        "version": snapshot.version,
        "seat": SEAT,
        "names": names,
        "legal": told.pop("legal") if told else [],
        "frames": told,
        "result": snapshot.record and result_words(snapshot.record, names),
        "error": snapshot.error,
    }


@router.post("/{table_id}/move", status_code=204)
def move(table: TheTable, choice: Choice) -> None:
    try:
        table.move(choice.version, choice.move)
    except OutOfTurn:
        raise HTTPException(409, "It is not your turn.") from None
    except InputError as error:
        raise HTTPException(400, str(error)) from None


@router.post("/{table_id}/leave")
def leave(table_id: str, tables: TheTables) -> RedirectResponse:
    table = tables.table(table_id)
    tables.leave(table_id)
    return RedirectResponse(_lobby_for(table) if table else "/play", 303)


def result_words(record: MatchRecord, names: list[str]) -> str:
    """How the match ended, for the person who played it."""
    if record.forfeit:
        reason = record.forfeit.reason.replace("_", " ")
        return f"You win: {names[1 - SEAT]} forfeits ({reason}). The server's log has the cause."
    return result_sentence(names, record.winner, record.score, you=SEAT)
