"""Reads bot.toml."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationInfo, field_validator
from pydantic_core import PydanticKnownError

from upcard.plugins.values import ANY
from upcard_server.bots.files import find_manifest
from upcard_server.bots.games import game_names
from upcard_server.bots.main_script import SOURCES, main_scripts
from upcard_server.bots.script_data import script_data
from upcard_server.bots.scripts import script_files
from upcard_server.bots.typed_paths import command_with_slashes
from upcard_server.errors import InputError
from upcard_server.text import checked_name
from upcard_server.toml_files import Texts, read_toml

MAX_COMMAND = 10_000
MAX_DOTS = 2000
MAX_IGNORE = 10_000
"""Characters, in all the patterns together. Each pattern is tried on each file."""


class Manifest(BaseModel, frozen=True):
    """The keys of bot.toml."""

    name: Annotated[str, AfterValidator(checked_name)] | None = None
    run: str = Field(
        description='Add the command that starts the bot, such as run = "python bot.py".'
    )
    build: str | None = None
    games: Annotated[Texts, AfterValidator(game_names)] | None = None
    ignore: Texts = ()

    @field_validator("run", "build", mode="before")
    @classmethod
    def _joined(cls, value: object) -> object:
        """A command may be a list of its words."""
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            return shlex.join(value) if any(value) else ""
        return value

    @field_validator("run", "build")
    @classmethod
    def _command(cls, command: str, info: ValidationInfo) -> str | None:
        key, command = info.field_name, command.strip()
        if len(command) > MAX_COMMAND:
            raise InputError(f'"{key}" is over {MAX_COMMAND:,} characters. Move it into a script.')
        if key == "run" and not command:
            raise PydanticKnownError("missing")
        return command or None

    @field_validator("ignore")
    @classmethod
    def _short(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if len(",".join(patterns)) > MAX_IGNORE:
            raise InputError(f'"ignore" is over {MAX_IGNORE:,} characters. Use patterns with *.')
        return patterns


def read_manifest(folder: Path, label: str) -> Manifest:
    """The folder's manifest, written or implied. `label` is the folder as the user knows it."""
    path = find_manifest(folder)
    if path is None:
        return _implied(folder, label)
    if path.exists() and not path.is_file():
        raise InputError(f"{label}/{path.name}: not a file. Put a text file in its place.")
    label, fix = f"{label}/{path.name}", "Save it as UTF-8."
    read = read_toml(path, Manifest, label=label, encoding_fix=fix, max_dots=MAX_DOTS)
    run = command_with_slashes(read.run, folder)
    build = read.build and command_with_slashes(read.build, folder)
    return read.model_copy(update={"run": run, "build": build})


def _implied(folder: Path, label: str) -> Manifest:
    scripts = main_scripts(folder)
    if len(scripts) == 1:
        return Manifest.model_construct(run=_command_for(scripts[0], folder), games=(ANY,))
    names = [script.name for script in scripts]
    which = f" to say which is the bot: {', '.join(names[:3])}" if names else ""
    raise InputError(
        f'{label}: there is no bot.toml{which}. Add one with a line such as run = "python bot.py".'
    )


def _command_for(script: Path, folder: Path) -> str:
    name = f"./{script.name}" if script.name.startswith("-") else script.name
    if script.parent == folder:
        return shlex.join(["python", name])
    # Some editors start a script in its own folder, and others in the project's. Its paths tell.
    data = script_data(script, script_files(script))
    if data.counted - data.guessed or any(path.startswith("..") for path in data.outside):
        return f"cd {SOURCES} && {shlex.join(['python', name])}"
    return shlex.join(["python", f"{SOURCES}/{script.name}"])
