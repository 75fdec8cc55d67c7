"""Listens for the site's visitors, and serves them with uvicorn."""

from __future__ import annotations

import errno
import gc
import socket
import threading

import uvicorn
from fastapi import FastAPI

from upcard_server.errors import InputError
from upcard_server.network import Tls


def listen(host: str, port: int) -> socket.socket:
    """The socket that `--host` and `--port` describe."""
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


def run(app: FastAPI, listener: socket.socket, tls: Tls | None, stop: threading.Event) -> None:
    """Serve until `stop` is set. Uvicorn also stops at SIGINT or SIGTERM, and raises it again."""

    class Server(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or stop.is_set()

    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        lifespan="on",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=3,
        ssl_certfile=tls.certificate if tls else None,
        ssl_keyfile=tls.key if tls else None,
    )
    # Or a page now and then would wait while the collector walks all that was imported.
    gc.freeze()
    Server(config).run([listener])
