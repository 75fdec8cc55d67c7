"""A league that can be held in mid-play, and the means to see which of its processes are alive."""

import os
import signal
import sqlite3
import uuid
from contextlib import closing, contextmanager, suppress

import psutil

from tests.harness import wait_for

LEAGUE = ["league", "stubborn.py", "random", "--game", "66", "--seed", "1", "--move-time", "5m"]
LEAGUE += ["--tables", "4", "--matches", "120"]


def write_stubborn(upcard):
    """It ignores SIGTERM, detaches a child, and hangs after a few matches while `hold` exists."""
    setup = """
        import itertools, pathlib, signal, subprocess
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.run("sleep 200 >/dev/null 2>&1 &", shell=True, start_new_session=True)
        pathlib.Path("started").touch()
        moves = itertools.count()
    """
    body = """
        while_held = next(moves) == 400
        while while_held and os.path.exists("hold"):
            pathlib.Path("held").touch()
            time.sleep(0.05)
    """
    upcard.bot("stubborn", body, setup)
    upcard.write("hold", "")


def stored(path, table="match"):
    with closing(sqlite3.connect(path, timeout=60)) as connection:
        return connection.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0]


class Run:
    """A command, and everything that inherits its environment."""

    def __init__(self, upcard, process, marker):
        self.folder, self.process, self._marker = upcard.folder, process, marker

    def alive(self):
        found, since = [], psutil.Process().create_time()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                newer = process.create_time() >= since
                if newer and process.environ().get("TEST_RUN") == self._marker:
                    found.append(process)
        return found

    def reach(self, name):
        """Wait until a file appears."""
        wait_for(lambda: (self.folder / name).exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.process.communicate()

    def end(self):
        """The exit status and stderr, once no process is left."""
        _, errors = self.process.communicate(timeout=90)
        wait_for(lambda: not self.alive(), 20)
        return self.process.returncode, errors


@contextmanager
def running(upcard, *args, **options):
    for name in ("started", "held"):
        (upcard.folder / name).unlink(missing_ok=True)
    marker = uuid.uuid4().hex
    # If the tests run in the background or under nohup, the command would inherit deaf ears.
    before = {n: signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)}
    try:
        env = {**os.environ, "TEST_RUN": marker}
        run = Run(upcard, upcard.start(*args, env=env, **options), marker)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    try:
        yield run
    finally:
        for process in run.alive():
            with suppress(psutil.Error):
                process.kill()
        run.process.wait()
