"""Unpacks a zipped bot, as people make them, and nowhere but in its own folder."""

from __future__ import annotations

import hashlib
import io
import json
import re
import shutil
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from upcard_server.bots.blame import NoRoom, blaming, cause_of, needing_room
from upcard_server.bots.cache import cache_folder, is_made, making
from upcard_server.bots.files import MAX_BYTES, MAX_FILES, MAX_FOLDERS, find_manifest
from upcard_server.errors import InputError

_MAX_DIRECTORY_BYTES = 4_000_000
_MAX_DEPTH = 50
_UTF8_FLAG = 0x800


def unpacked(archive: Path, label: str, *, max_bytes: int = MAX_BYTES) -> Path:
    """The folder that holds the archive's bot.toml, inside any wrapper folders.

    `max_bytes` limits what it unpacks to.
    """
    folder = _place_for(archive, label)
    with _opened(archive, label, max_bytes) as zipped, making(folder) as needed:
        if needed:
            entries = [(entry, _parts(entry, label)) for entry in zipped.infolist()]
            _check_folders([parts for _, parts in entries], label)
            for entry, parts in entries:
                _extract(zipped, entry, folder, parts, label)
    return _unwrapped(folder)


def salvaged(archive: Path, label: str) -> tuple[Path, dict[Path, str]]:
    """For a zip of many bots: its folder, less the files that cannot be unpacked.

    With it comes the reason for each file or subfolder of that folder that is not whole.
    """
    whole = _place_for(archive, label)
    root = whole.with_name(f"{whole.name}-salvaged")
    if not is_made(root):
        try:
            return unpacked(archive, label), {}
        except NoRoom:
            raise
        except InputError:
            with _opened(archive, label, MAX_BYTES) as zipped, making(root) as needed:
                if needed:
                    root.with_suffix(".json").write_text(json.dumps(_salvage(zipped, root, label)))
    folder, faults = _unwrapped(root), dict[Path, str]()
    for name, fault in json.loads(root.with_suffix(".json").read_text()).items():
        path = root / name
        inside = path.parent.is_relative_to(folder)
        member = path.relative_to(folder).parts[0] if inside else name.replace("/", "_")
        faults.setdefault(folder / member, f"{label}{fault}")
    return folder, faults


def _salvage(zipped: zipfile.ZipFile, folder: Path, label: str) -> dict[str, str]:
    """Gives the faults, each less its label, by as much of the file's path as is in the zip."""
    _check_folders([_split(entry)[:_MAX_DEPTH] for entry in zipped.infolist()], label)
    faults = {}
    for entry in zipped.infolist():
        try:
            with blaming(""):
                _extract(zipped, entry, folder, _parts(entry, ""), "")
        except NoRoom:
            raise
        except InputError as error:
            parts = _split(entry)
            inside = [] if _is_absolute(entry) else takewhile(lambda part: part != "..", parts)
            faults["/".join(inside) or "_".join(["", *parts]) or "_"] = str(error)
    return faults


def _place_for(archive: Path, label: str) -> Path:
    if archive.stat().st_size > MAX_BYTES:
        raise InputError(f"{label}: a zip may be at most {MAX_BYTES // 10**6} MB. Leave more out.")
    with archive.open("rb") as file:
        return cache_folder("zips") / hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _opened(archive: Path, label: str, max_bytes: int) -> Iterator[zipfile.ZipFile]:
    try:
        with needing_room(), _within_limits(archive, label, max_bytes) as zipped:
            yield zipped
    except zipfile.LargeZipFile:
        raise InputError(
            f"{label}: a zip may hold at most {MAX_FILES:,} files. Leave more out."
        ) from None
    except InputError:
        raise
    except Exception as error:
        # zipfile passes on whatever its decompressors and `struct` raise.
        raise InputError(
            f"{label}: cannot be unzipped ({cause_of(error)}). Zip it again."
        ) from None


def _unwrapped(folder: Path) -> Path:
    while find_manifest(folder) is None:
        inside = [path for path in folder.iterdir() if not path.name.startswith(".")]
        if len(inside) != 1 or not inside[0].is_dir():
            break
        folder = inside[0]
    return folder


class _CappedReader(io.BufferedReader):
    """ZipFile reads its whole directory at once as it opens, and is slow over a million entries."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise zipfile.LargeZipFile
        return super().read(size)


@contextmanager
def _within_limits(archive: Path, label: str, max_bytes: int) -> Iterator[zipfile.ZipFile]:
    with _CappedReader(io.FileIO(archive)) as file, zipfile.ZipFile(file) as zipped:
        if len(zipped.infolist()) > MAX_FILES:
            raise zipfile.LargeZipFile
        # Reading stops at the declared size, so a false one gains nothing.
        if sum(entry.file_size for entry in zipped.infolist()) > max_bytes:
            raise InputError(f"{label}: unpacks to over {max_bytes / 10**6:g} MB. Leave more out.")
        yield zipped


def _check_folders(paths: list[list[str]], label: str) -> None:
    folders: set[int] = set()
    for parts in paths:
        folders.update(hash(tuple(parts[:depth])) for depth in range(1, len(parts)))
        if len(folders) > MAX_FOLDERS:
            raise InputError(
                f"{label}: a zip may hold at most {MAX_FOLDERS:,} folders. Leave more out."
            )


def _extract(
    zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, folder: Path, parts: list[str], label: str
) -> None:
    if parts and "__MACOSX" not in parts and not entry.filename.endswith(("/", "\\")):
        target = folder.joinpath(*parts)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with zipped.open(entry) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise InputError(
                f"{label}: a file and a folder share a name, at {entry.filename[:80]!r}. "
                "Rename one."
            ) from None


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then reads them as DOS's."""
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _split(entry: zipfile.ZipInfo) -> list[str]:
    return [part for part in re.split(r"[/\\]", _name(entry)) if part not in ("", ".")]


def _is_absolute(entry: zipfile.ZipInfo) -> bool:
    return re.match(r"([A-Za-z]:)?[/\\]", _name(entry)) is not None


def _parts(entry: zipfile.ZipInfo, label: str) -> list[str]:
    name = _name(entry).replace("\\", "/")
    parts = _split(entry)
    if ".." in parts or _is_absolute(entry) or len(parts) > _MAX_DEPTH:
        raise InputError(f"{label}: {name[:80]!r} leads outside the zip. Zip the bot's folder.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{label}: unusual compression. Zip it again with the default method.")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise InputError(f"{label}: {name[:80]!r} is a link. Put the file itself in the zip.")
    return parts
