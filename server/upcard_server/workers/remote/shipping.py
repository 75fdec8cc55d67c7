"""Gets jobs to other machines, and their outcomes back, as JSON: nothing is ever unpickled.

A job's bots travel as bundles of files, which the database holds.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from upcard_server.bots.blame import BotChanged, NoRoom
from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import packed, unpack
from upcard_server.bots.cache import is_held
from upcard_server.bots.files import folder_files, version_of
from upcard_server.bots.leases import leasing
from upcard_server.bots.prepare import check_unchanged
from upcard_server.bots.sandbox import sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.referee.game_fault import GameFault
from upcard_server.store.bundles import load_bundle, save_bundle
from upcard_server.store.database import Database
from upcard_server.workers.events import (
    BuildFailure,
    Done,
    Event,
    Forgone,
    ProcessLog,
    SeatReport,
    Withdrawn,
)
from upcard_server.workers.jobs import Job, SharedJob, SittingJob, bots_of

# The members of each union are told apart by their fields.
_CONFIG = ConfigDict(extra="forbid", ser_json_bytes="hex", val_json_bytes="hex")
_JOB: TypeAdapter[Job] = TypeAdapter(Job, config=_CONFIG)
_OUTCOME: TypeAdapter[Any] = TypeAdapter(
    list[
        SeatReport | ProcessLog | Withdrawn | Forgone | CheckStep | BuildFailure | GameFault | Done
    ],
    config=_CONFIG,
)


def needs_sandbox(job: Job) -> bool:
    """Whether only a worker with a sandbox may take the job."""
    return any(bot.sandbox for bot in bots_of(job))


def outcome_to_json(events: list[Event]) -> str:
    """A job's events but for its matches, which go straight to the store."""
    # `dump_json` refuses half a surrogate pair, which is how Python reads a file's non-UTF-8 name.
    return json.dumps(_OUTCOME.dump_python(events))


def outcome_from_json(data: object) -> list[Event]:
    """The reverse of `outcome_to_json`, once that is parsed."""
    return list(_OUTCOME.validate_python(data))


class Sender:
    """Stores each bot's files once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._sent: dict[Bot, Bot] = {}

    def send(self, job: Job) -> dict[str, Any]:
        """The arguments of `Receiver.receive`. A bot that cannot start needs no files."""
        job = _with_bots(job, self._as_sent)
        bundles = {bot.version: bot.version for bot in bots_of(job) if bot.problem is None}
        return {"job": _JOB.dump_python(job, mode="json"), "bundles": bundles}

    def _as_sent(self, bot: Bot) -> Bot:
        if bot not in self._sent:
            self._sent[bot] = _no_files(self._stored(bot) if bot.problem is None else bot)
        return self._sent[bot]

    def _stored(self, bot: Bot) -> Bot:
        """It travels under its bundle's hash: scripts that import each other share a version."""
        try:
            data = _files(bot)
        except (BotChanged, NoRoom):
            raise
        except InputError as error:
            return replace(bot, problem=f"it cannot be sent to a worker: {error}")
        return replace(bot, version=save_bundle(self._db, data))


class Receiver:
    """Unpacks each bundle into this machine's cache, on first need and after eviction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._bots: dict[str, Bot] = {}

    def receive(self, job: object, bundles: Mapping[str, str]) -> Job:
        """The job that was sent, with its bots on this machine. `bundles` is by version."""
        parsed = _JOB.validate_python(_with_specs(job))
        return _with_bots(parsed, lambda bot: self._fetch(bot, bundles))

    def _fetch(self, sent: Bot, bundles: Mapping[str, str]) -> Bot:
        if sent.problem is not None:
            return sent
        digest = bundles[sent.version]
        bot = self._bots.get(digest)
        if bot is None or not (bot.folder and is_held(bot.folder)):
            bot = self._bots[digest] = unpack(load_bundle(self._db, digest), sent.name)
        bot = replace(bot, name=sent.name, params=sent.params)
        return bot if sent.sandbox is None else sandboxed(bot, sent.sandbox)


def _with_specs(job: Any) -> Any:
    """The first release gave each game by its name."""
    match job:
        case {"terms": {"game": str(name)} as terms}:
            return {**job, "terms": {**terms, "game": GameSpec.built_in(name)}}
        case {"games": [str(), *_] as names}:
            return {**job, "games": [*map(GameSpec.built_in, names)]}
    return job


def _with_bots(job: Job, change: Callable[[Bot], Bot]) -> Job:
    def seated(sitting: SittingJob) -> SittingJob:
        first, second = map(change, bots_of(sitting))
        return replace(sitting, seats=(first, second))

    if isinstance(job, SharedJob):
        return SharedJob([*map(seated, job.sittings)])
    return seated(job) if isinstance(job, SittingJob) else replace(job, bot=change(job.bot))


def _no_files(bot: Bot) -> Bot:
    """The bot, less whatever is true only on this machine."""
    # PostgreSQL's jsonb takes neither NUL nor half a surrogate pair.
    problem = bot.problem and bot.problem.replace("\0", "?").encode(errors="replace").decode()
    root = Path("/")
    bare = Bot(bot.name, bot.version, bot.name, root, "false", root, problem=problem)
    return replace(bare, sandbox=bot.sandbox, params=bot.params)


def _files(bot: Bot) -> bytes:
    try:
        with leasing():
            is_held(bot.folder or bot.directory)
            data, _ = packed(bot)
    except InputError:
        _check_folder(bot)
        raise
    finally:
        if bot.folder is None:
            check_unchanged(bot)
    return data


def _check_folder(bot: Bot) -> None:
    """Raise `BotChanged` if a folder bot's files are not those of its version."""
    if bot.folder:
        with suppress(OSError):
            files = folder_files(bot.folder, bot.ignore, None if bot.build else bot.command)
            if version_of(files, bot.folder, bot.salt) == bot.version:
                return
        raise BotChanged(bot.name)
