"""A script that is started from a worker's fork server behaves as `python SCRIPT` does."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.referee.rig import Rig
from upcard_server.records import Reason
from upcard_server.workers.local_pool import LocalPool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

FORKED = "import sys\nprint('forked' if 'grpc' in sys.modules else 'plain')\n"


class Forking(Rig):
    def script(self, name, top="", **parts):
        """A bot that first prints how it was started, and then runs `top`."""
        path = self.folder / self._files.bot(name, **parts)
        path.write_text(FORKED + top + "\n" + path.read_text())
        return self.command(f"python {path.name} 'an argument'", name)

    def plainly(self, bot):
        return replace(bot, command=f"exec {sys.executable} {bot.command.removeprefix('python')}")

    def log(self, bot):
        return self.play(bot, self.script("other")).logs[0]


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with LocalPool(1) as pool:
        rig = Forking(pool, tmp_path_factory.mktemp("warm"))
        assert [rig.log(rig.script("bot")) for _ in range(3)] == ["plain\n", "plain\n", "forked\n"]
        yield pool


@pytest.fixture
def rig(warm, tmp_path):
    return Forking(warm, tmp_path)


def test_it_finds_the_same_surroundings(rig):
    top = """import json, os
env = {key: value for key, value in os.environ.items() if key not in ("_", "SHLVL")}
env.update(UPCARD_TOKEN=len(env["UPCARD_TOKEN"]), UPCARD_ADDRESS=0)
print(json.dumps([
    sys.argv, sys.orig_argv, sys.path, sys.flags, __name__, __file__, sorted(globals()), env,
    os.getcwd(), os.getsid(0) == os.getpgid(0), len(os.sched_getaffinity(0)), hash("a"),
    sorted(os.listdir("/proc/self/fd")), sys.stdin.read(), sys.stdout.seekable(),
]))"""
    bot = replace(rig.script("bot", top), params=(("depth", "3"),))
    forked, plain = (rig.log(each).splitlines() for each in (bot, rig.plainly(bot)))
    assert (forked[0], plain[0]) == ("forked", "plain")
    assert json.loads(forked[1]) == json.loads(plain[1])


def test_nothing_of_one_process_is_in_the_next(rig):
    top = "import random, upcard\nprint(hasattr(upcard, 'seen'), random.random())\nupcard.seen = 1"
    first, second = (rig.log(rig.script("bot", top)).split() for _ in range(2))
    assert first[:2] == second[:2] == ["forked", "False"] and first[2] != second[2]


def test_a_crash_reads_the_same(rig):
    bot = rig.script("bot", body="1 / 0")
    forked, plain = (rig.play(each, rig.script("other")) for each in (bot, rig.plainly(bot)))
    assert forked.logs[0] == plain.logs[0].replace("plain", "forked")
    assert forked.only_forfeit(Reason.CRASH).detail.endswith("division by zero")


def test_its_objects_are_finalized_as_usual_and_a_file_left_open_is_flushed(rig):
    top = """import gc, os
class Last:
    def __del__(self, write=os.write, frozen=gc.get_freeze_count):
        write(1, b"%d frozen" % frozen())
last, diary = Last(), open("diary", "w")
diary.write("kept")"""
    assert rig.log(rig.script("bot", top)) == "forked\n0 frozen"
    assert (rig.folder / "diary").read_text() == "kept"


def test_a_module_of_its_own_is_not_hidden_by_a_preloaded_one(rig):
    (rig.folder / "calendar.py").write_text("print('mine')")
    assert rig.log(rig.script("bot", "import calendar")) == "plain\nmine\n"


def test_one_that_cannot_start_as_a_fork_is_started_plainly_and_loses_nothing(rig):
    bot = rig.script("bot", "assert 'grpc' not in sys.modules")
    first, second = (rig.play(bot, rig.script("other")) for _ in range(2))
    assert not first.forfeits and first.logs[0].endswith("plain\n")
    assert second.logs[0] == "plain\n"


def test_its_detached_child_is_ended_and_the_server_is_not(rig):
    top = "import subprocess\nprint(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
    how, pid = rig.log(rig.script("bot", top)).split()
    assert how == "forked" and not Path("/proc", pid).exists()
    assert rig.log(rig.script("bot")) == "forked\n"
