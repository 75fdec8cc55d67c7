"""The cookie that keeps a browser signed in."""

from __future__ import annotations

from fastapi import Request, Response

DAYS = 180
COOKIE = "upcard_token"
"""The start of its name. Earlier releases set one of just this name, on `_FORMER_PATH`."""
_FORMER_PATH = "/competition"


def token_of(request: Request) -> str:
    """The token that the browser has signed in with, or else ""."""
    return request.cookies.get(_name(request)) or request.cookies.get(COOKIE, "")


def sign_in(request: Request, response: Response, token: str) -> Response:
    """The response, which now signs the browser in."""
    return _set(request, response, token.strip(), DAYS * 24 * 3600)


def sign_out(request: Request, response: Response) -> Response:
    """The response, which now signs the browser out."""
    return _set(request, response, "", 0)


def _set(request: Request, response: Response, token: str, seconds: int) -> Response:
    if COOKIE in request.cookies:
        response.delete_cookie(COOKIE, path=_FORMER_PATH, httponly=True)
    # Lax comes with a link from another site. That is safe, because no GET changes anything.
    secure = request.url.scheme == "https"
    response.set_cookie(
        _name(request), token, seconds, secure=secure, httponly=True, samesite="lax"
    )
    return response


def _name(request: Request) -> str:
    """Browsers ignore a cookie's port, so two sites on one host need two names."""
    _, colon, port = request.headers.get("host", "").rpartition(":")
    return f"{COOKIE}_{port if colon and port.isascii() and port.isdigit() else request.url.scheme}"
