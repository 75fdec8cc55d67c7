"""`upcard serve`: show leagues in a browser, play against bots there, or host a competition."""

from __future__ import annotations

import errno
import gc
import signal
import socket
import ssl
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
import uvicorn

from upcard_server.bots.discover import resolve_field
from upcard_server.bots.resolve import SHIPPED
from upcard_server.cli import options
from upcard_server.cli.hosting import Hosting
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.web.app import create_app
from upcard_server.web.guard import is_loopback
from upcard_server.workers.local_pool import checked_jobs


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets others in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8066,
    bot: Annotated[
        list[str] | None,
        typer.Option("--bot", metavar="BOT", help="Another bot to play against. May be repeated."),
    ] = None,
    competition: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Host this competition.")
    ] = None,
    practice_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="For `upcard connect`.")
    ] = 8067,
    jobs: options.Jobs = None,
    workers: Annotated[
        bool, typer.Option("--workers", help="Leave builds and play to `upcard worker`.")
    ] = False,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="Serve HTTPS.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key.")] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    bots = {found.name: found for found in resolve_field([*SHIPPED, *(bot or [])], Path.cwd())}
    tls, hosting = _checked_tls(tls_cert, tls_key), None
    if competition:
        if not tls and not is_loopback(host.strip("[]")):
            raise InputError(
                "tokens would cross the network in the clear. Add --tls-cert and --tls-key."
            )
        hosting = Hosting(competition, checked_jobs(jobs), workers)
    elif workers or jobs:
        raise InputError("--jobs and --workers are for a competition. Add --competition FILE.")
    with (
        _listen(host, port) as listener,
        Database(db, create=True) as database,
        ExitStack() as stack,
    ):
        address, port = listener.getsockname()[:2]
        loopback = is_loopback(address)
        app = create_app(database, list(bots.values()), loopback, stored=not hosting)
        if hosting:
            director = stack.enter_context(hosting.running(database, address, practice_port, tls))
            app.state.alive = lambda: director.healthy
        config = uvicorn.Config(
            app,
            loop="asyncio",
            ws="none",
            lifespan="on",
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=3,
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
        )
        server = uvicorn.Server(config)
        # Uvicorn raises the signal again once it has stopped, and knows nothing of SIGHUP.
        stopped_by: list[int] = []

        def stop(number: int, _frame: object) -> None:
            stopped_by.append(number)
            server.should_exit = True

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stop)
        # Or a page now and then would wait while the collector walks all that was imported.
        gc.freeze()
        shown = f"[{address}]" if ":" in address else address
        print(
            f"Serving on {'https' if tls else 'http'}://{shown}:{port} (Ctrl-C stops it)",
            flush=True,
        )
        server.run([listener])
    if stopped_by:
        raise typer.Exit(128 + stopped_by[0])


def _checked_tls(certificate: Path | None, key: Path | None) -> tuple[Path, Path] | None:
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InputError("--tls-cert and --tls-key go together. Give both.")
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(certificate, key, "")
    except OSError as error:
        raise InputError(
            f"{certificate} and {key}: {error.strerror}. "
            "Give a PEM certificate, and its key without a passphrase."
        ) from None
    return certificate, key


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise InputError("--host is empty. Give an address of this machine, such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            why = "in use" if code == errno.EADDRINUSE else "reserved"
            raise InputError(
                f"port {port} is {why}. Choose another with --port, or any free one with --port 0."
            ) from None
        raise InputError(
            f"--host {host[:80]}: not an address of this machine. Give one such as 127.0.0.1."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
