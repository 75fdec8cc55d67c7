"""A folder in the cache is filled once, however many threads and processes want it."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from upcard_server.bots.cache import making

WAITER = """
import pathlib, sys
from upcard_server.bots.cache import making
print("ready", flush=True)
with making(pathlib.Path(sys.argv[1])) as needed:
    print(needed)
"""


def test_one_of_several_threads_fills_it_while_the_others_wait(tmp_path):
    def fill(folder):
        with making(folder) as needed:
            if needed:
                time.sleep(0.2)
                (folder / "product").touch()
            return needed, (folder / "product").exists()

    with ThreadPoolExecutor(4) as threads:
        seen = sorted(threads.map(fill, [tmp_path / "bot"] * 4))
    assert seen == [(False, True)] * 3 + [(True, True)]


def test_another_process_waits_until_it_is_filled(tmp_path):
    command = [sys.executable, "-c", WAITER, tmp_path / "bot"]
    with making(tmp_path / "bot"):
        other = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert other.stdout.readline() == "ready\n"
        time.sleep(0.5)
    assert other.communicate(timeout=30)[0] == "False\n"
