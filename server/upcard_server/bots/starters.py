"""Writes a sample bot out as a project of its own, and the protocol for any other language."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

from upcard_server.bots.files import folder_files
from upcard_server.bots.manifest import read_manifest
from upcard_server.bots.resolve import SHIPPED
from upcard_server.errors import InputError, did_you_mean
from upcard_server.shipped import shipped
from upcard_server.text import checked_name

LANGUAGES = ("python", "go", "typescript", "java", "rust")
_ALIASES = {"py": "python", "golang": "go", "rs": "rust"} | dict.fromkeys(
    ("ts", "node", "js", "javascript"), "typescript"
)


def write_protocol(folder: Path) -> list[Path]:
    """Write the .proto files under `folder`, at the paths by which they import each other."""
    source, written = shipped("proto"), []
    for path in sorted(source.rglob("*.proto")):
        written.append(folder / path.relative_to(source))
        written[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, written[-1])
    return written


def write_starter(folder: Path, language: str) -> Path:
    """Write a project in a new or empty folder. Gives the file that holds its strategy."""
    language = _ALIASES.get(language.lower(), language.lower())
    if language not in LANGUAGES:
        nearest = did_you_mean(language, LANGUAGES)
        raise InputError(
            f'--lang: there is no starter for "{language[:40]}". {nearest}'
            " For any other language, `upcard proto` writes the protocol."
        )
    name = checked_name(folder.resolve().name, str(folder))
    if name in SHIPPED:
        raise InputError(f'"{name}" is a shipped bot. Choose another name, such as my-{name}.')
    if folder.exists() and (not folder.is_dir() or {p.name for p in folder.iterdir()} - {".git"}):
        raise InputError(f"{folder} is there already, and is not an empty folder. Choose another.")
    sample = shipped("sample_bots") / language
    files = folder_files(sample, (*read_manifest(sample, language).ignore, "proto"), None)
    copies = [folder / path.relative_to(sample) for path in files]
    for path, copy in zip(files, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    write_protocol(folder / "proto")
    manifest, line = folder / "bot.toml", f"name = {json.dumps(name, ensure_ascii=False)}"
    text = re.sub(r"(?m)^name = .*", lambda _: line, manifest.read_text("utf-8"), count=1)
    manifest.write_text(text, "utf-8")
    return next(copy for copy in copies if copy.stem.lower() == "strategy")
