"""Who is calling for practice, and what they ask to play."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from grpc import StatusCode

from upcard_server.casual import practice_terms
from upcard_server.competition import entrants, state, submissions
from upcard_server.errors import did_you_mean
from upcard_server.referee.decks import new_secret
from upcard_server.referee.listener import HelloRefused, parse_hello
from upcard_server.referee.terms import Terms
from upcard_server.store.database import Database
from upcard_server.workers.jobs import GuestSeat, SittingJob

TABLES = 16
"""The most matches that a dropped connection can cost."""
HELLO_SECONDS = 10.0


class CallRefused(Exception):
    """Ends a call with this status. The detail is fit to show to the caller."""

    def __init__(self, code: StatusCode, detail: str) -> None:
        self.code, self.detail = code, detail


async def read_hello(context: Any) -> Any:
    """The call's first request, which must be a hello."""
    try:
        return parse_hello(await asyncio.wait_for(context.read(), HELLO_SECONDS))
    except TimeoutError:
        detail = f"no hello within {HELLO_SECONDS:g} s. Send it first."
        raise CallRefused(StatusCode.DEADLINE_EXCEEDED, detail) from None
    except HelloRefused as refusal:
        raise CallRefused(refusal.code, f"the bot {refusal.detail}") from None


def admit(db: Database, token: str) -> int | None:
    """The entrant's id, or None for the host."""
    caller = entrants.identify(db, token)
    if caller is None:
        detail = "that token is wrong, or has been revoked. Ask the host for a new one."
        raise CallRefused(StatusCode.UNAUTHENTICATED, detail)
    if caller.entrant and caller.entrant.disqualified:
        detail = "you have been disqualified. Ask the host why."
        raise CallRefused(StatusCode.PERMISSION_DENIED, detail)
    return caller.entrant.id if caller.entrant else None


def job_for(db: Database, asked: Mapping[str, str]) -> tuple[SittingJob, dict[str, str]]:
    """The sitting that the call's metadata ask for, and the metadata to answer with."""
    settings = state.required(db).settings
    games = {game.name: game for game in settings.specs} | practice_terms.by_word(settings.specs)
    game = games[_choice(asked, practice_terms.GAME, "game", list(games))]
    seat = _number(asked, practice_terms.SEAT, 1, secrets.randbelow(2))
    matches = _number(
        asked, practice_terms.MATCHES, practice_terms.MAX_MATCHES, practice_terms.DEFAULT_MATCHES
    )
    house = {bot.name: bot for bot in submissions.house_bots(db) if bot.plays(game)}
    if not house:
        detail = f"no house bot is ready to play {game}. Try again later, or ask the host."
        raise CallRefused(StatusCode.FAILED_PRECONDITION, detail)
    bot = house[_choice(asked, practice_terms.OPPONENT, f"house bot for {game}", list(house))]
    terms = Terms(
        game=game,
        secret=new_secret(),
        move_time_ms=settings.move_time_ms,
        reserve_ms=settings.reserve_ms,
    )
    guest, rounds = GuestSeat(timed=True), [(n, n) for n in range(1, matches + 1)]
    agreed = {
        practice_terms.GAME: game.name,
        **practice_terms.offer(settings.specs),
        practice_terms.OPPONENT: bot.name,
        practice_terms.SEAT: str(seat),
        practice_terms.MATCHES: str(matches),
    }
    tables = min(settings.tables or TABLES, TABLES)
    return SittingJob(terms, (bot, guest) if seat else (guest, bot), rounds, tables), agreed


def _choice(asked: Mapping[str, str], key: str, noun: str, choices: list[str]) -> str:
    word = unquote(asked.get(key, "")) or choices[0]
    for choice in choices:
        if choice.casefold() == word.casefold():
            return choice
    detail = f'"{word[:80]}" is no {noun} here. {did_you_mean(word[:80], choices)}'
    raise CallRefused(StatusCode.INVALID_ARGUMENT, detail)


def _number(asked: Mapping[str, str], key: str, most: int, default: int) -> int:
    with suppress(ValueError):
        if 0 <= (number := int(asked.get(key, default))) <= most:
            return number
    raise CallRefused(StatusCode.INVALID_ARGUMENT, f"give {key} as a number from 0 to {most}.")
