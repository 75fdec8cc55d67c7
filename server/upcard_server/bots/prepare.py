"""Gets a bot ready to start, before any clock does."""

from __future__ import annotations

import asyncio

from upcard_server.bots.blame import BotChanged, BuildFailed
from upcard_server.bots.bot import Bot
from upcard_server.bots.build import BUILD_SECONDS, build
from upcard_server.bots.cache import BeingMade, is_held, is_made
from upcard_server.bots.eviction import is_trim_due, trim
from upcard_server.bots.files import version_of
from upcard_server.bots.python import host_packages, own_packages
from upcard_server.bots.python.environment import environment_of
from upcard_server.bots.python.own_packages import NotInstalled

_WAIT_SECONDS = 0.05


def is_ready(bot: Bot) -> bool:
    """Whether the bot can start without `prepare`. It takes a lease on all that it needs."""
    if bot.problem is not None:
        return True
    is_held(bot.folder or bot.directory)
    built = not bot.folder or is_made(bot.directory)
    environment = environment_of(bot)
    return (environment is None or is_made(environment)) and built


def check_unchanged(bot: Bot) -> None:
    """Raise `BotChanged` if a bot that runs in place has been edited."""
    try:
        same = not bot.watched or version_of(bot.watched, bot.directory, bot.salt) == bot.version
    except OSError:
        same = False
    if not same or not (bot.problem or bot.directory.is_dir()):
        raise BotChanged(bot.name)


async def prepare(
    bot: Bot, seconds: float = BUILD_SECONDS, *, retry: bool = True
) -> NotInstalled | None:
    """Install the bot's packages, then copy and build it, unless all that has been done.

    If its own packages cannot be installed, it gives the reason, and the bot is left to run on
    Upcard's Python. Without `retry`, an earlier failure of that kind stands.
    Raises `BuildFailed`, and `PackagesUnavailable` where this machine is at fault.
    What it needs of the cache is leased, and the rest is then kept to the size limit.
    """
    ready = is_ready(bot)
    # Before a build too, which may need the room.
    await _trim()
    if ready:
        return None
    failure = await _make(bot, seconds, retry)
    await _trim()
    return failure


async def _trim() -> None:
    if is_trim_due():
        await asyncio.to_thread(trim)


async def _make(bot: Bot, seconds: float, retry: bool) -> NotInstalled | None:
    while True:
        try:
            failure = await _install(bot, retry)
            break
        except BeingMade:
            # Not in the lock's own wait, where the job could not be cut short.
            await asyncio.sleep(_WAIT_SECONDS)
    while bot.folder and not is_made(bot.directory):
        try:
            await build(bot, bot.folder, seconds)
        except BeingMade:
            await asyncio.sleep(_WAIT_SECONDS)
        except BuildFailed as error:
            if failure:
                raise failure.fatal(bot.name, str(error)) from None
            raise
    return failure


async def _install(bot: Bot, retry: bool) -> NotInstalled | None:
    if bot.problem is not None:
        return None
    if bot.sandbox:
        await host_packages.install(bot.sandbox)
        return None
    earlier = None if retry else own_packages.last_failure(bot)
    return earlier or await own_packages.install(bot)
