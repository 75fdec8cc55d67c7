"""What every request must pass, and the headers that every response gets."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from upcard_server.network import PublicUrl, is_loopback

MAX_BODY = 64_000

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer", browsers send "Origin: null" with our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

_PAGES = "/competition"
_PRIVATE = (_PAGES, "/api/v1/competition")
_HOST = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")


class Guard:
    """Refuses strange hosts, other sites' changes and large bodies.

    `body_limits` gives the paths under some prefixes a limit of their own, in bytes. With a
    `public` URL, only its name is answered, and the routes see every request as made to it.
    """

    def __init__(
        self,
        app: ASGIApp,
        refuse: Callable[[str, int, str], Response],
        loopback: bool,
        body_limits: Mapping[str, int],
        public: PublicUrl | None,
    ) -> None:
        self._app, self._refuse, self._public = app, refuse, public
        self._loopback, self._body_limits = loopback, body_limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, or answer it with a refusal."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        prefixes = [prefix for prefix in self._body_limits if scope["path"].startswith(prefix)]
        limit = self._body_limits[max(prefixes, key=len)] if prefixes else MAX_BODY
        received, announced_too_much = 0, _announces_over(Headers(scope=scope), limit)

        async def counted() -> Message:
            nonlocal received
            if announced_too_much:
                raise HTTPException(*_too_large(limit))
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(*_too_large(limit))
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", _caching(scope))
                headers.add_vary_header("Cookie")
            await send(message)

        objection = self._objection(scope["method"], Headers(scope=scope))
        # A page's own route hears of it when it first reads, so that its form can say so.
        if announced_too_much and not objection and not scope["path"].startswith(_PAGES):
            objection = _too_large(limit)
        app = self._refuse(scope["path"], *objection) if objection else self._app
        if self._public:
            scope = {**scope, "scheme": self._public.scheme}
            MutableHeaders(scope=scope)["host"] = self._public.authority
        # FastAPI's routes do not take HEAD. The server itself leaves the body out.
        await app(
            {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope, counted, stamped
        )

    def _objection(self, method: str, headers: Headers) -> tuple[int, str] | None:
        name = _name(headers.get("host", ""))
        if self._public:
            if name != self._public.host:
                return 400, (
                    f"This server answers only to {self._public}. Open that address; "
                    "a proxy must pass the Host header on."
                )
        # Any site can point its own name at 127.0.0.1, and would then count as our origin.
        elif self._loopback and not _is_this_machine(name):
            return 400, "This server answers only to localhost. Open the address that it printed."
        if method not in ("GET", "HEAD") and _is_cross_site(headers, self._public):
            return 403, "Another site's page sent this request. Make it from this site's own."
        return None


def _caching(scope: Scope) -> str:
    if scope["path"].startswith(_PRIVATE):
        return "no-store"
    # Any page may show who is signed in.
    return "private, no-cache" if "cookie" in Headers(scope=scope) else "no-cache"


def _name(header: str) -> str:
    """The host in a Host header, without the port, which proxies often leave out."""
    host = _HOST.fullmatch(header)
    return (host[1] or host[2]).lower() if host else ""


def _is_this_machine(name: str) -> bool:
    # No site can own a name under .localhost.
    return is_loopback(name) or name.removesuffix(".").rpartition(".")[2] == "localhost"


def _announces_over(headers: Headers, limit: int) -> bool:
    length = headers.get("content-length", "")
    return length.isdecimal() and (len(length) > 18 or int(length) > limit)


def _too_large(limit: int) -> tuple[int, str]:
    return 413, f"The request is too large. Send at most {limit:,} bytes."


def _is_cross_site(headers: Headers, public: PublicUrl | None) -> bool:
    if public and headers.get("origin", str(public)).lower() != str(public):
        return True
    if "sec-fetch-site" in headers:
        # "same-site" will not do: another port of this host is that.
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    if "origin" in headers and not public:
        host = headers.get("host", "").lower()
        return headers["origin"].lower() not in (f"http://{host}", f"https://{host}")
    return False
