"""Names the fix for a failed build or a crash, from what the compiler or the interpreter printed.

That output is a stranger's text. Only its end is read, only short pieces of it are quoted, and no
path in it is ever opened.
"""

from __future__ import annotations

import re

from upcard_server.bots.advice import machine, mix_ups, own_files, packages, source_errors
from upcard_server.bots.advice.failure import FailedRun
from upcard_server.bots.bot import Bot
from upcard_server.text import printable

MAX_OUTPUT = 8000
MAX_FIX = 700

# In this order, since a compiler reports a missing package as an error in a line of source, and a
# download that fails ends in a missing package.
_RULES = (
    mix_ups.entry_for_bot,
    mix_ups.one_turn_or_many,
    machine.no_network,
    machine.read_only,
    own_files.forbidden_name,
    packages.missing_python_module,
    packages.missing_library,
    machine.missing_program,
    source_errors.syntax_error,
    source_errors.compile_error,
    own_files.missing_file,
)
_ERROR_START = re.compile(
    r"^(?:[\w.]{0,100}(?:Error|Exception|NoSuchFile)\b"
    r"|Traceback \(most|panic: |thread '.*panicked)",
    re.MULTILINE,
)
"""How Python, Node, Java, Go and Rust begin the error that ends a program."""


def fix_for(bot: Bot, output: str, *, building: bool = False) -> str:
    """What the bot's author should do, in one line. Empty unless the output shows the cause."""
    output = output[-MAX_OUTPUT:]
    # What came before the last error was survived, such as an optional import.
    start = (
        0
        if building
        else max((found.start() for found in _ERROR_START.finditer(output)), default=0)
    )
    run = FailedRun(bot, building, before=output[:start], error=output[start:])
    fix = next(filter(None, (rule(run) for rule in _RULES)), "")
    return " ".join(printable(fix).split())[:MAX_FIX]
