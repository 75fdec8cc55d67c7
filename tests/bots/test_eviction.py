"""The cache keeps to its limit, and gives up nothing that is in use or cannot be made again."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.bots.python.wheels import folder_bot, forfeits, local_index, wheel
from tests.harness import ROOT
from upcard_server.bots import cache_size, eviction
from upcard_server.bots.blame import NoRoom
from upcard_server.bots.bundle import pack_contents, unpack
from upcard_server.bots.cache import cache_folder, is_made, making
from upcard_server.bots.cache_size import read_ledger, size_limit
from upcard_server.bots.eviction import is_trim_due, trim
from upcard_server.bots.leases import Leases, leasing
from upcard_server.bots.prepare import is_ready, prepare
from upcard_server.bots.python.environment import environment_of
from upcard_server.bots.resolve import resolve
from upcard_server.bots.trees import size_of

SIZE = 102_400
"""Of each entry that `add` makes, with its folder."""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UPCARD_CACHE", str(tmp_path / "the cache"))
    return tmp_path / "the cache"


@pytest.fixture
def limit(monkeypatch):
    return lambda size: monkeypatch.setenv("UPCARD_CACHE_SIZE", f"{size}B")


@pytest.fixture
def surveys(monkeypatch):
    """Has an item for each time that the cache's entries are listed."""
    seen, survey = [], eviction._survey
    monkeypatch.setattr(eviction, "_survey", lambda cache: seen.append(cache) or survey(cache))
    return seen


def entry(number):
    return cache_folder("sandboxed") / f"{number:032x}"


def add(*numbers):
    """Entries that nobody is using, and that were last used in the order of their numbers."""
    for number in numbers:
        with leasing(), making(entry(number)):
            (entry(number) / "product").write_bytes(bytes(SIZE - 4096))
        os.utime(entry(number).with_suffix(".ready"), (number + 1, number + 1))


def left():
    return sorted(int(path.name, 16) for path in cache_folder("sandboxed").glob("?" * 32))


def prepared(folder):
    bot = resolve(str(folder), folder)
    asyncio.run(prepare(bot))
    return bot


def python(code, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **pipes)


@pytest.mark.parametrize(
    ("typed", "size"),
    [
        ("", 10**10),
        ("500MB", 500_000_000),
        (" 20 GB ", 20 * 10**9),
        ("1.5g", 1_500_000_000),
        (".5T", 500 * 10**9),
        ("2GiB", 2 << 30),
        ("64 ki", 65_536),
        ("0MB", 0),
    ],
)
def test_a_size_is_read_as_people_type_it(typed, size, monkeypatch):
    monkeypatch.setenv("UPCARD_CACHE_SIZE", typed)
    assert size_limit() == size


@pytest.mark.parametrize("typed", ["lots", "20", "0", "-1GB", "1,5GB", "GB", "9" * 400 + "GB"])
def test_nonsense_is_refused_and_no_bot_is_blamed(typed, upcard, monkeypatch):
    upcard.bot("class/ann")
    upcard.bot("class/bob/bot")
    monkeypatch.setenv("UPCARD_CACHE_SIZE", typed)
    assert "is not a size. Give a number and its unit" in upcard.inline.refusal("league", "class")


def test_the_least_recently_used_go_until_there_is_room_to_spare(limit, cache):
    add(*range(10))
    limit(10 * SIZE)
    trim()
    assert left() == list(range(10))
    with leasing():
        assert is_made(entry(0))
    add(10)
    trim()
    assert left() == [0, *range(3, 11)]
    assert read_ledger(cache).total == 9 * SIZE
    assert not list(entry(1).parent.glob(f"{entry(1).name}*"))


def test_what_cannot_be_made_again_stays_and_so_do_the_users_own_files(limit, cache):
    names = ["games/0.py", "packages/go/x", f"python/pins-{'0' * 24}/pins.txt", "bots/mine/x"]
    files = [cache / name for name in (*names, "bots/mine.json", "bots/leases/2024-contract/x")]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("kept")
    add(1)
    limit(0)
    trim()
    assert not left() and all(file.exists() for file in files)


