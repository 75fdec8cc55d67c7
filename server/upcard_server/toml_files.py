"""Reads the TOML files that people type, and says exactly what is wrong with them."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from upcard_server.errors import InputError, did_you_mean
from upcard_server.text_files import as_text, read_bytes

MAX_BYTES = 1_000_000


class TomlFile:
    """A file's top-level keys, which may be in any case and use `-` for `_`."""

    def __init__(
        self,
        path: Path,
        keys: Collection[str],
        label: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.label = label or str(path)
        self._values: dict[str, Any] = {}
        text = as_text(read_bytes(path, self.label, MAX_BYTES), self.label, encoding).read()
        for typed, value in self._parse(text).items():
            key = re.sub(r"[-\s]", "_", typed.strip().lower())
            if key not in keys and isinstance(value, dict):
                raise self.error(f"there are no sections. Remove the line [{typed[:60]}].")
            if key not in keys:
                raise self.error(f'unknown key "{typed[:60]}". {did_you_mean(key, keys)}')
            if key in self._values:
                raise self.error(f'"{key}" is given twice. Keep one.')
            self._values[key] = value

    def error(self, message: str) -> InputError:
        """An error about this file."""
        return InputError(f"{self.label}: {message}")

    def text(self, key: str) -> str | None:
        """A string, or a number taken as one."""
        return self._as_text(key, self._values[key]) if key in self._values else None

    def texts(self, key: str) -> list[str] | None:
        """A list of strings. One string alone will do."""
        value = self._values.get(key)
        if value is None:
            return None
        return [self._as_text(key, v) for v in (value if isinstance(value, list) else [value])]

    def integer(self, key: str) -> int | None:
        """A whole number, in quotes or not."""
        text = self.text(key)
        if text is None:
            return None
        if not re.fullmatch(r"-?[0-9]{1,18}", text.strip()):
            raise self.error(f'"{key}" must be a whole number, such as {key} = 10.')
        return int(text)

    def flag(self, key: str) -> bool | None:
        """True or false."""
        value = self._values.get(key)
        if value is not None and not isinstance(value, bool):
            raise self.error(f'"{key}" must be true or false, without quotes.')
        return value

    def is_list(self, key: str) -> bool:
        """Whether the value is written in square brackets."""
        return isinstance(self._values.get(key), list)

    def _as_text(self, key: str, value: Any) -> str:
        if isinstance(value, bool | list | dict) or "\0" in str(value):
            raise self.error(f'"{key}" must be text, such as {key} = "...".')
        return str(value)

    def _parse(self, text: str) -> dict[str, Any]:
        if not text.strip():
            raise self.error('the file is empty. Write one key = "value" a line.')
        try:
            # Text pasted from a web page has no-break spaces, which nobody can see.
            return tomllib.loads(text.replace("\xa0", " "))
        except (ValueError, RecursionError) as error:
            fix = 'Write one key = "value" a line, with text in straight quotes.'
            if "\\" in text:
                fix += " In paths, use / for \\."
            raise self.error(f"not valid TOML: {error}. {fix}") from None
