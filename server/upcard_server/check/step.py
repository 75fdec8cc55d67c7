"""One line of a check's report."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckStep:
    """What was tried, what happened, and after a failure what to do about it."""

    name: str
    passed: bool | None
    """None if it was skipped, because an earlier step failed."""
    detail: str
    fix: str = ""
