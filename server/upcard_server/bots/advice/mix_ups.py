"""One thing was given in place of another that looks like it."""

from __future__ import annotations

import re
import shutil

from upcard.params import KEY
from upcard_server.bots.advice.failure import FailedRun

_ENTRY = re.compile(rf"([^=]+):({KEY.pattern}=([^\s/\\]+))")


def entry_for_bot(run: FailedRun) -> str | None:
    """An entry's name, such as `mine:depth=3`, reads as NAME=COMMAND."""
    bot = run.bot
    found = _ENTRY.fullmatch(bot.source)
    if not found or bot.command != found[3] or bot.watched or shutil.which(bot.command):
        return None
    values = re.split(rf",(?={KEY.pattern}=)", found[2])
    flags = " ".join(f"--param {found[1]}.{value}" for value in values)
    return f"{bot.source} was read as NAME=COMMAND. Give the bot's file or folder, with {flags}"


def one_turn_or_many(run: FailedRun) -> str | None:
    """`choose` and `choose_batch` were taken for each other."""
    if run.find(
        r"^TypeError: '\w+Turn' object is not (?:iterable|subscriptable)",
        r"^TypeError: object of type '\w+Turn' has no len",
    ):
        return "A function that takes a list of turns is given as upcard.run(choose_batch=f)."
    # A list may lack `view` for other reasons, as where a tensor was meant.
    if run.find(r"^AttributeError: 'list' .* '(?:legal_moves|rng|note)'") or (
        run.find(r"^AttributeError: 'list' .* 'view'") and "turn.view" in run.before + run.error
    ):
        return "choose_batch gets a list of turns. Give a function of one turn as upcard.run(f)."
    return None
