"""A real `upcard serve --competition`, and uploads to it that are sent a part at a time."""

import re
import socket
from contextlib import contextmanager, suppress

from tests.harness import require
from tests.web.competition_site import API, CODE

FILE = f"""
games = ["66"]
move_time = "60s"
deadline = 2999-01-01T00:00:00Z
join_code = "{CODE}"
"""
SERVE = "serve", "--competition", "cup.toml", "--port", 0, "--practice-port", 0


@contextmanager
def hosted(upcard, *args, more="house_bots = []"):
    """The process, with its `url`, its `port` and a function `log` that gives its stderr."""
    require("bwrap")
    upcard.write("cup.toml", FILE + more)
    with (upcard.folder / "serve.log").open("w") as log:
        server = upcard.start(*SERVE, *args, stderr=log)
    with server:
        try:
            server.log = (upcard.folder / "serve.log").read_text
            found = re.search(r"https?://[\d.]+:(\d+)", server.stdout.readline())
            assert found, server.log()
            server.url, server.port = found[0], int(found[1])
            yield server
        finally:
            server.kill()


class Upload:
    """All but the last byte is sent at once."""

    def __init__(self, port, token, data, path=f"{API}/submissions", kind="application/zip"):
        self._socket, self._last = socket.create_connection(("127.0.0.1", port), 30), data[-1:]
        head = (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
            f"Cookie: upcard_token={token}\r\nContent-Type: {kind}\r\n"
            f"Content-Length: {len(data)}\r\nConnection: close\r\n\r\n"
        )
        self._socket.sendall(head.encode() + data[:-1])

    def finish(self):
        self._socket.sendall(self._last)

    def answer(self):
        """The response as text, which is empty if the server hung up."""
        with self._socket, self._socket.makefile() as file, suppress(ConnectionError):
            return file.read()
        return ""
