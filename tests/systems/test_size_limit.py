"""Eviction, with the files that each system is slow to let go of."""

EVICTION = r"""
import os, stat, subprocess, sys
from upcard_server.bots.cache import cache_folder, is_made, making
from upcard_server.bots.eviction import trim
from upcard_server.bots.leases import leasing
from upcard_server.bots.trees import size_of

os.environ.update(UPCARD_CACHE=os.path.abspath("cache"), UPCARD_CACHE_SIZE="1kB")
read_only, opened, leased = (cache_folder("bots") / (digit * 32) for digit in "123")
for folder in (read_only, opened, leased):
    with leasing(), making(folder):
        (folder / "git").mkdir()
        (folder / "git/object").write_bytes(bytes(100_000))
os.link(opened / "git/object", opened / "link")
assert size_of(opened) == size_of(leased)
(read_only / "git/object").chmod(stat.S_IREAD)
(read_only / "git").chmod(stat.S_IREAD | stat.S_IEXEC)

code = '''import pathlib, sys, upcard_server.bots.cache as cache
print(cache.is_made(pathlib.Path(sys.argv[1])), flush=True); sys.stdin.read()'''
pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
with subprocess.Popen([sys.executable, "-c", code, leased], **pipes) as other:
    assert other.stdout.readline().strip() == b"True"
    with open(opened / "git/object"), leasing():
        trim()
        assert is_made(leased) and not read_only.exists()
        assert is_made(opened) == (opened / "link").exists() == opened.exists()
with leasing(), making(read_only):
    (read_only / "object").write_bytes(bytes(100_000))
trim()
assert sorted(os.listdir(leased.parent)) in (["leases"], ["leases", "leases.lock"])
"""


def test_an_entry_goes_whole_or_stays_whole(machine):
    done = machine.python("-Xutf8", machine.write("evict.py", EVICTION))
    assert done.returncode == 0, done.stderr
