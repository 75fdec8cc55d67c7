"""The one place where a file's bytes become text.

A caller passes on the user's `--encoding`, if any, and needs no other wiring: the remark about a
file that is not Unicode is logged as a warning, which Python prints on stderr.
"""

from __future__ import annotations

import codecs
import gzip
import io
import logging
import math
import sys
from contextlib import nullcontext
from pathlib import Path

import charset_normalizer

from upcard_server.errors import InputError, NeedsOption
from upcard_server.text import printable

_UNICODE = ["utf_8", "utf_16", "utf_32"]
# Latin-1 comes into it only for the five bytes that Windows-1252 leaves undefined.
_CODE_PAGES = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}
ENCODING_FIX = "Save it as UTF-8, or name its encoding, as in --encoding cp1251 or utf-16-le."

_WORKBOOKS_AND_ZIPS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY")

_log = logging.getLogger(__name__)


class TextFile:
    """A file of rows or records, or stdin for "-". With its `data`, the path is only its name."""

    def __init__(
        self, path: str, max_bytes: int, encoding: str | None = None, data: bytes | None = None
    ) -> None:
        self._label = "stdin" if path == "-" else path
        if data is None:
            source = None if path == "-" else Path(path)
            data = read_bytes(source, self._label, max_bytes, "Split it.")
        elif len(data) > max_bytes:
            raise self.error(f"the file is over the limit of {max_bytes:,} bytes. Split it.")
        if data.startswith(_WORKBOOKS_AND_ZIPS):
            raise self.error(
                "this is a workbook or an archive. Open a workbook in Excel, choose File > Save As "
                'and the type "CSV UTF-8", and give that file. Unpack an archive.'
            )
        if data.startswith(_COMPRESSED):
            raise self.error("this is a compressed archive. Unpack it first.")
        self.text = as_text(data, self._label, encoding)
        self.assumed_encoding = None if encoding else _CODE_PAGES.get(self.text.encoding)
        """The code page that it was read in for want of a better one, if it is not Unicode."""

    def error(self, message: str, line: int | None = None) -> InputError:
        """An error about this file."""
        return InputError(self.located(message, line))

    def located(self, message: str, line: int | None = None) -> str:
        """The message, after the file's name and the line's number."""
        return f"{self._label}{f', line {line}' if line else ''}: {message}"


def read_bytes(path: Path | None, label: str, limit: int, fix: str = "") -> bytes:
    """All of a file, or of stdin for None. Errors call it `label`; `fix` is for one too big."""
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{label}: {error.strerror}. Check the path.") from None
    if len(data) > limit:
        raise InputError(f"{label}: the file is over the limit of {limit:,} bytes. {fix}".strip())
    return data


def as_text(
    data: bytes, label: str, encoding: str | None = None, fix: str = ENCODING_FIX
) -> io.TextIOWrapper:
    """The bytes as a text file, with no BOM and with `\\n` for every kind of line ending.

    `fix` is the advice for a file that may have been misread.
    """
    taken = encoding or _detected(data, [*_UNICODE, *_CODE_PAGES])
    text = _opened(io.BytesIO(data), taken, "strict")
    try:
        if "\0" in text.read(4):
            raise UnicodeError
        while text.read(1 << 20):
            pass
    except UnicodeError:
        problem = f"{label} is not text in {encoding or 'UTF-8'}."
        raise NeedsOption(problem, "encoding", fix) from None
    if not encoding and taken in _CODE_PAGES:
        remark = f"{label} is not Unicode, and was read as {_CODE_PAGES[taken]}. Wrong letters?"
        _log.warning("%s %s", printable(remark), fix)
    text.seek(0)
    return text


def stream_as_text(stream: io.BufferedReader | gzip.GzipFile) -> io.TextIOWrapper:
    """The same for a Unicode file of any size that starts with a BOM or with ASCII, as JSON does.

    Nothing is read ahead, so a byte that is not text becomes U+FFFD.
    """
    return _opened(stream, _detected(stream.peek(4)[:4], _UNICODE), "replace")


def _detected(data: bytes, candidates: list[str]) -> str:
    # Names and scores do not look like prose, so the scoring of prose is turned off: a BOM
    # decides, or else the first candidate that decodes every byte.
    found = charset_normalizer.from_bytes(
        data,
        cp_isolation=candidates,
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
    ).best()
    return found.encoding if found else "utf_8"


def _opened(
    stream: io.BytesIO | io.BufferedReader | gzip.GzipFile, encoding: str, errors: str
) -> io.TextIOWrapper:
    try:
        name = codecs.lookup(encoding).name
        return io.TextIOWrapper(stream, "utf-8-sig" if name == "utf-8" else name, errors)
    except (LookupError, ValueError):
        raise InputError(
            f'there is no encoding "{encoding[:40]}". Give one such as utf-8, cp1252 or cp1251.'
        ) from None
