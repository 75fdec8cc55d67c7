"""What both ends of a practice stream agree on, and how the entrant's end reaches the other."""

from __future__ import annotations

import ssl
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

import grpc
from grpc import StatusCode
from pydantic import TypeAdapter, ValidationError

from upcard.games import GAMES as BUILT_IN
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.network import host_and_port, is_loopback

PORT = 8067
DEFAULT_MATCHES = 20
MAX_MATCHES = 1000
KEEPALIVE_MS = 10_000
"""How long a connection may be silent before a ping, and how long the reply may take."""

# Call metadata. Values are percent-encoded, since gRPC allows only ASCII.
GAME = "upcard-game"
GAMES = "upcard-games"
BASES = "upcard-bases"
MATCHES = "upcard-matches"
OPPONENT = "upcard-opponent"
SEAT = "upcard-seat"

_MAX_WORD = 100
_MAX_VALUE = 2000
_BASES = TypeAdapter(dict[str, str])
_AT_THE_SERVER = PluginVersion("package", "", "")

_REFUSALS = (
    StatusCode.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED,
    StatusCode.INVALID_ARGUMENT,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.RESOURCE_EXHAUSTED,
)


def metadata(game: str, opponent: str | None, matches: int) -> list[tuple[str, str]]:
    """The terms that a call asks for. What is left out is up to the server."""
    asked = {GAME: game, OPPONENT: opponent, MATCHES: str(matches)}
    return [
        (key, quote(value[:_MAX_VALUE], errors="replace")) for key, value in asked.items() if value
    ]


def by_word(games: Sequence[GameSpec]) -> dict[str, GameSpec]:
    """The games by the words of `GAMES`, which are short and have no comma.

    A game goes by its base's name if no other has that base, so that a client which knows nothing
    of house rules takes it for a game that its bot plays.
    """
    bases, words = Counter(game.base for game in games), {}
    for number, game in enumerate(games, 1):
        word = game.base if bases[game.base] == 1 else game.name.replace(",", ";")
        words[word if len(word) <= _MAX_WORD else f"{word[: _MAX_WORD - 4]}#{number}"] = game
    return words


def offer(games: Sequence[GameSpec]) -> dict[str, str]:
    """The metadata that list a server's games.

    A client that reads only `GAMES` would give a plug-in to a bot that cannot play it.
    """
    bases = _BASES.dump_json({game.name: game.base for game in games}).decode()
    words = by_word(games)
    listed = [word for word, game in words.items() if not game.plugin] or words
    return {GAMES: ",".join(listed), BASES: bases}


def offered(terms: Mapping[str, str]) -> list[GameSpec]:
    """The reverse, as far as it takes to tell which a bot plays. The rules stay at the server."""
    try:
        bases = _BASES.validate_json(terms.get(BASES, ""))
    except ValidationError:
        return [GameSpec.built_in(name) for name in terms[GAMES].split(",")]
    return [
        GameSpec(name, base, plugin=None if base in BUILT_IN else _AT_THE_SERVER)
        for name, base in bases.items()
    ]


def keepalive() -> list[tuple[str, int]]:
    """The gRPC options by which one end finds out that the other has gone."""
    return [
        ("grpc.keepalive_time_ms", KEEPALIVE_MS),
        ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
        ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
        ("grpc.http2.max_pings_without_data", 0),
    ]


@dataclass(frozen=True)
class Remote:
    """A practice server."""

    host: str
    port: int
    tls: bool
    roots: bytes | None
    """The certificates to trust; None for the public authorities."""
    site_problem: str | None = None
    """Why the site did not say which port to use, if it was asked."""

    @classmethod
    def named(cls, server: str, ca: Path | None) -> Remote:
        """The server that `--server` and `--ca` describe."""
        server = server.strip()
        try:
            url = urlsplit(server if "://" in server else f"//{server}")
            host, port = url.hostname, url.port
            if not host or " " in host or port == 0 or url.scheme not in ("", "http", "https"):
                raise ValueError
        except ValueError:
            raise InputError(
                f"--server {server[:80]!r} is no address. Give HOST:PORT, or the site's URL."
            ) from None
        tls = ca is not None or url.scheme == "https" or not is_loopback(host)
        # The port in a URL is the site's.
        return cls(host, PORT if url.scheme else port or PORT, tls, _roots(ca) if ca else None)

    def __str__(self) -> str:
        return host_and_port(self.host, self.port)

    def channel(self) -> grpc.aio.Channel:
        """A new connection, which owes nothing to the failures of earlier ones."""
        options = [
            *keepalive(),
            ("grpc.enable_http_proxy", int(not is_loopback(self.host))),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        target = f"dns:///{self}"
        if not self.tls:
            return grpc.aio.insecure_channel(target, options)
        return grpc.aio.secure_channel(target, grpc.ssl_channel_credentials(self.roots), options)

    def explain(self, error: grpc.aio.AioRpcError) -> str:
        """Why a call failed, and the fix."""
        detail = " ".join((error.details() or "").split())[:500]
        if error.code() in _REFUSALS:
            return f"{self} refused: {detail}"
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            return (
                f"the certificate of {self} is not trusted, or has expired. "
                "Ask the host for it, and give it with --ca FILE."
            )
        if "verification check failed" in detail.lower() or "not in peer certificate" in detail:
            return f"the certificate is not for {self.host}. Give --server the name that is on it."
        if "WRONG_VERSION_NUMBER" in detail:
            return f"{self} does not speak TLS. Check the port; on this machine, leave out --ca."
        if self.site_problem:
            return f"no practice server answers at {self}. The site was asked: {self.site_problem}"
        hint = "" if self.tls else ", and give --ca FILE if it uses TLS"
        return f"no practice server answers at {self}. Check the address and the port{hint}."


def _roots(path: Path) -> bytes:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        return path.read_bytes()
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"--ca {path}: {cause}. Give the host's PEM certificate.") from None
