"""The form that sends a roster, which carries the file from one step to the next."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from upcard_server.competition.refusal import Refused
from upcard_server.competition.roster import MAX_BYTES, Roster, roster_in
from upcard_server.competition.roster_columns import headings_in
from upcard_server.csv_files import CsvFile
from upcard_server.errors import InputError, NeedsOption, Option
from upcard_server.text_files import TextFile

MAX_BODY = 3 * MAX_BYTES
"""Room for a kept file, in base64, beside the one that replaces it."""
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "utf-16-be": "Unicode (UTF-16, big-endian)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_PASTED = "The list"
_MENUS: dict[Option, str] = {
    "encoding": "Choose its encoding below, or save it as UTF-8.",
    "columns": "Choose the columns below, or start the file with the line name,email",
    "name_column": "Choose the names' column below.",
    "email_column": "Choose the emails' column below.",
}


@dataclass(frozen=True)
class RosterForm:
    """What was sent. A file cannot be put back into its field, so the next page has it `kept`."""

    nonce: str
    pasted: str = ""
    file_name: str = ""
    file: bytes = b""
    encoding: str = ""
    name_column: str = ""
    last_name_column: str = ""
    email_column: str = ""

    @property
    def kept(self) -> str:
        """The file, for a hidden field."""
        return base64.urlsafe_b64encode(self.file).decode()

    def read(self) -> tuple[Roster, str | None]:
        """With the code page that was assumed, if one was. Raises `Refused`."""
        if not self.file_name and not self.pasted.strip():
            raise Refused("invalid", "there is no roster. Choose a file, or paste a list.")
        names = [heading for heading in (self.name_column, self.last_name_column) if heading]
        with for_the_form():
            text = self._text()
            return roster_in(text, names, self.email_column or None), text.assumed_encoding

    def headings(self) -> list[str]:
        """Those to choose among, as far as the roster can be read."""
        with suppress(InputError):
            return headings_in(CsvFile(self._text()))
        return []

    def _text(self) -> TextFile:
        if self.file_name:
            return TextFile(f'"{self.file_name}"', MAX_BYTES, self.encoding or None, self.file)
        return TextFile(_PASTED, MAX_BYTES, "utf-8", self.pasted.encode(errors="replace"))


@contextmanager
def for_the_form() -> Iterator[None]:
    """Turns bad input into a refusal that points to the form's menus, and to no flag."""
    try:
        yield
    except NeedsOption as error:
        raise Refused("invalid", f"{error.problem} {_MENUS[error.option]}") from None
    except InputError as error:
        kind = error.kind if isinstance(error, Refused) else "invalid"
        raise Refused(kind, str(error)) from None


async def _sent(request: Request) -> RosterForm:
    """A new file comes before pasted text, and that before a kept file."""
    async with request.form(max_files=1, max_fields=10, max_part_size=MAX_BODY) as form:
        typed = {name: value for name, value in form.items() if isinstance(value, str)}
        nonce, pasted, part = typed.get("nonce", ""), typed.get("pasted", ""), form.get("file")
        if isinstance(part, UploadFile) and part.filename:
            # What was chosen for another file does not fit this one.
            return RosterForm(nonce, "", part.filename[-80:], await part.read(MAX_BYTES + 1))
    columns = [typed.get(f"{what}_column", "") for what in ("name", "last_name", "email")]
    if pasted.strip():
        chosen = [] if typed.get("file_name") else columns
        return RosterForm(nonce, pasted, "", b"", "", *chosen)
    try:
        kept = base64.urlsafe_b64decode(typed.get("kept", ""))
    except ValueError:
        raise Refused("invalid", "that form is damaged. Open its page again.") from None
    name = typed.get("file_name", "")[-80:]
    encoding = typed["encoding"] if typed.get("encoding") in ENCODINGS else ""
    return RosterForm(nonce, "", name, kept, encoding, *columns)


SentRoster = Annotated[RosterForm, Depends(_sent)]