def test_an_entry_stays_until_its_last_lease_ends(limit):
    add(1)
    limit(0)
    holders = Leases(), Leases()
    for leases in holders:
        with leases.collecting():
            assert is_made(entry(1))
    for leases, expected in zip(holders, ([1], []), strict=True):
        leases.release()
        add(2)
        trim()
        assert left() == expected


def test_leases_hold_after_the_user_has_deleted_the_cache(limit, cache):
    assert not is_made(entry(1))
    shutil.rmtree(cache)
    add(2, 1)
    limit(0)
    trim()
    assert left() == [1]


def test_what_another_process_uses_or_is_making_stays_until_it_is_killed(limit):
    code = """if True:
        import pathlib, sys
        from upcard_server.bots.cache import is_made, making
        assert is_made(pathlib.Path(sys.argv[1]))
        with making(pathlib.Path(sys.argv[2])):
            print(flush=True)
            sys.stdin.read()
    """
    add(1, 2)
    limit(0)
    with python(code, entry(1), entry(3)) as other:
        other.stdout.readline()
        trim()
        assert left() == [1, 3]
        other.kill()
    add(4)
    trim()
    assert not left()


def test_two_processes_that_evict_each_others_entries_never_see_a_part_of_one(limit):
    code = """if True:
        import random, sys
        from upcard_server.bots.cache import cache_folder, evict, is_made, making
        from upcard_server.bots.leases import leasing
        rng = random.Random(sys.argv[1])
        folders = [cache_folder("bots") / f"{n:032x}" for n in range(2)]
        print(flush=True)
        sys.stdin.readline()
        for _ in range(60):
            folder = rng.choice(folders)
            with leasing():
                with making(folder) as needed:
                    for name in "abc" * needed:
                        (folder / name).touch(exist_ok=False)
                for _ in range(20):
                    assert is_made(folder) and len(list(folder.iterdir())) == 3
            evict(rng.choice(folders))
    """
    with python(code, 1) as first, python(code, 2) as second:
        for process in (first, second):
            process.stdout.readline()
        for process in (first, second):
            process.stdin.close()
    assert (first.returncode, second.returncode) == (0, 0)


def test_a_kill_amid_eviction_leaves_nothing_that_looks_whole_and_the_next_clears_up(limit, cache):
    code = """if True:
        import os, sys
        from upcard_server.bots.eviction import trim
        sys.addaudithook(lambda event, _: os._exit(9) if event == "os.rmdir" else None)
        trim()
    """
    add(1, 2)
    limit(int(1.5 * SIZE))
    with python(code) as other:
        pass
    assert other.returncode == 9 and left() == [2] and list(cache.glob("*/*.evicted"))
    trim()
    assert left() == [2] and not list(cache.glob("*/*.evicted"))


def test_an_entry_that_the_system_will_not_move_stays_whole(limit, monkeypatch):
    def rename(path, to, rename=Path.rename):
        if path == entry(1):
            raise PermissionError("as on Windows, while a file in it is open")
        rename(path, to)

    add(1, 2)
    limit(int(1.5 * SIZE))
    monkeypatch.setattr(Path, "rename", rename)
    trim()
    assert left() == [1] and is_made(entry(1))


def test_a_cache_from_before_the_limit_is_measured(limit, cache):
    add(1, 2, 3)
    for record in (*cache.glob("*/*.size"), *cache.glob("*.json")):
        record.unlink()
    limit(int(2.5 * SIZE))
    trim()
    assert left() == [2, 3]


def test_what_a_bot_writes_as_it_plays_is_counted_in_time(upcard, cache, monkeypatch):
    bot = prepared(upcard.folder / folder_bot(upcard, "mine", "", {}))
    (bot.directory / "log").write_bytes(bytes(10 * SIZE))
    monkeypatch.setattr(cache_size, "TRUSTED_SECONDS", -1)
    add(1)
    trim()
    assert read_ledger(cache).total == SIZE + size_of(bot.directory) > 11 * SIZE


def test_below_the_limit_the_cache_is_listed_only_to_begin_with(upcard, surveys):
    for number in range(5):
        folder = upcard.folder / folder_bot(upcard, f"bot{number}", f"# {number}", {})
        for _ in range(2):
            with leasing():
                prepared(folder)
    assert len(surveys) == 1


