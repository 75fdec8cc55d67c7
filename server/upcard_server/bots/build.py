"""Gives each version of a folder bot a copy of its own, built once."""

from __future__ import annotations

import errno
from dataclasses import replace
from pathlib import Path

from upcard_server.bots.blame import BuildFailed, NoRoom, cause_of, no_room, require_room
from upcard_server.bots.bot import Bot
from upcard_server.bots.cache import cache_folder, cache_root, making
from upcard_server.bots.copying import copy_files
from upcard_server.bots.edits import is_blamed
from upcard_server.bots.file_names import length_problem
from upcard_server.bots.process.bot_process import BotProcess
from upcard_server.bots.process.log import CappedLog
from upcard_server.bots.sandbox.mounts import BOT_FOLDER
from upcard_server.bots.sandbox.products import TooMuch, keep_products, open_to_all
from upcard_server.bots.workspace import Recipe, Workspace

BUILD_SECONDS = 600
_COMMAND_NOT_FOUND = 127


class _CommandFailed(BuildFailed):
    """The build's command ended by itself, with an error."""

    output = ""


async def build(bot: Bot, folder: Path, seconds: float) -> None:
    """Copy and build the bot, unless that is done. Raises `BuildFailed` and `BeingMade`."""
    try:
        with making(bot.directory, wait=False) as needed:
            if not needed:
                return
            if folder.is_relative_to(cache_root()) and not folder.is_dir():
                raise NoRoom(f"the files of {bot.name} are no longer in the cache. Try again.")
            copy_files(bot, folder)
            if bot.sandbox:
                open_to_all(bot.directory)
            if not bot.build:
                return
            # Strangers' builds share nothing, and what came out of a zip is never edited.
            if bot.sandbox or folder.is_relative_to(cache_folder("zips")):
                await _run(bot, bot.build, seconds)
            else:
                await _build_in_workspace(bot, folder, Recipe.of(bot.build, bot.directory), seconds)
    except OSError as error:
        if error.errno == errno.EIO:
            raise no_room(error) from None
        # `copytree` reports a full disk with no errno.
        _require_room(bot)
        problem = length_problem(error) or f"its files cannot be copied ({cause_of(error)})"
        raise BuildFailed(problem) from None


def _require_room(bot: Bot) -> None:
    require_room(bot.directory.parent, f"{bot.name} cannot be built")


async def _build_in_workspace(bot: Bot, folder: Path, recipe: Recipe, seconds: float) -> None:
    """Build on the folder's last products if that works, and otherwise from nothing."""
    with Workspace.reused(folder, recipe, bot.directory) as used:
        if used:
            try:
                await used.update(recipe, bot.directory)
                await _run(replace(bot, directory=used.path), recipe.command, seconds)
            except _CommandFailed as failure:
                used.note_failure(recipe)
                if is_blamed(used.edited, failure.output):
                    raise
            except OSError:
                used.discard()
            else:
                if not used.missed_the_edit():
                    used.publish(recipe, bot.directory)
                    return
        # Not every command can be run twice in one place: `mkdir build` cannot.
        with Workspace.fresh(folder, bot.directory) as fresh:
            await _run(replace(bot, directory=fresh.path), recipe.command, seconds)
            fresh.publish(recipe, bot.directory)
        if used:
            used.discard()


async def _run(bot: Bot, command: str, seconds: float) -> None:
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
    message = f"{cause}\n$ {command}\n{process.last_words(60, 6000)}".strip()
    if not in_time:
        raise BuildFailed(message)
    failure = _CommandFailed(message)
    failure.output = process.last_words(1000, 100_000)
    raise failure
