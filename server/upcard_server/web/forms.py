"""Answers a refused form with its own page: the message beside the field, and the input kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Form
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
    form. `values` are put back into their fields: leave out any secret.
    """
    try:
        yield
    except (Refused, HTTPException) as error:
        status, message = explained(error)
        at = error.field or field if isinstance(error, Refused) else field
        form = SentForm(name, values, at, printable(message)[:500])
        headers = error.headers if isinstance(error, HTTPException) else None
        raise Answered(HTMLResponse(page(form), status, headers)) from None
