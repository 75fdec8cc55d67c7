"""The competition in a database: setting it up, and how far it has got."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlmodel import Session

from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder
from upcard_server.competition.arrivals import any_unstored
from upcard_server.competition.packages import check_kept, with_pins
from upcard_server.competition.refusal import Refused
from upcard_server.competition.settings import DEFAULT_ANCHOR, CompetitionFile, CompetitionSettings
from upcard_server.competition.tokens import code_hash, new_token, token_hash
from upcard_server.errors import InputError
from upcard_server.game_spec import PluginVersion
from upcard_server.league.entries import default_opponent
from upcard_server.league.schedule import next_stage
from upcard_server.referee.decks import new_salt, new_secret, secret_hash
from upcard_server.results.anchors import NamedAnchor
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Competition, Entry, League, LeagueOptions, Stage, now
from upcard_server.text import MAX_NAME

Phase = Literal["upcoming", "open", "closed", "final", "finished"]
"""While it is "closed", the last submissions are being checked and placed."""
_TIME_TO_STORE = timedelta(seconds=10)
"""For uploads to a plain `serve` of the same database, which `any_unstored` does not know of."""


@dataclass(frozen=True)
class CompetitionState:
    """The competition at one moment."""

    settings: CompetitionSettings
    phase: Phase
    ladder_id: int
    final_id: int | None
    can_join: bool
    """Whether there is a join code, and still time to use it."""
    sealed: bool
    """Whether it is too late even for an upload that arrived by the deadline."""


def current(db: Database) -> CompetitionState | None:
    """The database's competition, if it has one."""
    with db.reading() as session:
        row = session.get(Competition, 1)
        return _state(session, row) if row else None


def required(db: Database) -> CompetitionState:
    """The same, for those who cannot do without."""
    competition = current(db)
    if competition is None:
        raise _none()
    return competition


def locked(session: Session) -> tuple[Competition, CompetitionState]:
    """The competition, which no other writer can lock until this session ends."""
    row = session.get(Competition, 1, with_for_update=True)
    if row is None:
        raise _none()
    return row, _state(session, row)


def set_up(db: Database, file: CompetitionFile) -> str | None:
    """Store the competition, or its changed settings. Gives the host's token if it is new."""
    before = current(db)
    # Not in the transaction, since it may take minutes.
    settings, token = with_pins(file.settings, before.settings if before else None), None
    with db.writing() as session:
        row = session.get(Competition, 1, with_for_update=True)
        # Where the file is silent, a competition that is under way stays as it is.
        stored = CompetitionSettings.model_validate(row.settings) if row else None
        if "decks" not in settings.model_fields_set:
            settings = settings.model_copy(update={"decks": stored.decks if stored else "fresh"})
        if settings.anchor is None:
            anchor = stored.anchor if stored else _default_anchor(settings)
            settings = settings.model_copy(update={"anchor": anchor})
        if row is None:
            if settings.deadline <= now():
                deadline = settings.in_words(settings.deadline)
                raise InputError(f"the deadline, {deadline}, has passed. Set a later one.")
            token, ladder = new_token(), new_league(settings, "ladder")
            session.add(ladder)
            session.flush()
            row = Competition(
                id=1,
                settings={},
                ladder_id=ladder.id,
                host_token_hash=token_hash(token),
                join_code_hash=None,
            )
            session.add(row)
        else:
            _check_change(db, session, row, settings)
            ladder = session.get_one(League, row.ladder_id)
            changed = {"tables": settings.tables, "sandbox": settings.limits}
            ladder.options = ladder.options.model_copy(update=changed)
        row.settings = settings.model_dump(mode="json")
        row.join_code_hash = file.join_code and code_hash(file.join_code)
    return token


def _default_anchor(settings: CompetitionSettings) -> NamedAnchor:
    """A bot that plays every game, so that all the ratings have one scale."""
    return NamedAnchor(default_opponent(settings.specs), DEFAULT_ANCHOR.elo)


