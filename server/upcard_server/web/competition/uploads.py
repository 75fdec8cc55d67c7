"""Receives an entrant's bot, but only once it is known to be welcome."""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import IO

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from upcard_server.competition import intake, state
from upcard_server.competition.chosen_files import ChosenFiles
from upcard_server.competition.refusal import Refused
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Submission

MAX_AT_ONCE = 2
MAX_SECONDS = 300
MAX_FILES = 1000
"""In one form."""
_IN_MEMORY = 64_000

_log = logging.getLogger(__name__)


async def receive(request: Request, db: Database, entrant: Entrant) -> Submission:
    """Submit the request's body."""
    return await _receive(request, db, entrant, _body, None)


async def receive_form(
    request: Request, db: Database, entrant: Entrant, seen: int | None
) -> Submission:
    """Submit the files in the request's form. `seen` is as for `intake.submit`."""
    try:
        return await _receive(request, db, entrant, _form_files, seen)
    except HTTPException as error:
        if error.status_code != 413:
            raise
    limit = (await run_in_threadpool(state.required, db)).settings.upload_mb
    raise Refused(
        "too_large",
        f"that is too large. Send at most {limit} MB: leave out what the bot does not need, "
        "or let `upcard submit` do so.",
    )


async def _receive(
    request: Request,
    db: Database,
    entrant: Entrant,
    read: Callable[[Request], Awaitable[intake.Upload]],
    seen: int | None,
) -> Submission:
    await run_in_threadpool(intake.may_submit, db, entrant.id, seen)
    arriving: Counter[int] = request.app.state.arriving
    if arriving[entrant.id] >= MAX_AT_ONCE:
        raise HTTPException(429, f"{MAX_AT_ONCE} of your uploads are still arriving. Wait for one.")
    arriving[entrant.id] += 1
    try:
        # On disk while it arrives, since everybody uploads in the last minute.
        with anyio.fail_after(MAX_SECONDS):
            file = await read(request)
        queue: intake.UploadQueue = request.app.state.uploads
        return await asyncio.wrap_future(queue.add(entrant.id, file, seen))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The upload did not arrive in full. Send it again.") from None
    except OSError as error:
        _log.error("an upload cannot be kept: %s. Make room in TMPDIR.", error.strerror)
        raise HTTPException(503, "The server has no room for uploads. Tell the host.") from None
    finally:
        arriving[entrant.id] -= 1


async def _body(request: Request) -> IO[bytes]:
    file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (the caller closes it)
    try:
        async for chunk in request.stream():
            file.write(chunk)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


async def _form_files(request: Request) -> ChosenFiles:
    try:
        form = await request.form(max_files=MAX_FILES, max_fields=1)
    except HTTPException as error:
        if error.status_code != 400:
            raise
        words = f"a form takes up to {MAX_FILES:,} files, and nothing else. Upload a zip of them."
        raise Refused("invalid", words) from None
    parts = [part for part in form.getlist("bot") if isinstance(part, UploadFile)]
    try:
        # A browser sends an empty chooser as a file with no name.
        return ChosenFiles([(part.filename, part.file) for part in parts if part.filename])
    except Refused:
        await form.close()
        raise
