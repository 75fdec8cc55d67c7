"""A competition's site on a loopback port, in this process and with no director."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
import uvicorn

from upcard_server.store.database import Database
from upcard_server.web.app import create_app


@contextmanager
def visiting(db: Database) -> Iterator[Callable[..., httpx.Response]]:
    """Gives a function that gets a path, as the holder of a token if there is one."""
    config = uvicorn.Config(
        create_app(db, hosting=True), loop="asyncio", ws="none", log_config=None
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()

        def get(path: str, token: str = "") -> httpx.Response:
            client.cookies.clear()
            return client.get(path, headers={"Cookie": f"upcard_token={token}"})

        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=200) as client:
                yield get
        finally:
            server.should_exit = True
            thread.join()
