"""The starters that a competition offers: what `upcard new mybot` writes, ready to upload."""

from __future__ import annotations

import tempfile
from functools import cache
from pathlib import Path

from upcard_server.bots.bot import Bot
from upcard_server.bots.bundle import pack
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox.toolchains import TOOLCHAINS, installation
from upcard_server.bots.sandbox.warm import warm_languages
from upcard_server.bots.starters import write_starter
from upcard_server.competition.settings import CompetitionSettings

NAME = "mybot"


def accepted_languages(settings: CompetitionSettings) -> list[str]:
    """Those whose starter this machine's sandbox can build, and which plays one of the games."""
    return [
        language
        for language in warm_languages()
        if _is_installed(language) and any(map(_starter(language)[0].plays, settings.specs))
    ]


def starter_zip(language: str) -> bytes:
    """The files are at its top, since Windows and macOS unpack a zip into a folder of its name."""
    return _starter(language)[1]


def _is_installed(language: str) -> bool:
    programs = TOOLCHAINS[language].programs if language in TOOLCHAINS else ()
    return all(installation(program.name) for program in programs)


@cache
def _starter(language: str) -> tuple[Bot, bytes]:
    with tempfile.TemporaryDirectory(prefix="upcard-") as scratch:
        write_starter(Path(scratch, NAME), language)
        bot = resolve(NAME, Path(scratch))
        return bot, pack(bot)
