"""Makes one submission of the files that somebody has chosen in a browser."""

from __future__ import annotations

from collections.abc import Sequence
from typing import IO

from upcard_server.bots.archive import archive_stem
from upcard_server.bots.bundle import pack_contents, pack_script
from upcard_server.competition.refusal import Refused

MAX_PATH = 1000
_CHOOSE = "Choose a .py file, a zip or tar of your bot's folder, or the folder itself."


class ChosenFiles:
    """Reads as the archive to store: a lone archive as it is, and anything else packed."""

    def __init__(self, files: Sequence[tuple[str, IO[bytes]]]) -> None:
        """Each has its name, which for a folder's file is a path. Raises `Refused`."""
        self._files = files
        if not files:
            raise Refused("invalid", f"no file was chosen. {_CHOOSE}")
        names = [name for name, _ in files]
        if len(set(names)) < len(names):
            raise Refused("invalid", "two of the files have one name. Upload their folder.")
        if max(map(len, names)) > MAX_PATH:
            raise Refused("invalid", f"a file's path has over {MAX_PATH:,} characters. Shorten it.")
        self._lone = names[0] if len(names) == 1 and "/" not in names[0] else None
        if self._lone and not (_is_script(self._lone) or _is_archive(self._lone)):
            raise Refused("invalid", f'"{self._lone[-80:]}" is not a bot. {_advice(self._lone)}')

    def read(self) -> bytes:
        """The archive. Raises `Refused` if there is nothing in it."""
        contents = {name: file.read() for name, file in self._files}
        if not any(contents.values()):
            what = f'"{self._lone[-80:]}"' if self._lone else "every file"
            raise Refused("invalid", f"{what} is empty. Save your work, and choose it again.")
        if self._lone is None:
            return pack_contents(contents)
        data = contents[self._lone]
        return pack_script(self._lone, data) if _is_script(self._lone) else data

    def close(self) -> None:
        """Close them all."""
        for _, file in self._files:
            file.close()


def _is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _is_archive(name: str) -> bool:
    """One with no ending may be, and its check will tell."""
    return archive_stem(name) != name or "." not in name


def _advice(name: str) -> str:
    if name.lower() == "bot.toml":
        return "Choose the whole folder that it is in, or a zip of that."
    if name.lower().endswith(".ipynb"):
        return "Export the notebook as a .py file, and choose that."
    if name.lower().endswith(".py.txt"):
        return 'Take ".txt" off its name.'
    return _CHOOSE
