"""The errors that reach users. A bot's fault is not among them: that is a forfeit."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Literal

Option = Literal["encoding", "columns", "name_column", "email_column"]


class InputError(Exception):
    """Something that the user can put right. The message says what, where and how."""


class NeedsOption(InputError):
    """Input that can be read once the user makes a choice. `fix` says how, on the command line.

    A form has menus in place of flags, and so puts its own words after the `problem`.
    """

    def __init__(self, problem: str, option: Option, fix: str) -> None:
        super().__init__(problem, option, fix)
        self.problem, self.option, self.fix = problem, option, fix

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}"


class RefereeError(Exception):
    """A fault of Upcard's own, for which no bot is charged."""


def bad_value(what: str, message: str) -> InputError:
    """An error that opens with what it is about, unless the caller will say that."""
    return InputError(f"{what}: {message}" if what else message)


def did_you_mean(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that names the nearest choice, or if none is near `otherwise`, or all of them."""
    known = list(choices)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    otherwise = otherwise or f"Choose from: {', '.join(known[:30])}."
    return f'Did you mean "{near[0]}"?' if near else otherwise
