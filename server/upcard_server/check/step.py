"""One line of a check's report."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckStep:
    """What was tried, what happened and how to fix it. `passed` is null for a skipped step."""

    name: str
    passed: bool | None
    detail: str
    fix: str = ""
