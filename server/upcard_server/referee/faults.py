"""A bot's fault, as opposed to one of ours."""

from __future__ import annotations

from upcard_server.records import Reason


class Fault(Exception):
    """The bot's process cannot go on."""

    def __init__(self, reason: Reason, detail: str, turn_id: int | None = None) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail
        self.turn_id = turn_id
        """The turn to blame, if that is known."""


def wire_fault(reason: Reason) -> str:
    """The name of the protocol's value for a reason."""
    return f"FAULT_{reason.name}"
