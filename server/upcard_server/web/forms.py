"""Answers a refused form with its own page: the message beside the field, and the input kept."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from fastapi import Form
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from upcard_server.competition.refusal import Refused
from upcard_server.text import printable
from upcard_server.web.failures import Answered, explained
from upcard_server.web.render import SentForm

Typed = Annotated[str, Form()]
"""Give it the default "", so that a missing field is refused in words like any other."""


@contextmanager
def answering(
    name: str, page: Callable[[SentForm], str], field: str = "", /, **values: str
) -> Iterator[None]:
    """If the block refuses the form called `name`, answer with `page`, under the same status.

    The message goes beside the field that the refusal names, or else `field`, or else above the
    form. `values` are put back into their fields: leave out any secret that is good.
    """
    try:
        yield
    except (Refused, HTTPException) as error:
        raise _answer(error, name, page, field, values) from None


@asynccontextmanager
async def answering_async(
    name: str, page: Callable[[SentForm], str], field: str = ""
) -> AsyncIterator[None]:
    """The same in a coroutine, which must not wait for the page's queries."""
    try:
        yield
    except (Refused, HTTPException) as error:
        raise await run_in_threadpool(_answer, error, name, page, field, {}) from None


def _answer(
    error: Refused | HTTPException,
    name: str,
    page: Callable[[SentForm], str],
    field: str,
    values: Mapping[str, str],
) -> Answered:
    status, message = explained(error)
    at = error.field or field if isinstance(error, Refused) else field
    form = SentForm(name, values, at, printable(message)[:500])
    headers = error.headers if isinstance(error, HTTPException) else None
    return Answered(HTMLResponse(page(form), status, headers))
