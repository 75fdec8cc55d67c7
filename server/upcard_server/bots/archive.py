"""Unpacks a zipped bot, as people make them, and nowhere but in its own folder."""

from __future__ import annotations

import hashlib
import lzma
import re
import shutil
import stat
import zipfile
import zlib
from pathlib import Path

from upcard_server.bots.cache import cache_folder, making
from upcard_server.bots.files import MAX_BYTES, MAX_FILES
from upcard_server.bots.manifest import find_manifest
from upcard_server.errors import InputError

_MAX_DIRECTORY_BYTES = 4_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError)


def unpacked(archive: Path, label: str, max_bytes: int = MAX_BYTES) -> Path:
    """The folder that holds the archive's bot.toml, inside any wrapper folders."""
    if archive.stat().st_size > MAX_BYTES:
        raise InputError(f"{label}: a zip may be at most {MAX_BYTES // 10**6} MB. Leave more out.")
    with archive.open("rb") as file:
        folder = cache_folder("zips") / hashlib.file_digest(file, "sha256").hexdigest()
    with making(folder) as needed:
        if needed:
            try:
                _extract(archive, folder, label, max_bytes)
            except (*_DAMAGE, NotImplementedError, RuntimeError) as error:
                raise InputError(f"{label}: cannot be unzipped ({error}). Zip it again.") from None
    while find_manifest(folder) is None:
        inside = [path for path in folder.iterdir() if not path.name.startswith(".")]
        if len(inside) != 1 or not inside[0].is_dir():
            break
        folder = inside[0]
    return folder


def _extract(archive: Path, folder: Path, label: str, max_bytes: int) -> None:
    too_many = InputError(f"{label}: a zip may hold at most {MAX_FILES:,} files. Leave more out.")
    with archive.open("rb") as file:
        # ZipFile reads the whole directory as it opens, which is slow for a million entries.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > _MAX_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise too_many
    with zipfile.ZipFile(archive) as zipped:
        entries = zipped.infolist()
        if len(entries) > MAX_FILES:
            raise too_many
        # Reading stops at the declared size, so a false one gains nothing.
        if sum(entry.file_size for entry in entries) > max_bytes:
            raise InputError(f"{label}: unpacks to over {max_bytes // 10**6} MB. Leave more out.")
        for entry, parts in [(entry, _parts(entry, label)) for entry in entries]:
            if parts and "__MACOSX" not in parts and not entry.filename.endswith(("/", "\\")):
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(entry) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)


def _parts(entry: zipfile.ZipInfo, label: str) -> list[str]:
    name = entry.filename.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name) or len(parts) > 50:
        raise InputError(f"{label}: {name[:80]!r} leads outside the zip. Zip the bot's folder.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{label}: unusual compression. Zip it again with the default method.")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise InputError(f"{label}: {name[:80]!r} is a link. Put the file itself in the zip.")
    return parts
