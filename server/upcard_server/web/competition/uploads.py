"""Receives an entrant's zip, but only once it is known to be welcome."""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections import Counter
from typing import IO

import anyio
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from upcard_server.competition import intake
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Submission

MAX_AT_ONCE = 2
MAX_SECONDS = 300
_IN_MEMORY = 64_000

_log = logging.getLogger(__name__)


async def receive(request: Request, db: Database, entrant: Entrant, as_form: bool) -> Submission:
    """Submit the request's body, or the file in its form."""
    await run_in_threadpool(intake.may_submit, db, entrant.id)
    arriving: Counter[int] = request.app.state.arriving
    if arriving[entrant.id] >= MAX_AT_ONCE:
        raise HTTPException(429, f"{MAX_AT_ONCE} of your uploads are still arriving. Wait for one.")
    arriving[entrant.id] += 1
    try:
        # On disk while it arrives, since everybody uploads in the last minute.
        with anyio.fail_after(MAX_SECONDS):
            file = await (_form_file(request) if as_form else _body(request))
        queue: intake.UploadQueue = request.app.state.uploads
        return await asyncio.wrap_future(queue.add(entrant.id, file))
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


async def _form_file(request: Request) -> IO[bytes]:
    form = await request.form(max_files=1, max_fields=1)
    part = form.get("bot")
    if not isinstance(part, UploadFile):
        await form.close()
        raise HTTPException(400, "The form has no file. Choose a zip of your bot's folder.")
    return part.file
