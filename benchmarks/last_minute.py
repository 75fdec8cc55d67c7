"""Sends many large uploads that end just before the deadline, and watches the server's memory."""

from __future__ import annotations

import argparse
import http.client
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import psutil
from measuring import UPCARD, machine, peak_bytes

from upcard_server.competition import entrants
from upcard_server.store.database import Database

MARGIN_SECONDS = 2
LAST_BYTES = 100


def upload(port: int, token: str, filler: bytes, end: float) -> int:
    """Send all but the last bytes at once, and those at `end`. Gives the status."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.putrequest("POST", "/api/v1/competition/submissions")
    connection.putheader("Authorization", f"Bearer {token}")
    connection.putheader("Content-Length", str(len(filler) + LAST_BYTES))
    connection.endheaders()
    connection.send(filler)
    if time.time() > end:
        sys.exit("This machine was too slow to send them in time. Raise --seconds.")
    time.sleep(max(end - time.time(), 0))
    connection.send(os.urandom(LAST_BYTES))
    return connection.getresponse().status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=60)
    parser.add_argument("--megabytes", type=float, default=9.5)
    parser.add_argument("--seconds", type=int, default=20, help="from the start to the deadline")
    parser.add_argument("--db", help="an empty PostgreSQL database, in place of SQLite")
    args = parser.parse_args()
    filler, deadline = os.urandom(int(args.megabytes * 10**6)), int(time.time()) + args.seconds
    with tempfile.TemporaryDirectory() as folder:
        location = args.db or str(Path(folder, "upcard.db"))
        Path(folder, "cup.toml").write_text(
            f"deadline = {datetime.fromtimestamp(deadline, UTC).isoformat()}\nhouse_bots = []\n"
        )
        command = [UPCARD, "serve", "--competition", "cup.toml", "--db", location]
        command += ["--port", "0", "--practice-port", "0"]
        server = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        try:
            port = int(re.findall(r":(\d+)", server.stdout.readline())[0])
            names = [entrants.Invited(f"entrant {n}", "") for n in range(args.uploads + 1)]
            with Database(location) as db:
                tardy, *tokens = (who.token or "" for who in entrants.invite(db, names))
            before, end = peak_bytes(server), deadline - MARGIN_SECONDS
            with ThreadPoolExecutor(len(names)) as crowd:
                late = crowd.submit(upload, port, tardy, filler, deadline + 1)
                statuses = Counter(crowd.map(lambda each: upload(port, each, filler, end), tokens))
                took = time.time() - end
            peak = peak_bytes(server)
        finally:
            server.terminate()
            server.wait()
    print(machine())
    print(f"{statuses[201]} of {args.uploads} uploads counted, and took {took:.1f} s to store")
    print(f"one that ended a second late got {late.result()}")
    print(f"the server's peak memory: {before / 1e6:.0f} MB before, {peak / 1e6:.0f} MB after")
    if statuses[201] < args.uploads or late.result() != 403:
        sys.exit(f"The deadline was not kept. Statuses: {dict(statuses)}")


if __name__ == "__main__":
    main()
