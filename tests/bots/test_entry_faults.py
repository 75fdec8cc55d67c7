"""Whatever one entry of a folder holds, only that entry suffers."""

import errno
import os
import random
import shutil
import tracemalloc
from functools import partial
from pathlib import Path

import pytest

from tests.bots.hostile import BOT, hostile_zip, zipped
from tests.harness import require
from upcard_server.bots import scripts
from upcard_server.bots.blame import NoRoom
from upcard_server.bots.bundle import pack, unpack
from upcard_server.bots.discover import resolve_field, resolve_or_stand_in
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.bots.sandbox.bubblewrap import Sandbox
from upcard_server.errors import InputError, NeedsOption
from upcard_server.limits import Limits

QUICK = "--game", 66, "--matches", 2, "--jobs", 1


def hand_in(upcard, count, seed):
    rng = random.Random(seed)
    upcard.write("class/good.py", BOT)
    for number in range(count):
        (upcard.folder / f"class/odd{number}.zip").write_bytes(hostile_zip(rng))


def test_any_upload_is_a_bot_or_is_refused_in_one_line_that_names_no_path_of_ours():
    rng, refused = random.Random(1), 0
    for _ in range(200):
        try:
            unpack(hostile_zip(rng), "ada")
        except InputError as error:
            refused += 1
            assert type(error) in (InputError, NeedsOption)
            assert str(error).startswith("bot.zip") and len(str(error).splitlines()) == 1
            assert os.environ["UPCARD_CACHE"] not in str(error)
    assert 30 < refused < 190


def test_any_entry_is_in_the_field_and_is_found_again_as_it_was(upcard):
    hand_in(upcard, 40, seed=2)
    field = resolve_field(["class"], upcard.folder)
    assert len(field) == 41 and field[0].problem is None
    for bot in field:
        assert resolve_or_stand_in(bot.source, upcard.folder, bot.name).version == bot.version


@pytest.mark.slow
def test_a_league_plays_on_whatever_the_other_entries_hold(upcard):
    require("bwrap")
    hand_in(upcard, 10, seed=3)
    rows = upcard.rows("league", "class", "--sandbox", "--gauntlet", "good", *QUICK)
    assert len(rows) == 11
    assert [(row["bot"], row["wins"]) for row in rows if not row["problem"]] == [("good", 20)]


def test_nothing_outside_an_upload_is_looked_at_because_its_manifest_names_it(upcard, monkeypatch):
    secret = upcard.folder / upcard.write("secret.py", "")
    looked = []

    def spy(real, path, *args, **options):
        looked.append(str(path))
        return real(path, *args, **options)

    for name in ("stat", "lstat", "access"):
        monkeypatch.setattr(os, name, partial(spy, getattr(os, name)))
    run = f"python {secret} {'../' * 40}{secret} {'é' * 130}"
    pack(unpack(zipped([("bot.toml", f"run = '{run}'")]), "ada"))
    assert looked and not [path for path in looked if "secret" in path]


def test_a_manifest_that_ignores_itself_cannot_build_in_another_bots_place():
    files = [("bot.toml", "run = 'python bot.py'\nbuild = 'true'"), ("bot.py", BOT)]
    own = "BOT.TOML", "run = 'x'\nbuild = 'rm bot.py'\nignore = ['BOT.TOML']"
    ada, eve = unpack(zipped(files), "ada"), unpack(zipped([*files, own]), "eve")
    assert ada.version == eve.version and ada.directory != eve.directory
    assert unpack(pack(eve), "eve").build == "rm bot.py"


def test_a_large_table_is_read_in_bounded_memory_and_its_imports_still_count(upcard):
    upcard.write("plan.py", "")
    upcard.write("big.py", f"TABLE = [{'1,' * 1_000_000}]\nimport plan")
    tracemalloc.start()
    try:
        bot = resolve("big.py", upcard.folder)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50_000_000
    assert [path.name for path in bot.watched] == ["big.py", "plan.py"]


def test_a_large_file_is_found_to_import_just_what_a_small_one_does(upcard):
    source = r'''
        import a, b.no as no2, \
            c
        from d.no import (no3,
            no4)
        from . import no5
        from .no6 import no7
        def f():
            yield from no8
            import e; import é
        if f: from g import*
        x = "import no9 \" import no10", '#'; import h  # import no11
        """
        import no12 ' "
        """
        reimport = important = 1
    '''
    for name in [*"abcdeégh", "no", "ant", *(f"no{n}" for n in range(13))]:
        upcard.write(f"{name}.py", "")
    path = upcard.folder / upcard.write("me.py", source)
    parsed = scripts.script_files(path)
    path.write_text(path.read_text() + "#" * scripts.MAX_PARSED_BYTES)
    assert scripts.script_files(path) == parsed and len(parsed) == 9


@pytest.mark.slow
def test_a_sandboxed_script_may_import_thousands_of_files(upcard):
    require("bwrap")
    for number in range(1900):
        upcard.write(f"class/pack/m{number}.py", "")
    upcard.write("class/pack/__init__.py", "")
    upcard.write("class/ada.py", "import pack.m1899\n" + BOT)
    rows = upcard.rows("league", "class/ada.py", "random", "--sandbox", *QUICK)
    assert [row["forfeits"] for row in rows] == [0, 0]


