"""The same files are the same bot on Windows, and what one system stores opens on another."""

import json
import shutil
import sys

import pytest

from tests.bots.hostile import BOT, zipped
from tests.bots.python.wheels import wheel
from tests.harness import Upcard
from tests.league.moving import outcomes, unfinish
from tests.systems.machines import Machine, windows_path

pytestmark = [
    pytest.mark.slow,
    pytest.mark.wine,
    pytest.mark.skipif(sys.platform != "linux", reason="it compares Wine with Linux"),
]

DESCRIBE = """
import hashlib, json, sys
from pathlib import Path
from upcard_server.bots.bundle import pack, packed
from upcard_server.bots.discover import Finder, read_field

rows, finder = [], Finder()
for bot in read_field(json.loads(Path("typed.json").read_bytes()), Path.cwd()).bots:
    sent = (bot.folder or bot.script) and hashlib.sha256(pack(bot)).hexdigest()
    if bot.name == "odd":
        assert packed(bot)[1].version == bot.version
    if bot.name.startswith(("Ann ", "con", "bob")):
        again = finder.find(bot.source, bot.origin, bot.name, lambda b: b.version == bot.version)
        assert again.version == bot.version, bot
    rows.append([bot.name, bot.source, bot.version, sent, bot.problem])
print(json.dumps(rows))
"""
FORBIDDEN = ["CON", "aux.c", "nul/x", "C:x", "d/Z:y", "bot.py:Zone.Identifier", "why?", "Icon\r"]
FORBIDDEN += ["dot.", "space ", "dir./x", ".. /x", ".../x", "COM1 .txt", 'a"<>|*']


def test_each_bot_has_the_version_and_the_bundle_that_it_has_on_linux(windows):
    folder, write = windows.folder, windows.write
    for name in ("bot.py", "Zeta.py", "_a.py", "a/B.txt", "a.txt", "a-b/c", "e\u0301.txt", "ü/x"):
        write(f"mixed/{name}", BOT if name == "bot.py" else "1")
    for name in ("Out", "empty"):
        (folder / "mixed" / name).mkdir()
    write("tool/bot.toml", 'run = "./go notes Bot.py"\nignore = ["go", "notes", "bot.py"]')
    write("tool/notes", "not a program")
    write("tool/bot.py", BOT)
    (folder / write("tool/go", "#!/bin/sh\n")).chmod(0o755)
    write("lone/mine.py", f"import Zed, abc_, pkg, WRONG\nopen('\xe9.npz')\n{BOT}")
    for name in ("Zed.py", "abc_.py", "wrong.py", "pkg/__init__.py", "pkg/X.PY", "e\u0301.npz"):
        write(f"lone/{name}", "1")
    odd = [("bot.py", BOT), *((name, name) for name in FORBIDDEN)]
    (folder / "odd.zip").write_bytes(zipped((f"what?/{name}", text) for name, text in odd))
    course = [(f"Ann Jr._1_assignsubmission_file/{name}", text) for name, text in odd]
    course += [("Bo_2_assignsubmission_file_bot.py", BOT), ("Bo_2_assignsubmission_file_a:b", "")]
    course += [("Cy?_3_assignsubmission_file/notes.txt", "")]
    (folder / "course.zip").write_bytes(zipped(course))
    plain = ["ann/bot.py", "Ann/bot.py", "Bob.py", "bob.py", "con.py", "Zoe./bot.py", "C:d/bot.py"]
    (folder / "plain.zip").write_bytes(zipped((name, f"{BOT}# {name}") for name in plain))
    typed = ["random", "greedy", "search", "mixed\\", 'mixed"', ".\\tool", "n=lone\\mine.py"]
    typed += ["*.zip", "c=python lone/mine.py tool/notes"]
    write("typed.json", json.dumps(typed))

    here, there = (machine.python("-c", DESCRIBE) for machine in (Machine(folder), windows))
    assert here.stderr + there.stderr == ""
    rows = json.loads(there.stdout)
    assert rows == json.loads(here.stdout)
    assert len(rows) == 19
    assert [name for name, *_, problem in rows if problem] == ["Cy?_3"]


