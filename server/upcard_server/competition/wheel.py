"""Packs the running Upcard as a wheel, so that entrants can install the very one that judges them.

It needs neither a build tool nor the network, and is the same from an install and from a checkout.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import threading
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

import upcard
import upcard_server
from upcard.shipped import NAMES, folder_of
from upcard_server.bots.starters import LANGUAGES, sample_files
from upcard_server.shipped import shipped

_CODE = (".py", ".pyi", ".typed", ".html", ".css", ".js", ".svg")
"""Only these go in from the packages. A checkout may also hold a database, or keys."""
_SAMPLES = (*filter(folder_of, NAMES), *LANGUAGES, "python_raw")
"""By name, since a host may keep house bots of their own beside them."""
_DATA = "upcard_server/data"
_WHEEL = "Wheel-Version: 1.0\nGenerator: upcard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_lock = threading.Lock()


@cache
def wheel_name() -> str | None:
    """None if Upcard runs without having been installed, so that nothing lists what it needs."""
    try:
        return f"upcard-{metadata.version('upcard')}-py3-none-any.whl"
    except metadata.PackageNotFoundError:
        return None


def wheel() -> bytes:
    """The file that `wheel_name` names. A whole class may ask at once, and it is made once."""
    with _lock:
        return _wheel()


@cache
def _wheel() -> bytes:
    installed = metadata.distribution("upcard")
    info = f"upcard-{installed.version}.dist-info"
    files = {name: path.read_bytes() for name, path in sorted(_files())}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = io.StringIO()
    rows = [(name, _digest(data), len(data)) for name, data in files.items()]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
    files[f"{info}/RECORD"] = record.getvalue().encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            header = zipfile.ZipInfo(name)
            header.external_attr = 0o100644 << 16
            archive.writestr(header, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _files() -> Iterator[tuple[str, Path]]:
    """What pyproject.toml puts in a wheel, less the protocol's tools. A test compares the two."""
    for package in (upcard, upcard_server):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*"):
            name = path.relative_to(folder.parent).as_posix()
            if path.suffix in _CODE and path.is_file() and not name.startswith(f"{_DATA}/"):
                yield name, path
    data = {
        "proto": list(shipped("proto").rglob("*.proto")),
        "docs": list(shipped("docs").glob("*.md")),
        "sample_games": [shipped("sample_games") / "template.py"],
        "sample_bots": [p for bot in _SAMPLES for p in sample_files(bot)],
    }
    for kind, paths in data.items():
        for path in paths:
            yield f"{_DATA}/{kind}/{path.relative_to(shipped(kind)).as_posix()}", path


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