@pytest.mark.slow
def test_importing_another_entry_neither_removes_it_nor_shows_it(upcard):
    require("bwrap")
    for me, other in ("alice", "bob"), ("bob", "alice"):
        setup = f"if False: import {other}\nimport shared\nassert not os.path.exists('{other}.py')"
        upcard.bot(f"class/{me}", setup=setup)
    upcard.write("class/shared.py", "")
    rows = upcard.rows("league", "class", "--sandbox", *QUICK)
    assert {(row["bot"], row["forfeits"]) for row in rows} == {("alice", 0), ("bob", 0)}
    for row in rows:
        resumed = resolve_or_stand_in(row["source"], upcard.folder, row["bot"])
        assert resumed.version == resolve(f"class/{row['bot']}.py", upcard.folder).version
        seen = sandboxed(resumed, Limits()).own_files
        assert [path.stem for path in seen] == [row["bot"], "shared"]


def test_a_script_given_by_itself_still_gets_the_bot_that_it_imports(upcard):
    upcard.bot("all/v1")
    upcard.bot("all/v2", setup="import v1")
    bot = sandboxed(resolve_or_stand_in("all/v2.py", upcard.folder, "v2"), Limits())
    assert [path.stem for path in bot.own_files] == ["v1", "v2"]


def test_a_file_name_that_reads_as_a_command_is_found_again_in_a_zip(upcard):
    (upcard.folder / "all.zip").write_bytes(zipped([("a=b c.py", BOT), ("d.py", BOT)]))
    bot = resolve_field(["all.zip"], upcard.folder)[0]
    assert resolve_or_stand_in(bot.source, upcard.folder, bot.name) == bot


@pytest.mark.parametrize("wrapper", ["", "class/"])
@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ("eve/../ada/bot.py", "leads outside"),
        ("eve/bot.py/more", "share a name"),
        (f"eve/{'é' * 200}", "too long"),
    ],
    ids=["outside", "clash", "long"],
)
def test_a_bad_name_in_a_zip_of_entries_fails_only_its_entry(upcard, wrapper, bad, words):
    files = [(f"{wrapper}{name}/bot.py", BOT) for name in ("ada", "bob", "eve")]
    (upcard.folder / "all.zip").write_bytes(zipped([*files, (wrapper + bad, "x")]))
    ada, bob, eve = field = resolve_field(["all.zip"], upcard.folder)
    assert (ada.problem, bob.problem, (ada.folder / "bot.py").read_text()) == (None, None, BOT)
    assert eve.source == "all.zip/eve" and words in eve.problem
    assert [resolve_or_stand_in(bot.source, upcard.folder, bot.name) for bot in field] == field


def test_a_name_that_is_in_no_entry_gets_a_row_and_one_bots_zip_is_still_refused(upcard):
    files = [("ada.py", BOT), ("bob.py", BOT), ("../ada.py", "x")]
    (upcard.folder / "all.zip").write_bytes(zipped(files))
    field = resolve_field(["all.zip"], upcard.folder)
    assert [bool(bot.problem) for bot in field] == [True, False, False]
    (upcard.folder / "one.zip").write_bytes(zipped([*files, ("bot.toml", "run = 'x'")]))
    with pytest.raises(InputError, match="leads outside"):
        resolve_field(["one.zip"], upcard.folder)


@pytest.mark.parametrize("manifest", [False, True], ids=["script", "folder"])
def test_a_link_out_of_an_entry_keeps_it_from_the_sandbox_and_from_workers(upcard, manifest):
    upcard.write("class/ada/bot.py", BOT)
    upcard.write("class/eve/bot.py", "if False: import loot\n" + BOT)
    if manifest:
        upcard.write("class/eve/bot.toml", "run = 'python bot.py'")
    (upcard.folder / "class/eve/loot.py").symlink_to("../ada/bot.py")
    field = resolve_field(["class"], upcard.folder)
    assert [bot.problem for bot in field] == [None, None]
    ada, eve = (sandboxed(bot, Limits()) for bot in field)
    assert ada.problem is None and "loot.py is a link that leads outside" in eve.problem


def test_links_to_what_has_no_end_are_not_read(upcard):
    for name in ("ada", "eve", "mal"):
        upcard.write(f"class/{name}/bot.py", "import huge\n" + BOT)
    upcard.write("class/eve/bot.toml", "run = 'python bot.py'")
    os.mkfifo(upcard.folder / "pipe")
    os.truncate(upcard.folder / upcard.write("sparse", ""), 600_000_000)
    for link, target in ("eve/a", "pipe"), ("eve/b", "class/eve/b"), ("mal/huge.py", "sparse"):
        (upcard.folder / "class" / link).symlink_to(upcard.folder / target)
    # Like those of /proc that have no end, it has contents but no size.
    (upcard.folder / "class/eve/c").symlink_to("/proc/self/stat")
    ada, eve, mal = resolve_field(["class"], upcard.folder)
    assert ada.problem is None and "at most 10,000 files and 500 MB" in mal.problem
    (upcard.folder / "class/eve/c").unlink()
    upcard.write("class/eve/c", "")
    assert resolve("class/eve", upcard.folder).version == eve.version


def test_a_full_cache_is_not_taken_for_a_broken_sandbox(upcard, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    require("bwrap")
    bot = sandboxed(resolve(upcard.bot("ada"), upcard.folder), Limits())
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(NoRoom, match=r"No space left on device\. Make room"):
        Sandbox(bot, ["true"], {})


def test_a_cache_that_cannot_be_made_is_blamed_on_no_entry(upcard, monkeypatch):
    hand_in(upcard, 1, seed=0)
    monkeypatch.setenv("UPCARD_CACHE", str(Path(upcard.folder, "class/good.py/cache")))
    with pytest.raises(NoRoom, match="Set UPCARD_CACHE"):
        resolve_field(["class"], upcard.folder)
