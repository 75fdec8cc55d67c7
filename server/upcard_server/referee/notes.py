"""Keeps the notes that a bot writes on its moves, within their limits."""

from __future__ import annotations

from upcard.wire.answers import cut_note
from upcard.wire.raw_messages import MAX_NOTE_BYTES
from upcard_server.records import Notes, pack_notes

MATCH_BYTES = 32_000
SITTING_BYTES = 4_000_000
ENTRANT_SITTING_BYTES = 64_000
"""In a competition: as much as a log, since strangers decide how much is written."""


def note_text(note: bytes) -> str:
    """What is kept of an answer's note, which may be any bytes at all."""
    return cut_note(note[: MAX_NOTE_BYTES + 1].decode(errors="replace").encode()).decode()


class MatchNotes:
    """One seat's notes in one match."""

    def __init__(self) -> None:
        self._notes: Notes = {}
        self._full = False
        self.size = 0
        """The bytes that are kept."""

    def add(self, place: tuple[int, int], note: bytes) -> None:
        """Keep a note as it arrived."""
        if self._full:
            return
        text = note_text(note)
        size = len(text.encode())
        self._full = self.size + size > MATCH_BYTES
        if self._full:
            self._notes[place] = _left_out(MATCH_BYTES, "match")
        else:
            self._notes[place] = text
            self.size += size

    def packed(self) -> bytes:
        """The stored form."""
        return pack_notes(self._notes)

    def packed_without_text(self, limit: int) -> bytes:
        """The same when the sitting has no room: one note that says so."""
        return pack_notes({min(self._notes): _left_out(limit, "sitting")})


class SittingNotes:
    """One seat's room for notes in a sitting. A match keeps all its notes, or none."""

    def __init__(self, limit: int) -> None:
        self._limit = self._room = limit

    def admit(self, notes: MatchNotes | None) -> bytes:
        """What to store for a match that has ended."""
        if notes is None or not self._limit:
            return b""
        if notes.size > self._room:
            return notes.packed_without_text(self._limit)
        self._room -= notes.size
        return notes.packed()


def _left_out(limit: int, what: str) -> str:
    return f"[upcard: no more notes, since a {what} keeps at most {limit:,} bytes of them]"
