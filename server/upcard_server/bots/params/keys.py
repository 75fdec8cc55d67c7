"""Looks in a bot's files for the keys that it reads, since a misspelt key would change nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from upcard.params import PREFIX, variable
from upcard_server.bots.bot import Bot
from upcard_server.bots.files import folder_files
from upcard_server.bots.games import is_shipped
from upcard_server.errors import InputError, did_you_mean

_MAX_FILE_BYTES = 2_000_000
"""Anything larger is data."""
_NAMED = re.compile(rf"""\bparam\(\s*(?:key\s*=\s*)?["'](\w+)["']\s*,|{PREFIX}(\w+)""", re.ASCII)
_COMPUTED = re.compile(
    rf"""\bparam\((?!\s*(?:key\s*=\s*)?["']\w+["']\s*,)|{PREFIX}\w*[{{$%]|{PREFIX}\W"""
    r"|\bparam as "
)


def require_read(bot: Bot, keys: list[str]) -> None:
    """Refuse a key that the bot does not read, where its files can show that."""
    if bot.problem or not (bot.folder or bot.script):
        return
    named, computed, _ = _search(bot, keys)
    for key in keys:
        if key in named or computed:
            continue
        words = f'{bot.name} reads no parameter "{key}".'
        if named:
            near = did_you_mean(key, sorted(named))
            raise InputError(f"{words} {near}" + ("" if is_shipped(bot) else _other_ways(key)))
        if is_shipped(bot):
            raise InputError(f"{bot.name} has no parameters. Leave out {bot.name}.{key}.")
        raise InputError(
            f'{words} In Python, read it with upcard.param("{key}", DEFAULT); in other languages, '
            f"from the environment variable {variable(key)}.{_other_ways(key)}"
        )


def _other_ways(key: str) -> str:
    return f" If a library reads it, put {variable(key)} in a comment in the bot."


def param_warnings(bot: Bot) -> Iterator[str]:
    """A remark on each of its keys that `require_read` let pass, but that no file mentions."""
    keys = [key for key, _ in bot.params]
    if keys and not bot.problem:
        named, _, quoted = _search(bot, keys)
        for key in keys:
            if key not in named and key not in quoted:
                yield (
                    f'"{key}" was not found in the files of {bot.family}. If the bot does not read '
                    f"{variable(key)}, its values will all play alike."
                )


def environment_warnings() -> Iterator[str]:
    """A remark on each parameter in the user's own environment, which no bot inherits."""
    for name in sorted(os.environ):
        if name.startswith(PREFIX):
            key = name.removeprefix(PREFIX).lower()
            yield f"{name} is set, but bots do not inherit it. Use --param BOT.{key}=VALUE."


def _search(bot: Bot, keys: list[str]) -> tuple[set[str], bool, set[str]]:
    """The keys that it reads by name; whether it makes up others; and `keys` that it quotes."""
    named, computed, quoted = set[str](), False, set[str]()
    for text in _texts(bot):
        named.update((found[1] or found[2]).lower() for found in _NAMED.finditer(text))
        computed = computed or bool(_COMPUTED.search(text))
        folded = text.lower()
        quoted.update(key for key in keys if f'"{key}"' in folded or f"'{key}'" in folded)
    return named, computed, quoted


def _texts(bot: Bot) -> Iterator[str]:
    files = list(bot.watched)
    if bot.folder:
        files = folder_files(bot.folder, bot.ignore, None if bot.build else bot.command)
    for path in files:
        with suppress(OSError):
            if path.suffix != ".md" and path.stat().st_size <= _MAX_FILE_BYTES:
                yield path.read_bytes().decode("latin-1")
