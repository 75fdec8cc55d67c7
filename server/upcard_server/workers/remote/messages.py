"""Jobs and their news as JSON. Nothing that comes from the database is ever unpickled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BotChanged, BuildFailed
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError, RefereeError
from upcard_server.workers.jobs import (
    BuildJob,
    CheckJob,
    Done,
    Job,
    SeatReport,
    SittingJob,
    Stored,
    WorkerLost,
)

Json = dict[str, Any]
RemoteJob = BuildJob | CheckJob | SittingJob

_ITEMS: dict[str, Any] = {"seat": SeatReport, "step": CheckStep, "stored": Stored}


def bots_of(job: Job) -> tuple[Bot, ...]:
    """The bots that a job runs."""
    if not isinstance(job, RemoteJob):
        raise TypeError(f"a {type(job).__name__} cannot run on another machine")
    return job.bots if isinstance(job, SittingJob) else (job.bot,)


def job_to_json(job: Job, describe: Callable[[Bot], Json]) -> Json:
    """The job, with each bot as `describe` has it."""
    bots = [describe(bot) for bot in bots_of(job)]
    if isinstance(job, SittingJob):
        return {**vars(job), "kind": "sitting", "bots": bots, "secret": job.secret.hex()}
    return {**vars(job), "kind": "check" if isinstance(job, CheckJob) else "build", "bot": bots[0]}


def job_from_json(data: Json, fetch: Callable[[Json], Bot]) -> RemoteJob:
    """The reverse of `job_to_json`."""
    fields: Json = {key: tuple(v) if isinstance(v, list) else v for key, v in data.items()}
    kind = fields.pop("kind")
    if kind == "sitting":
        fields["bots"] = tuple(map(fetch, fields["bots"]))
        fields["secret"] = bytes.fromhex(fields["secret"])
        fields["matches"] = [tuple(match) for match in fields["matches"]]
        return SittingJob(**fields)
    fields["bot"] = fetch(fields["bot"])
    return CheckJob(**fields) if kind == "check" else BuildJob(**fields)


def item_to_json(item: Any) -> Json:
    """One piece of a job's news. A match is not among them: it goes straight to the store."""
    match item:
        case Done(None):
            return {"kind": "done"}
        case Done(WorkerLost()):
            return {"kind": "lost"}
        case Done(BotChanged(name=name)):
            return {"kind": "changed", "name": name}
        case Done(error):
            kind = "input error" if isinstance(error, InputError) else "our error"
            return {"kind": kind, "words": str(error)}
        case BuildFailed():
            return {"kind": "build failed", "words": str(item)}
    kind = next(kind for kind, type_ in _ITEMS.items() if isinstance(item, type_))
    return {"kind": kind, "fields": asdict(item)}


def item_from_json(data: Json) -> object:
    """The reverse of `item_to_json`."""
    match data["kind"]:
        case "done":
            return Done()
        case "lost":
            return Done(WorkerLost())
        case "changed":
            return Done(BotChanged(data["name"]))
        case "input error":
            return Done(InputError(data["words"]))
        case "our error":
            return Done(RefereeError(data["words"]))
        case "build failed":
            return BuildFailed(data["words"])
    return _ITEMS[data["kind"]](**data["fields"])
