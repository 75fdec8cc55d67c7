"""Decides whether a league's cards and logs may be shown to the public."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime
from enum import Enum, auto

from sqlmodel import col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from upcard_server.records import Forfeit, MatchRecord, Notes
from upcard_server.store.browse import latest_log
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch, read_notes
from upcard_server.store.models import Competition, League, Log, Match, now


class Audience(Enum):
    """Whom a match's row is for."""

    OWNER = auto()
    """Whoever holds the database."""
    PUBLIC = auto()
    """Anybody, once the match's cards may be shown, and the league's logs are not withheld."""
    PUBLIC_WITHOUT_LOGS = auto()
    """Anybody, once the match's cards may be shown, while others may still be in a bot's hands."""
    PUBLIC_DURING_PLAY = auto()
    """Anybody, while a bot may still have to play those cards."""
    EXPORT = auto()


def visitors(db: Database, league: League, *, revealed: bool) -> Audience:
    """The site's, for matches whose cards are `revealed` or not."""
    if not revealed:
        return Audience.PUBLIC_DURING_PLAY
    return Audience.PUBLIC_WITHOUT_LOGS if why_withheld(db, league) else Audience.PUBLIC


def why_withheld(db: Database, league: League) -> str | None:
    """Why the league's secret and export may not be given out yet, and what to do; or None.

    A bot may still have to play decks that follow from that secret, here or in a league with the
    same seed. Unless the decks are fresh, the replays are withheld for as long.
    """
    with db.reading() as session:
        # The league may have been read just before it finished.
        blocker = session.exec(_unfinished(league)).first() if league.finished_at else league
        # A ladder that has caught up with its schedule gets more of it with the next upload.
        competition = session.get(Competition, 1) if _is_ladder(league) else None
        if competition and now() <= datetime.fromisoformat(competition.settings["deadline"]):
            blocker = league
    return None if blocker is None else _in_the_way(league, blocker)


def _in_the_way(league: League, blocker: League) -> str:
    key = f"L{blocker.id}"
    why = "is not finished" if blocker.id == league.id else "has the same seed and is not finished"
    if blocker.options.competition:
        return f"{blocker.name} ({key}) {why}."
    return (
        f"{blocker.name} ({key}) {why}. Let it end, or if it was stopped, "
        f"run `upcard resume {key}` or `upcard abandon {key}`."
    )


def public_secret(db: Database, league: League) -> str | None:
    """The league's secret in hex, once anybody may have it."""
    return None if why_withheld(db, league) else league.secret.hex()


def shows_every_deal(db: Database, league: League) -> bool:
    """Whether the cards of all its stored matches may be shown."""
    if league.options.decks != "fresh":
        return not why_withheld(db, league)
    return not _fresh_twins(db, league)


def _fresh_twins(db: Database, league: League) -> list[League]:
    """Fresh decks come again only where a seed repeats the league."""
    with db.reading() as session:
        others = session.exec(_unfinished(league).where(League.id != league.id)).all()
        return [other for other in others if other.options.decks == "fresh"]


def why_no_deals(db: Database, league: League) -> str | None:
    """Why none of its matches' cards may be shown, and what to do; or None."""
    if _is_ladder(league) or shows_every_deal(db, league):
        return None
    if league.options.decks == "fresh" and (twins := _fresh_twins(db, league)):
        return _in_the_way(league, twins[0])
    return why_withheld(db, league)


def shows_deals(db: Database, plan: Plan, record: MatchRecord) -> bool:
    """Whether this match's cards may be shown. A mirrored ladder's decks are for one stage."""
    return shows_round(db, plan, record.round)


def shows_round(db: Database, plan: Plan, round_: int) -> bool:
    """The same for every match of a round."""
    if shows_every_deal(db, plan.league):
        return True
    if not _is_ladder(plan.league):
        return False
    stages = plan.stages_with_round(round_)
    stored = select(func.count()).where(Match.league_id == plan.league.id)
    with db.reading() as session:
        for stage in stages:
            last = stage.first_number + stage.size - 1
            within = col(Match.number).between(stage.first_number, last)
            if session.scalar(stored.where(within)) != stage.size:
                return False
    return bool(stages)


def shows_forfeit_detail(league: League, audience: Audience) -> bool:
    """It may quote a bot's code or log, and so name cards that it holds, at any of its tables."""
    if audience in (Audience.PUBLIC_DURING_PLAY, Audience.PUBLIC_WITHOUT_LOGS):
        return False
    return audience is Audience.OWNER or not has_private_logs(league)


def shows_evidence(forfeit: Forfeit, *, seat: int | None) -> bool:
    """Whether a replay as this seat saw it may give the forfeit's detail, turn and log."""
    return seat in (None, forfeit.seat)


def public_log(db: Database, league: League, bot: int) -> Log | None:
    """What this entry last printed, once anybody may read it."""
    return latest_log(db, league.id, bot) if shows_logs(db, league) else None


def shows_logs(db: Database, league: League) -> bool:
    """Whether anybody may read what its bots have printed, and their notes on their moves."""
    return not has_private_logs(league) and public_secret(db, league) is not None


def readable_notes(
    db: Database, league: League, match: PlayedMatch, own: Collection[int]
) -> tuple[Notes, Notes]:
    """A match's notes by seat, for a visitor who may read the logs of the entries in `own`."""
    public = shows_logs(db, league)
    seats = [seat for seat, bot in enumerate(match.bots) if public or bot in own]
    return read_notes(db, league.id, match.record.number, seats)


def has_private_logs(league: League) -> bool:
    """Whether its logs and forfeit details are for their entrants and the host alone, for ever."""
    return league.options.competition is not None


def _unfinished(league: League) -> SelectOfScalar[League]:
    """The leagues that may still deal from this one's secret."""
    same = League.secret_hash == league.secret_hash
    return select(League).where(same, col(League.finished_at).is_(None))


def _is_ladder(league: League) -> bool:
    return league.options.competition == "ladder"
