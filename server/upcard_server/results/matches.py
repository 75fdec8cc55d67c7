"""Stored matches in the form that users see."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap

from upcard_server.errors import InputError, did_you_mean
from upcard_server.records import DealRecord, unpack_deals
from upcard_server.results.rows import Deal, Forfeit, Match, MatchDetail, MatchTimes, Move
from upcard_server.results.visibility import Audience, shows_forfeit_detail
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan, load_plan
from upcard_server.store.matches import PlayedMatch, numbered_matches, read_logs
from upcard_server.store.models import Log

MATCH_ID = re.compile(r"(?:([Ll][0-9]{1,9})-)?([0-9]{1,12})")


def match_id(plan: Plan, number: int) -> str:
    """Such as "L3-17": the league's id, and the match's place in its schedule."""
    return f"L{plan.league.id}-{number}"


def mirror_of(number: int) -> int:
    """The other match of its pair, with the seats swapped."""
    return number + (1 if number % 2 else -1)


def deals_of(plan: Plan, match: PlayedMatch) -> list[DealRecord]:
    """The match's deals."""
    try:
        return unpack_deals(match.record.deals)
    except ValueError:
        raise _damaged(plan, match) from None


def match_row(plan: Plan, match: PlayedMatch, audience: Audience) -> Match:
    """The match's result, with no more than this audience may know."""
    record, forfeit = match.record, None
    try:
        names = [plan.entries[bot].name for bot in match.bots]
        if record.forfeit:
            shown = shows_forfeit_detail(plan.league, audience)
            blank = "" if audience is Audience.EXPORT else None
            forfeit = Forfeit(
                bot=names[record.forfeit.seat],
                reason=record.forfeit.reason,
                detail=record.forfeit.detail if shown else blank,
            )
        return Match(
            id=match_id(plan, record.number),
            game=match.game,
            bots=names,
            winner=None if record.winner is None else names[record.winner],
            score=list(record.score),
            moves=record.timing[0].moves + record.timing[1].moves,
            forfeit=forfeit,
        )
    except (ValueError, TypeError, IndexError):
        raise _damaged(plan, match) from None


def match_detail(plan: Plan, match: PlayedMatch, audience: Audience) -> MatchDetail:
    """The same, with the deals if this audience may see them."""
    row = vars(match_row(plan, match, audience))
    if audience is Audience.PUBLIC_DURING_PLAY:
        return MatchDetail(**row, deals=None)
    try:
        return MatchDetail(**row, deals=list(map(deal_row, deals_of(plan, match))))
    except (ValueError, TypeError, AttributeError):
        raise _damaged(plan, match) from None


def match_times(plan: Plan, match: PlayedMatch) -> MatchTimes:
    """How long its bots thought."""
    timing, forfeit = match.record.timing, match.record.forfeit
    try:
        # The time of a turn that was forfeited is in the total, though it gave no move.
        turns = [
            own.moves + bool(forfeit and forfeit.turn and forfeit.seat == seat)
            for seat, own in enumerate(timing)
        ]
        return MatchTimes(
            total_ms=[_ms(seat.total) for seat in timing],
            mean_ms=[_ms(t.total / n) if n else None for t, n in zip(timing, turns, strict=True)],
            slowest_ms=[_ms(seat.slowest) for seat in timing],
        )
    except (ValueError, TypeError):
        raise _damaged(plan, match) from None


def _ms(seconds: float) -> float:
    return round(1000 * seconds, 3)


def deal_row(deal: DealRecord) -> Deal:
    """Raises `ValueError`, `TypeError` or `AttributeError` if the deal is damaged."""
    moves = list(starmap(_move_row, zip(deal.seats, deal.moves, strict=True)))
    return Deal(dealer=deal.dealer, deck=deal.deck.split(), moves=moves, points=list(deal.points))


# Few moves are distinct, and validating each anew is slow. Rows share these, so none is changed.
@lru_cache(maxsize=4096, typed=True)
def _move_row(seat: int, move: str) -> Move:
    return Move(seat=seat, move=move)


def _damaged(plan: Plan, match: PlayedMatch) -> InputError:
    name = match_id(plan, match.record.number)
    return InputError(f"{name}: its record is damaged. Restore the database from a copy.")


def find_match(db: Database, typed: str, league: str | None = None) -> tuple[Plan, PlayedMatch]:
    """The match with this id. A bare number is a match of `league`, or of the latest."""
    parts = MATCH_ID.fullmatch(typed.strip())
    if not parts:
        raise InputError(
            f'"{typed[:40]}" is not a match\'s id, such as L1-17. See `upcard matches`.'
        )
    plan = load_plan(db, parts[1] or league)
    for match in numbered_matches(db, plan.league.id, [int(parts[2])]):
        return plan, match
    raise InputError(f"there is no match {typed}. `upcard matches L{plan.league.id}` lists them.")


def find_seat(plan: Plan, match: PlayedMatch, typed: str) -> int:
    """The seat with this number, or else of the bot with this name."""
    names = [plan.entries[bot].name for bot in match.bots]
    for choices in (["0", "1"], names):
        if typed in choices:
            return choices.index(typed)
    raise InputError(f'there is no seat "{typed[:70]}". Give 0, 1, "{names[0]}" or "{names[1]}".')


def find_bot(plan: Plan, name: str) -> int:
    """The position of the league's bot with this name, or this path.

    Of several versions from one path it is the latest. Of several values, one must be named.
    """
    entries = [e for e in plan.entries if name and name in (e.name, e.family, e.source)]
    if any(entry.params != entries[0].params for entry in entries):
        if name in plan.names:
            return plan.names.index(name)
        some = " or ".join(f'"{entry.name}"' for entry in entries[:2])
        raise InputError(
            f"{name[:70]} has {len(entries)} entries in {plan.league.name}. "
            f"Name one, such as {some}."
        )
    for entry in reversed(entries):
        if name in (entry.name, entry.source):
            return entry.position
    raise InputError(
        f'{plan.league.name} has no bot "{name[:70]}". {did_you_mean(name, plan.names)}'
    )


def find_logs(db: Database, what: str | None, league: str | None) -> tuple[Plan, Iterable[Log]]:
    """The logs of one bot, of one match's sitting, or else of the whole league."""
    plan = load_plan(db, league)
    if what and what not in plan.names and MATCH_ID.fullmatch(what):
        plan, match = find_match(db, what, league)
        return plan, [
            log
            for seat, bot in enumerate(match.bots)
            for log in read_logs(db, plan.league.id, bot)
            if log.game == match.game
            and log.first_number <= match.record.number <= log.last_number
            and (
                match.bots[1 - seat] in log.opponents
                or (log.seat, log.opponent) == (seat, match.bots[1 - seat])
            )
        ]
    bots: Iterable[int]
    try:
        bots = [find_bot(plan, what)] if what else range(len(plan.entries))
    except InputError as no_bot:
        if league:
            raise
        # Other commands take LEAGUE first, so `upcard logs L3` is what people type.
        try:
            plan = load_plan(db, what)
        except InputError:
            raise no_bot from None
        bots = range(len(plan.entries))
    return plan, (log for bot in bots for log in read_logs(db, plan.league.id, bot))
