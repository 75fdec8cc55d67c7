"""Turns each kind of error into a page or a JSON answer, with no traceback and no local path."""

from __future__ import annotations

import logging
import re

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

from upcard_server.competition.refusal import Refused
from upcard_server.errors import InputError
from upcard_server.store.failures import DatabaseFailure
from upcard_server.text import printable
from upcard_server.web.guard import HEADERS
from upcard_server.web.links import Links
from upcard_server.web.render import render

_log = logging.getLogger(__name__)
_LOCAL_PATH = re.compile(r"""(?<![\w/])~?/[^\s/"']+/[^\s"':,]*""")
_JSON_PATH = re.compile(r"/api/|/play/[^/]+/(move|state)$")
_STATUSES = {
    "invalid": 400,
    "forbidden": 403,
    "missing": 404,
    "taken": 409,
    "too_large": 413,
    "too_often": 429,
}
_NO_PAGE = "There is no such page."
_SEE_LOG = "The server's log has the cause."


class Answered(Exception):
    """Ends a request with this response."""

    def __init__(self, response: Response) -> None:
        self.response = response


def refusal(links: Links, path: str, status: int, message: str) -> Response:
    """An error in the form that suits this path."""
    message = printable(message)[:500]
    if _JSON_PATH.match(path):
        return JSONResponse({"detail": message}, status)
    return HTMLResponse(render("error.html", links, status=status, message=message), status)


def explain_failures(app: FastAPI) -> None:
    """Install the handlers."""

    def handle(request: Request, error: Exception) -> Response:
        if isinstance(error, Answered):
            return error.response
        response = refusal(app.state.links, request.url.path, *explained(error))
        if isinstance(error, HTTPException):
            response.headers.update(error.headers or {})
        return response

    def handle_unexpected(request: Request, error: Exception) -> Response:
        response = handle(request, error)
        # This runs outside the guard. Starlette then raises the error again, and uvicorn hangs up:
        # a client that was not told would lose its next request.
        response.headers.update({**HEADERS, "Connection": "close"})
        return response

    for kind in (Answered, HTTPException, RequestValidationError, InputError):
        app.add_exception_handler(kind, handle)
    app.add_exception_handler(Exception, handle_unexpected)


def explained(error: Exception) -> tuple[int, str]:
    """The status, and the message."""
    match error:
        case HTTPException():
            return error.status_code, _NO_PAGE if error.detail == "Not Found" else str(error.detail)
        case RequestValidationError():
            first = error.errors()[0]
            if first["loc"][0] == "path":
                return 404, _NO_PAGE
            return 400, f"{first['loc'][-1]}: {first['msg']}."
        case Refused():
            return _STATUSES[error.kind], str(error)[:1].upper() + str(error)[1:]
        case DatabaseFailure():
            _log.error("%s", error)
            return 503, f"The database cannot be used. {_SEE_LOG}"
        case InputError():
            # Routes refuse bad requests themselves, so this is stored data that cannot be read.
            return 500, _LOCAL_PATH.sub("(a file)", str(error))
    return 500, f"A fault in Upcard itself. {_SEE_LOG}"
