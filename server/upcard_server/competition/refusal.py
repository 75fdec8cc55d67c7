"""Why a competition turns a request down."""

from __future__ import annotations

from typing import Literal

from upcard_server.errors import InputError

Kind = Literal["invalid", "forbidden", "missing", "taken", "too_large", "too_often"]


class Refused(InputError):
    """The message is fit to show to whoever asked. `field` is the input at fault, if one is."""

    def __init__(self, kind: Kind, message: str, field: str = "") -> None:
        super().__init__(message)
        self.kind, self.field = kind, field
