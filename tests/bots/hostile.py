"""Seeded zips that hold whatever a stranger might put in one."""

import io
import json
import stat
import warnings
import zipfile

from tests.bots.mutations import mutated

BOT = "import upcard\nupcard.run(lambda turn: turn.legal_moves[0])\n"

_WORDS = ["é" * 130, "x" * 260, "/root/secret.py", "/proc/self/mem", "../" * 30 + "bin/sh", "."]
_WORDS += ["a/" * 120, "bot.py/x.py", "build/x.py", "'", "\x1b[2J", "\0", "", "*", "[z-a]", "66"]
_VALUES = ["1", "true", "1e999", "1979-05-27", "[]", "[[]]", "{a = 1}", "[1, 'a']", "9" * 5000]
_VALUES += ["[" * 3000, '"\\ud800"', f"'{'y' * 20_000}'", json.dumps(["z"] * 20_000)]
_KEYS = ["run", "run", "name", "games", "ignore", "build", "RUN", "a.b", '""', '"\\u0000"']
_NAMES = [
    "../x",
    "/x",
    "C:/x",
    "w/C:/x",
    "a\\b",
    "é" * 130,
    "d/" * 60 + "x",
    ("n" * 250 + "/") * 17,
]
_NAMES += [
    "bot.toml/x",
    "BOT.TOML",
    "bot.py/x",
    "build",
    "build/x.py",
    "a\nb",
    "a\0b",
    ".",
    "-c.py",
]
_NAMES += ["upcard.py", "in.zip", "p/__init__.py", "a=b.py", ("m" * 250 + "/") * 15 + "x"]
_SOURCES = [b"\xff\0", b"import " + b"q" * 300, b"(" * 5000, b"# coding: rot13", b"import p", b""]


def zipped(files):
    """`files` are pairs of a name, or a `ZipInfo`, and its content."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files:
            archive.writestr(name if isinstance(name, zipfile.ZipInfo) else _dated(name), content)
    return data.getvalue()


def hostile_zip(rng, depth=0):
    """None of them holds a bot that can start."""
    files = [(_entry(rng), rng.choice(_SOURCES)) for _ in range(rng.choice([0, 0, 1, 3]))]
    if rng.random() < 0.8:
        files.append(("bot.toml", _manifest(rng)))
    elif depth < 6 and rng.random() < 0.5:
        files.append(("inner.zip", hostile_zip(rng, depth + 1)))
    else:
        files.append(("bot.py", rng.choice(_SOURCES)))
    data = zipped(files)
    return mutated(data, rng) if rng.random() < 0.25 else data


def _dated(name):
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _entry(rng):
    entry = _dated(rng.choice(_NAMES))
    entry.external_attr = rng.choice([0, 0, 0, stat.S_IFLNK, stat.S_IFIFO, stat.S_ISUID]) << 16
    return entry


def _manifest(rng):
    def words():
        chosen = rng.sample(_WORDS, rng.randint(1, 2))
        return json.dumps(rng.choice([chosen, " ".join(["false", *chosen])]))

    lines = {"run": words()}
    for key in rng.sample(_KEYS, rng.choice([0, 1, 1, 2])):
        lines[key] = rng.choice([words(), rng.choice(_VALUES)])
    text = "\n".join(f"{key} = {value}" for key, value in lines.items())
    data = text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "utf-32-be"]))
    return mutated(data, rng) if rng.random() < 0.2 else data
