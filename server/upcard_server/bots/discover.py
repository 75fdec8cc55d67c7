"""The bots that a command line names, where a folder or zip may stand for all the bots in it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from upcard.plugins.values import ANY
from upcard_server.bots.blame import NoRoom, blaming
from upcard_server.bots.bot import Bot
from upcard_server.bots.downloads.entering import KEPT_APART, enter, name_for, stand_in
from upcard_server.bots.downloads.first_release import as_first_read
from upcard_server.bots.downloads.layouts import is_handed_in
from upcard_server.bots.downloads.reading import Download, read_download
from upcard_server.bots.downloads.submission import LeftOut
from upcard_server.bots.file_names import original
from upcard_server.bots.games import why_not_played
from upcard_server.bots.resolve import resolve
from upcard_server.bots.typed_paths import expanded, located
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.shipped import names_shipped
from upcard_server.text import MAX_NAME, printable


@dataclass(frozen=True)
class Intake:
    """What came of one folder or archive of bots."""

    typed: str
    system: str | None
    students: dict[int, str]
    """Who handed in each of its bots, by the bot's place in the field."""
    left_out: list[LeftOut]


@dataclass(frozen=True)
class Field:
    """The bots, in the order given, and by file name within a folder."""

    bots: list[Bot]
    intakes: list[Intake]

    def students(self) -> dict[str, str]:
        """By the name of each bot that came from a folder or archive of many."""
        pairs = (pair for intake in self.intakes for pair in intake.students.items())
        return {self.bots[place].name: student for place, student in pairs}


def read_field(typed: Iterable[str], origin: Path, games: Sequence[GameSpec] = ()) -> Field:
    """All that was typed.

    One stranger's entry must not keep the others from playing, so a member that is broken, or
    that plays none of `games`, gets a stand-in.
    """
    bots, intakes, labels = list[Bot](), list[Intake](), dict[int, str]()
    for text in expanded(typed, origin):
        ours = names_shipped(text, origin)
        download = None if ours else read_download(located(text, origin), text)
        if download is None:
            bots.append(resolve(text, origin))
            continue
        intake = Intake(text, download.system, {}, list(download.left_out))
        for submission in download.submissions:
            bot, left_out = enter(download, submission, text.rstrip("/"), origin)
            labels[len(bots)] = name_for(submission.label)
            intake.students[len(bots)] = " ".join(printable(original(submission.student)).split())
            intake.left_out.extend(left_out)
            bots.append(forfeiting_if_unplayable(games, bot))
        intake.left_out[:] = [LeftOut(original(name), why) for name, why in intake.left_out]
        intakes.append(intake)
    return Field(_with_distinct_names(bots, labels), intakes)


def resolve_field(typed: Iterable[str], origin: Path, games: Sequence[GameSpec] = ()) -> list[Bot]:
    """Just the bots of `read_field`."""
    return read_field(typed, origin, games).bots


class Finder:
    """Finds bots again by their sources. It reads each download once, however many come from it."""

    def __init__(self) -> None:
        self._downloads: dict[Path, Download | None] = {}

    def find(
        self, source: str, origin: Path, name: str, is_it: Callable[[Bot], bool] | None = None
    ) -> Bot:
        """The bot, or if it is too broken to try, a stand-in that forfeits and says why.

        A source can be read in several ways, and the one that `is_it` knows is taken.
        """
        readings = []
        for bot in self._readings(source, origin, name):
            if is_it(bot) if is_it else not bot.problem:
                return bot
            readings.append(bot)
        first = as_first_read(source, origin, name) if is_it else None
        if first and is_it and is_it(first):
            return first
        return next((bot for bot in readings if not bot.problem), readings[0])

    def _readings(self, source: str, origin: Path, name: str) -> Iterator[Bot]:
        """The likelier first: as somebody's submission, and as what the user typed."""
        # The name of a file in a zip may read as NAME=COMMAND.
        typed = os.path.lexists(origin / source) or "=" not in source
        handed_in = not typed or KEPT_APART in source or is_handed_in(source.rpartition("/")[2])
        if handed_in and (member := self._member(source, origin)):
            yield member
            return
        try:
            with blaming(source):
                bot = resolve(source, origin)
        except NoRoom:
            raise
        except InputError as error:
            yield self._member(source, origin) or stand_in(name, source, origin, str(error))
            return
        yield bot
        if member := self._member(source, origin):
            yield member

    def _member(self, source: str, origin: Path) -> Bot | None:
        holder, _, member = source.rpartition("/")
        holder = holder.removesuffix("/.") if source.endswith(KEPT_APART + member) else holder
        if holder and origin / holder not in self._downloads:
            try:
                self._downloads[origin / holder] = read_download(located(holder, origin), holder)
            except NoRoom:
                raise
            except InputError:
                self._downloads[origin / holder] = None
        if holder and (download := self._downloads[origin / holder]):
            for submission in download.submissions:
                if any(printable(original(path.name)) == member for path in submission.paths):
                    return enter(download, submission, holder, origin).bot
        return None


def resolve_or_stand_in(source: str, origin: Path, name: str) -> Bot:
    """`Finder.find`, for one bot as it is now."""
    return Finder().find(source, origin, name)


def forfeiting_if_unplayable(games: Sequence[GameSpec], bot: Bot) -> Bot:
    """The bot, made to forfeit these games if it plays none of them."""
    if not games or any(map(bot.plays, games)):
        return bot
    return replace(bot, games=(ANY,), problem=f"it {why_not_played(bot, games)}")


def _with_distinct_names(field: list[Bot], labels: dict[int, str]) -> list[Bot]:
    """Entries made from one starter tend to keep its name, so those go by their file names."""
    uses = Counter(bot.name for bot in field)
    clashing = [n for n in labels if uses[field[n].name] > 1]
    taken = {bot.name for n, bot in enumerate(field) if n not in clashing}
    for n in clashing:
        name, number = labels[n], 1
        while name in taken:
            number += 1
            name = f"{labels[n][: MAX_NAME - len(str(number)) - 1]}~{number}"
        taken.add(name)
        field[n] = replace(field[n], name=name)
    return field