def new_league(
    settings: CompetitionSettings, stage: Literal["ladder", "final", "challenge"]
) -> League:
    """The ladder, the final or a challenge, each with a secret of its own."""
    secret = new_secret()
    return League(
        name=f"{settings.name[: MAX_NAME - len(stage) - 1]} {stage}",
        games=list(settings.games),
        move_time_ms=settings.move_time_ms,
        reserve_ms=settings.reserve_ms,
        secret=secret,
        secret_hash=secret_hash(secret),
        options=LeagueOptions(
            rules=settings.rules,
            competition=stage,
            sandbox=settings.limits,
            decks=settings.decks,
            tables=settings.tables,
        ),
    )


def new_stage(plan: Plan, bots: Sequence[int], rounds: range, focus: int | None = None) -> Stage:
    """The next stage of the ladder or the final, whose fresh decks no restore can bring back."""
    stage = next_stage(plan, bots, rounds, focus)
    stage.salt = new_salt() if plan.league.options.decks == "fresh" else ""
    return stage


def new_entries(league: League, bots: Mapping[int, Bot], first: int = 0) -> list[Entry]:
    """Bots, by their submissions' ids, as entries of the ladder or the final."""
    return [
        Entry(
            league_id=league.id,
            position=position,
            name=bot.name,
            version=bot.version,
            games=[game.name for game in league.specs if bot.plays(game)],
            source=bot.source,
            origin="",
            submission_id=submission_id,
        )
        for position, (submission_id, bot) in enumerate(bots.items(), first)
    ]


def reissue_host_token(db: Database) -> str:
    """A new token for the host, in place of the old."""
    token = new_token()
    with db.writing() as session:
        locked(session)[0].host_token_hash = token_hash(token)
    return token


def _none() -> Refused:
    return Refused("missing", "there is no competition. `upcard serve --competition` starts one.")


def _state(session: Session, row: Competition) -> CompetitionState:
    settings, moment = CompetitionSettings.model_validate(row.settings), now()
    phase: Phase
    if row.final_id is not None:
        phase = "finished" if session.get_one(League, row.final_id).finished_at else "final"
    elif moment > settings.deadline:
        phase = "closed"
    else:
        phase = "upcoming" if settings.opens and moment < settings.opens else "open"
    can_join = bool(row.join_code_hash) and phase in ("upcoming", "open")
    stored = moment > settings.deadline + _TIME_TO_STORE and not any_unstored(settings.deadline)
    sealed = row.final_id is not None or stored
    return CompetitionState(settings, phase, row.ladder_id, row.final_id, can_join, sealed)


def _other_rules(game: str, old: PluginVersion, new: PluginVersion) -> str:
    if old.kind == "package":
        what = f"{game} now comes from {new.source} {new.version[:12]}"
        fix = f"Install {old.source} {old.version}"
    elif old.version == new.version:
        what, fix = f"{old.source} has been renamed", "Give it that name again"
    else:
        what = f"{old.source} has been edited"
        copy = cache_folder("games") / f"{old.version}.py"
        fix = f"Put back the old file, which is kept as {copy}" if copy.is_file() else "Put it back"
    return (
        f"{what}, and a game's rules cannot change once a competition has been set up. "
        f"{fix}, or start again with another --db."
    )


def _check_change(
    db: Database, session: Session, row: Competition, new: CompetitionSettings
) -> None:
    old = CompetitionSettings.model_validate(row.settings)
    if old.name != new.name:
        raise InputError(
            f'{db.label} holds the competition "{old.name}". Give this one its own --db.'
        )
    for was, is_now in zip(old.specs, new.specs, strict=False):
        if was.plugin and is_now.plugin and was.name == is_now.name and was.plugin != is_now.plugin:
            raise InputError(_other_rules(was.base, was.plugin, is_now.plugin))
    if (old.specs, old.move_time_ms, old.reserve_ms) != (
        new.specs,
        new.move_time_ms,
        new.reserve_ms,
    ):
        raise InputError(
            "the games and the clock cannot change once a competition has been set up. "
            "Put them back, or start again with another --db."
        )
    over = row.final_id is not None or session.get_one(League, row.ladder_id).finished_at
    terms = [both.model_dump(mode="json", exclude={"description"}) for both in (old, new)]
    if over and terms[0] != terms[1]:
        raise InputError("the ladder has ended, so the settings cannot change. Put them back.")
    check_kept(session, old, new)