ON_WINDOWS_ALONE = r"""
import errno, os, sqlite3, stat
from pathlib import Path
from upcard_server.bots.advice import fix_for
from upcard_server.bots.cache import cache_folder, making
from upcard_server.bots.discover import read_field
from upcard_server.bots.file_names import length_problem
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.saving import FileKind, saving

here = Path.cwd()
ann, bob, cy = read_field(["class.zip"], here).bots
assert "'model.npz' differs from another name only in case" in ann.problem, ann
assert "'data' differs" in bob.problem and not cy.problem
assert "does not allow" in fix_for(cy, "ModuleNotFoundError: No module named 'aux'")
missing = f"FileNotFoundError: No such file or directory: {str(cy.directory / 'd' / 'aux')!r}"
assert "There is no d/aux" in fix_for(cy, missing), fix_for(cy, missing)
assert "another system" not in fix_for(cy, "sh: 1: java.exe: not found")
assert "too long" in length_problem(OSError(errno.ENOENT, "", "C:\\" + "folder\\" * 40 + "x"))

# The folder is on drive Z.
assert len(resolve(f'c=python "{here}\\x.py"', Path("C:\\")).watched) == 1
assert resolve(f"c={here / 'x.py'}", Path("C:\\")).script == here / "x.py"
assert resolve(r"c=.\prog", here).watched == (here / "prog.exe",)

left = cache_folder("bots") / "left"
left.mkdir()
(left / "object").touch()
(left / "object").chmod(stat.S_IREAD)
with making(left):
    assert not os.listdir(left)

path = here / "dir with spaces" / "x.db"
path.parent.mkdir()
with Database(str(path), create=True) as db, open("out.txt", "w"):
    try:
        with saving(Path("out.txt"), db, FileKind("it", "--out", bool), force=True) as file:
            file.write(b"new")
    except InputError as error:
        assert "Close any program" in str(error), error
    else:
        raise AssertionError
assert not list(here.glob("*.part"))
assert os.listdir(path.parent) == ["x.db"]
for location in (f"sqlite:///{path.as_posix()}", f"sqlite:///{path}", f"\\\\?\\{path}"):
    with Database(location):
        pass
path.chmod(stat.S_IREAD)
for location in (str(path), f"\\\\?\\{path}"):
    with Database(location):
        assert os.listdir(path.parent) == ["x.db"]
"""


def test_what_windows_cannot_do_is_worked_around_or_told(windows):
    names = ["ann/Model.npz", "ann/model.npz", "bob/Data/a", "bob/data/b", "cy/aux.py"]
    names += [f"{student}/bot.py" for student in ("ann", "bob", "cy")]
    files = ((name, BOT * name.endswith("bot.py")) for name in names)
    (windows.folder / "class.zip").write_bytes(zipped(files))
    windows.write("x.py", BOT)
    windows.write("prog.exe", "MZ")
    done = windows.python(windows.write("checks.py", ON_WINDOWS_ALONE), errors="replace")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_league_goes_to_windows_and_back_with_its_folder(windows, tmp_path, monkeypatch):
    settings = windows.folder / "uv.toml"
    monkeypatch.setenv("UV_CONFIG_FILE", str(settings))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    windows.env["UV_CONFIG_FILE"] = windows_path(settings)
    windows.env["UV_CACHE_DIR"] = windows_path(tmp_path / "uv on Windows")
    # uv needs a DLL that Wine lacks, and that is kept beside its Python.
    windows.env["WINEPATH"] = windows.python("-c", "import sys; print(sys.prefix, end='')").stdout
    settings.write_text("no-index = true\noffline = true\n")
    linux = Machine(tmp_path / "at school")
    linux.bot("class/Ann/src/Bot", setup="import tiny")
    linux.write("class/Ann/bot.toml", "run = 'python src\\Bot.py'")
    linux.write("class/Ann/requirements.txt", "-f .\\wheels\ntiny\n")
    wheel(linux.folder / "class/Ann/wheels", "tiny")
    linux.write("class/broken.zip", "no zip")
    linux.run("league", "class", "random", "--game", "66", "--matches", 2, "--move-time", "20s")
    whole = outcomes(linux.folder / "upcard.db")
    assert linux.rows("standings")[0]["forfeits"] == 0

    unfinish(linux.folder / "upcard.db")
    shutil.copytree(linux.folder, windows.folder, dirs_exist_ok=True)
    shutil.rmtree(linux.folder)
    windows.run("resume", "--db", windows_path(windows.folder / "upcard.db"), "--jobs", 1)
    assert outcomes(windows.folder / "upcard.db") == whole
    windows.run("export", "--out", "league.jsonl")
    Machine(windows.folder).run("verify", "league.jsonl")


def test_values_reach_bots_as_they_were_typed(windows):
    windows.bot("mine", setup='print("<" + upcard.param("style", "") + ">", flush=True)')
    values = ["--param", "mine.style=a&b c,%PATH%"]
    windows.run("league", "mine.py", *values, "--game", "66:target=1", "--matches", 2)
    logs = Upcard(windows.folder).run("logs").stdout
    assert "<a&b c>" in logs
    assert "<%PATH%>" in logs
