"""Writes a sample bot out as a project of its own, and the protocol for any other language."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from pathlib import Path

from upcard.shipped import NAMES
from upcard_server.bots.files import folder_files
from upcard_server.bots.manifest import read_manifest
from upcard_server.errors import InputError, did_you_mean
from upcard_server.locations import is_sqlite_file
from upcard_server.shipped import YARDSTICKS, shipped
from upcard_server.text import checked_name

LANGUAGES = ("python", "go", "typescript", "java", "rust", "cpp")
_ALIASES = {
    "py": "python",
    "golang": "go",
    "rs": "rust",
    **dict.fromkeys(("ts", "node", "js", "javascript"), "typescript"),
    **dict.fromkeys(("c++", "cxx"), "cpp"),
}
_RELEASED_PROTOS = {
    "9e9cb1dc0ce8e78db61b224b20703c50c7e55414c6bbdd981c288e19355e0001",
    "f7f4a36d4190fb17b698253400095f57eb580d5d6072b1b55582321a71ad4773",
    "260da455e0bc2b502554b6aa1a9683300d46bfd0425c9b65a370061c4cd6bbf9",
    "c69aec89a3956e4edaea30eec16aa34c353c2cc248536502a220252de3fe8668",
}
"""The SHA-256 of each .proto file of each release."""
_MAX_PROTO_BYTES = 1_000_000


def write_protocol(folder: Path, *, force: bool = False) -> list[Path]:
    """Write the .proto files under `folder`, at the paths by which they import each other.

    If one has been edited there, none is written, unless by `force`.
    """
    source = shipped("proto")
    copies = {folder / path.relative_to(source): path for path in sorted(source.rglob("*.proto"))}
    for copy, path in copies.items():
        if is_sqlite_file(copy.resolve()):
            raise InputError(f"{copy} is a database, and would be lost. Give --out another folder.")
        if not force and copy.exists() and _digest(copy) not in {_digest(path), *_RELEASED_PROTOS}:
            raise InputError(
                f"{copy} is there already, and is not as Upcard wrote it. "
                "Give --out another folder, or replace it with --force."
            )
    for copy, path in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return list(copies)


def _digest(path: Path) -> str:
    """Line ends do not count, since Git changes them on Windows."""
    with path.open("rb") as stream:
        return hashlib.sha256(stream.read(_MAX_PROTO_BYTES).replace(b"\r\n", b"\n")).hexdigest()


def starter_name(language: str) -> str:
    """A language as in `LANGUAGES`, if it is one of them by another name."""
    return _ALIASES.get(language.lower(), language.lower())


def sample_files(name: str) -> list[Path]:
    """A sample bot's own files, without its copy of the protocol or what a build has left."""
    sample = shipped("sample_bots") / name
    return folder_files(sample, (*read_manifest(sample, name).ignore, "proto"), None)


def write_starter(folder: Path, language: str) -> Path:
    """Write a project in a new or empty folder. Gives the file that holds its strategy."""
    language = starter_name(language)
    if language not in LANGUAGES:
        nearest = did_you_mean(language, LANGUAGES)
        raise InputError(
            f'--lang: there is no starter for "{language[:40]}". {nearest}'
            " For any other language, `upcard proto` writes the protocol."
        )
    copies = _copy_sample(language, folder)
    write_protocol(folder / "proto")
    return next(copy for copy in copies if copy.stem.lower() == "strategy" and copy.suffix != ".h")


def copy_shipped(folder: Path, bot: str) -> Path:
    """Copy a shipped bot to a new or empty folder. Gives the file that holds its `choose`."""
    if bot not in NAMES:
        raise InputError(
            f'--from: there is no shipped bot "{bot[:40]}". {did_you_mean(bot, NAMES)}'
        )
    _copy_sample(bot, folder)
    return folder / "bot.py"


def _copy_sample(original: str, folder: Path) -> list[Path]:
    """The copy is named after its folder."""
    name = checked_name(folder.resolve().name, str(folder))
    if name in YARDSTICKS:
        raise InputError(f'"{name}" is a shipped bot. Choose another name, such as my-{name}.')
    if folder.exists() and (not folder.is_dir() or {p.name for p in folder.iterdir()} - {".git"}):
        raise InputError(f"{folder} is there already, and is not an empty folder. Choose another.")
    sample, files = shipped("sample_bots") / original, sample_files(original)
    copies = [folder / path.relative_to(sample) for path in files]
    for path, copy in zip(files, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    manifest, line = folder / "bot.toml", f"name = {json.dumps(name, ensure_ascii=False)}"
    text = re.sub(r"(?m)^name = .*", lambda _: line, manifest.read_text("utf-8"), count=1)
    manifest.write_text(text, "utf-8", newline="\n")
    return copies
