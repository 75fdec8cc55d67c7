"""Gives each version of a folder bot a copy of its own, built once."""

from __future__ import annotations

import asyncio
import errno
import hashlib
import os
import shutil
from pathlib import Path

from upcard_server.bots.blame import NoRoom, cause_of, no_room
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import BeingMade, is_made, making
from upcard_server.bots.files import PRODUCTS, folder_files, link_problem, version_of
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.sandbox.mounts import BOT_FOLDER
from upcard_server.bots.sandbox.products import TooMuch, keep_products, open_to_all
from upcard_server.errors import InputError

BUILD_SECONDS = 600
_COMMAND_NOT_FOUND = 127
_WAIT_SECONDS = 0.05
_FULL_BYTES = 20_000_000
"""With less room than this, a failed build is put down to the disk."""


class BotChanged(InputError):
    """A bot's files are no longer those of the version that was entered."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return (
            f"{self.name} has changed since it entered this league, and two versions cannot share "
            "a rating. Put its files back and run `upcard resume`, or start a new league."
        )


class BuildFailed(Exception):
    """A bot's build did not succeed. The message has the compiler's words."""


def is_ready(bot: Bot) -> bool:
    """Whether the bot can start without `prepare`."""
    return bot.problem is not None or bot.folder is None or is_made(bot.directory)


def check_unchanged(bot: Bot) -> None:
    """Raise `BotChanged` if a bot that runs in place has been edited."""
    try:
        same = not bot.watched or version_of(bot.watched, bot.directory, bot.salt) == bot.version
    except OSError:
        same = False
    if not same or not (bot.problem or bot.directory.is_dir()):
        raise BotChanged(bot.name)


async def prepare(bot: Bot, seconds: float = BUILD_SECONDS) -> None:
    """Copy and build the bot, unless that has been done. Raises `BuildFailed`."""
    while bot.folder and not is_made(bot.directory):
        try:
            return await _make(bot, bot.folder, seconds)
        except BeingMade:
            # Not in the lock's own wait, where the job could not be cut short.
            await asyncio.sleep(_WAIT_SECONDS)


async def _make(bot: Bot, folder: Path, seconds: float) -> None:
    try:
        with making(bot.directory, wait=False) as needed:
            if not needed:
                return
            last = _last_cargo_build(bot, folder)
            if last:
                # Before the sources, so that Cargo finds each of them newer than what it has built.
                _reuse_crates(last, bot.directory)
            _copy(bot, folder)
            if bot.sandbox:
                open_to_all(bot.directory)
            if bot.build:
                await _build(bot, bot.build, seconds)
            if last:
                last.write_text(bot.directory.name)
    except OSError as error:
        if error.errno == errno.EIO:
            raise no_room(error) from None
        # `copytree` reports a full disk with no errno.
        _require_room(bot)
        raise BuildFailed(f"its files cannot be copied ({cause_of(error)})") from None


def _require_room(bot: Bot) -> None:
    if shutil.disk_usage(bot.directory.parent).free < _FULL_BYTES:
        raise NoRoom(
            f"{bot.name} cannot be built, because the disk of {bot.directory.parent} is full. "
            "Make room, or set UPCARD_CACHE to another folder."
        )


def _last_cargo_build(bot: Bot, folder: Path) -> Path | None:
    """For a Rust bot outside the sandbox, the file that names this folder's latest good build.

    Other toolchains keep their dependencies outside the project, as the sandbox does for Cargo.
    """
    if bot.sandbox or not bot.build or not (folder / "Cargo.toml").exists():
        return None
    return bot.directory.with_name(f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]}.last")


def _reuse_crates(last: Path, directory: Path) -> None:
    """Start from that build's products, or each edit would compile every crate again."""
    target = directory / "target"
    try:
        built = last.parent / last.read_text()
        if is_made(built):
            shutil.copytree(built / "target", target, symlinks=True, copy_function=_link_or_copy)
    except OSError:
        shutil.rmtree(target, ignore_errors=True)


def _link_or_copy(source: str, copy: str) -> None:
    # Compiled crates are most of the size, and rustc replaces them but never writes into them.
    (os.link if source.endswith((".rlib", ".rmeta")) else shutil.copy2)(source, copy)


def _copy(bot: Bot, folder: Path) -> None:
    files = folder_files(folder, bot.ignore, None if bot.build else bot.command)
    if bot.sandbox and (problem := link_problem(files, folder)):
        raise BuildFailed(problem)
    copies = [bot.directory / path.relative_to(folder) for path in files]
    for path, copy in zip(files, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    if version_of(copies, bot.directory) != bot.version:
        raise BotChanged(bot.name)
    for copy in copies:
        # Zips and Windows lose run bits, and a CRLF after "#!/bin/sh" names no program.
        copy.chmod(0o755)
        with copy.open("rb") as file:
            first = file.readline(200)
        if first.endswith(b"\r\n") and (first.startswith(b"#!") or copy.suffix == ".sh"):
            copy.write_bytes(copy.read_bytes().replace(b"\r\n", b"\n"))
    if not bot.build:
        # With no build to make them again, the bot needs the products that its author made.
        for name in PRODUCTS:
            if (folder / name).is_dir() and not (bot.sandbox and (folder / name).is_symlink()):
                shutil.copytree(folder / name, bot.directory / name, True, dirs_exist_ok=True)


async def _build(bot: Bot, command: str, seconds: float) -> None:
    process = BotProcess(bot, command, {}, CappedLog(), building=True)
    try:
        in_time = await process.wait(seconds)
        if process.sandbox and process.status == 0 and not process.excess:
            process.sandbox.end()
            keep_products(process.sandbox.folders[BOT_FOLDER], bot.directory)
    except TooMuch as error:
        raise BuildFailed(f"the build left {error}\n$ {command}") from None
    finally:
        process.kill()
    if process.status and not bot.sandbox:
        _require_room(bot)
    if not in_time:
        cause = f"the build was stopped at its limit of {seconds:g} s"
    elif process.status == _COMMAND_NOT_FOUND:
        cause = "the build needs a program that is not installed, or not on PATH"
    elif process.status or process.excess:
        cause = f"the build {process.ending()}"
    else:
        return
    raise BuildFailed(f"{cause}\n$ {command}\n{process.last_words(60, 6000)}".strip())