@pytest.mark.parametrize("in_use", [False, True])
def test_over_the_limit_it_is_listed_seldom_and_the_user_is_told_once(
    in_use, limit, surveys, caplog
):
    limit(40 * SIZE)
    for number in range(80):
        if in_use:
            is_made(entry(number))
        add(number)
        if is_trim_due():
            trim()
    assert len(surveys) <= 10
    assert len(left()) == 80 if in_use else 36 <= len(left()) <= 40
    assert caplog.text.count("UPCARD_CACHE_SIZE") == in_use


def test_a_hard_link_counts_once_and_only_if_deleting_frees_it(tmp_path):
    add(1)
    os.link(entry(1) / "product", entry(1) / "again")
    assert size_of(entry(1)) == SIZE
    os.link(entry(1) / "product", tmp_path / "elsewhere")
    assert size_of(entry(1)) == 4096


def test_an_environment_does_not_count_uvs_files_and_is_installed_again(
    upcard, limit, cache, monkeypatch
):
    path = wheel(local_index(upcard.folder, monkeypatch), "heavy")
    with zipfile.ZipFile(path, "a") as file:
        file.writestr("weights.bin", bytes(50 * SIZE))
    monkeypatch.setenv("UV_LINK_MODE", "hardlink")
    folder = upcard.folder / folder_bot(upcard, "mine", "", {"requirements.txt": "heavy"})
    with leasing():
        environment = environment_of(prepared(folder))
    assert list(environment.rglob("weights.bin"))
    assert 0 < read_ledger(cache).total < 10 * SIZE
    limit(0)
    trim()
    assert not environment.exists()
    assert is_ready(prepared(folder)) and list(environment.rglob("weights.bin"))


def test_a_workspace_stays_with_the_version_that_may_point_into_it(upcard, limit, cache):
    build = "build = \"python -c 'import os, sys; sys.stdout.write(os.getcwd())' >place\""
    folder = upcard.folder / folder_bot(upcard, "mine", "", {}, build)
    limit(0)
    with leasing():
        bot = prepared(folder)
        place = Path((bot.directory / "place").read_text())
        add(1)
        trim()
        assert not left() and (place / "bot.py").exists()
    add(1)
    trim()
    assert not place.exists() and not bot.directory.exists() and not read_ledger(cache).total


def test_a_bundle_that_has_been_evicted_is_not_the_bots_fault(limit):
    data = pack_contents({"bot.toml": b"run = 'python b.py'", "requirements.txt": b"no-such"})
    with leasing():
        bot = unpack(data, "ann")
    limit(0)
    trim()
    with pytest.raises(NoRoom, match="no longer in the cache"):
        asyncio.run(prepare(bot))
    assert unpack(data, "ann") == bot and environment_of(bot)


@pytest.mark.slow
def test_a_league_outgrows_the_limit_and_resumes_after_all_is_evicted(upcard, limit, monkeypatch):
    local_index(upcard.folder, monkeypatch)
    games = 'games = ["any"]\n'
    folder_bot(upcard, "class/ann", "import tiny", {"requirements.txt": "tiny"}, games)
    folder_bot(upcard, "class/bob", "import made", {}, f'{games}build = "echo >made.py"')
    shutil.make_archive(upcard.folder / "class", "zip", upcard.folder / "class")
    game = shutil.copy(ROOT / "sample_games/template.py", upcard.folder / "game.py")
    limit(1000)
    done = upcard.run("league", "class.zip", "--game", game, "--matches", 2, "--jobs", 2)
    assert done.stderr.count("UPCARD_CACHE_SIZE") == 1

    game.unlink()
    trim()
    assert not read_ledger(cache_folder("")).total
    done = upcard.run("resume", "L1", "--add", "random", "--jobs", 1, "--format", "json")
    rows = json.loads(done.stdout)
    assert [row["wins"] + row["draws"] + row["losses"] for row in rows] == [4] * 3
    assert not forfeits(rows)
    assert "Installing" in done.stderr and "Building bob" in done.stderr
    upcard.run("verify", "L1")
