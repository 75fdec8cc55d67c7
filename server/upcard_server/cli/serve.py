"""The command that serves the web site."""

from __future__ import annotations

import errno
import gc
import signal
import socket
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.errors import InputError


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
    db: options.Db = DEFAULT_DB,
) -> None:
    """Show the leagues in a browser, and play against bots there."""
    import uvicorn

    from upcard_server.bots.field import resolve_field
    from upcard_server.bots.resolve import SHIPPED
    from upcard_server.store.database import Database
    from upcard_server.web.app import create_app
    from upcard_server.web.guard import is_loopback

    bots = {found.name: found for found in resolve_field([*SHIPPED, *(bot or [])], Path.cwd())}
    with _listen(host, port) as listener, Database(db, create=True) as database:
        address, port = listener.getsockname()[:2]
        app = create_app(database, list(bots.values()), loopback=is_loopback(address))
        config = uvicorn.Config(
            app,
            loop="asyncio",
            ws="none",
            lifespan="on",
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=3,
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
        print(f"Serving on http://{shown}:{port} (Ctrl-C stops it)", flush=True)
        server.run([listener])
    if stopped_by:
        raise typer.Exit(128 + stopped_by[0])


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
