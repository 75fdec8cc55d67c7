"""Reads the list of people to invite, as a host types it or a course site exports it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from upcard_server.competition.entrants import Invited, entrant_name
from upcard_server.competition.names import name_key, name_words
from upcard_server.competition.refusal import Refused
from upcard_server.competition.roster_columns import RosterColumns, find_columns, is_address
from upcard_server.csv_files import CsvFile
from upcard_server.errors import NeedsOption
from upcard_server.text_files import ENCODING_FIX, TextFile

MAX_BYTES = 20_000_000
MAX_ROWS = 10_000
MAX_EMAIL = 254
UNNAMED = "Entrant"
"""For somebody whom GitHub Classroom knows only by an email or a number, which stay private."""

_STUDENT_ROLE = re.compile(
    r"student(in|enrollment)?|learner|participant|access|member|entrant|teilnehmer(in)?"
    r"|studierende|[ée]tudiante?|estudiante"
)
_STAFF_ROLE = re.compile(
    r"(teacher|ta|designer|observer|studentview)(enrollment)?|instructor|professor|lecturer|tutor"
    r"|assistant|reader|grader|marker|builder|creator|manager|maintain|admin(istrator)?|staff"
    r"|facilitator|guest|test|demo|dummy|preview|(trainer|dozent|lehrer|tutor)(in)?|enseignante?"
    r"|profesora?"
)
_DEMO_STUDENTS = (("demo", "student"), ("zzdemo", "zzstudent"))
# Cyrillic, Greek or Hebrew in Windows-1252. No Western name has four such letters in a row.
_GARBLED = re.compile("[\xc0-\xff]{4}")


class LeftOut(NamedTuple):
    """A row that is no student."""

    line: int
    name: str
    reason: str


@dataclass
class Roster:
    """What a file lists. Where it has logins but no emails, a person's `email` is their login."""

    people: list[Invited] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unknown_roles: dict[str, list[str]] = field(default_factory=dict)
    """The people who are among `people` although their role is not known to be a student's."""
    unread_emails: str | None = None
    """The heading of a column that has addresses, if none was taken for emails."""


def read_roster(
    path: str,
    encoding: str | None = None,
    name_columns: Sequence[str] = (),
    email_column: str | None = None,
) -> Roster:
    """The people in a CSV file. Without the columns' headings, the usual ones are looked for."""
    return roster_in(TextFile(path, MAX_BYTES, encoding), name_columns, email_column)


def roster_in(text: TextFile, name_columns: Sequence[str], email_column: str | None) -> Roster:
    """The same for a file that has been opened."""
    file = CsvFile(text)
    columns = find_columns(file, name_columns, email_column)
    header, roster = columns.header, Roster()
    lists_teams = header.places("team", ["team name"]) == columns.names[0]
    lines: dict[str, dict[str, int]] = {}
    for number, (line, cells) in enumerate(file.rows_under(header, range(len(header.cells))), 1):
        if number > MAX_ROWS:
            raise file.error(f"over the limit of {MAX_ROWS:,} rows. Split the file.", line)
        row = _Row(columns, cells)
        if reason := row.why_no_student():
            roster.left_out.append(LeftOut(line, row.typed_name[:80], reason))
            continue
        if text.assumed_encoding and _GARBLED.search(row.typed_name):
            garbled = f'"{row.typed_name[:40]}" looks garbled in {text.assumed_encoding}'
            problem = file.located(f"{garbled}, so nobody was entered.", line)
            raise NeedsOption(problem, "encoding", ENCODING_FIX)
        try:
            person = row.person()
        except Refused as error:
            raise file.error(str(error), line) from None
        bearers, email = lines.setdefault(name_key(person.name), {}), person.email.casefold()
        if bearers and (not email or "" in bearers):
            twice = f'"{person.name}" is on line {min(bearers.values())} too'
            raise file.error(f"{twice}. Give each an email, or tell their names apart.", line)
        if bearers and email not in bearers and lists_teams:
            twice = f'the team "{person.name}" is on line {min(bearers.values())} too'
            raise file.error(f"{twice}. Keep one row for each team.", line)
        # The very same person twice, as in two sections, is one.
        if bearers.setdefault(email, line) != line:
            continue
        roster.people.append(person)
        if row.role and not any(map(_STUDENT_ROLE.fullmatch, _words(row.role))):
            roster.unknown_roles.setdefault(row.role[:40], []).append(person.name)
        if not columns.has_email and not is_address(person.email):
            roster.unread_emails = roster.unread_emails or row.heading_of_an_address()
    if not roster.people:
        nobody = "no row is a student's" if roster.left_out else "nobody is listed"
        raise file.error(f"{nobody}. Add a row for each entrant.")
    return roster


class _Row:
    def __init__(self, columns: RosterColumns, cells: Sequence[str]) -> None:
        self._columns, self._cells = columns, [cell.strip() for cell in cells]
        if columns.system == "brightspace":
            self._cells = [cell.removeprefix("#") for cell in self._cells]
        self._names = [self._joined(places) for places in columns.names]
        self._email = next(filter(None, (self._cells[place] for place in columns.emails)), "")
        self.typed_name = next(filter(None, self._names), "")
        self.role = ", ".join(filter(None, (self._cells[place] for place in columns.roles)))

    def why_no_student(self) -> str | None:
        words, system = name_words(self.typed_name), self._columns.system
        if words == ("points", "possible"):
            return "a row about the assignments"
        if system == "canvas" and self._lacks_canvas_id():
            return "it has no ID or login"
        if system == "canvas" and self._is_canvas_test_student(words):
            return "Canvas's test student"
        if "_previewuser" in f"{self.typed_name} {self._under('username')}".casefold():
            return "Blackboard's preview user"
        if system == "brightspace" and words in _DEMO_STUDENTS:
            return "Brightspace's demo student"
        # A tutor who is also enrolled as a student has both roles, and takes part.
        roles = [_words(role) for role in re.split("[,;]", self.role) if role.strip()]
        if roles and all(any(map(_STAFF_ROLE.fullmatch, role)) for role in roles):
            return f'the role is "{self.role[:40]}"'
        return None

    def person(self) -> Invited:
        if len(self._email) > MAX_EMAIL or not self._email.isprintable():
            raise Refused("invalid", f"{self._email[:40]!r} is not an email address. Correct it.")
        if not self.typed_name:
            raise Refused("invalid", "the name is empty. Fill it in, or remove the row.")
        if len(self._names) == 1:
            return Invited(entrant_name(self.typed_name), self._email)
        # Students write their own GitHub profiles, so a bad name there must not stop the class.
        for name in self._names:
            if "@" not in name and any(map(str.isalpha, name)):
                with suppress(Refused):
                    return Invited(entrant_name(name), self._email)
        return Invited(UNNAMED, self._email)

    def heading_of_an_address(self) -> str | None:
        cells = zip(self._columns.header.cells, self._cells, strict=True)
        return next((heading.strip() for heading, cell in cells if is_address(cell)), None)

    def _lacks_canvas_id(self) -> bool:
        has_column = bool(self._columns.header.places("id"))
        return has_column and not (self._under("id") or self._under("sis login id") or self._email)

    def _is_canvas_test_student(self, words: tuple[str, ...]) -> bool:
        """Its name is translated, but its login is always a SHA-1, and it has no SIS id."""
        login = self._under("sis login id")
        named = words == ("student", "test") and "@" not in login
        return not self._under("sis user id") and (
            named or bool(re.fullmatch("[0-9a-f]{40}", login))
        )

    def _under(self, heading: str) -> str:
        return "".join(self._cells[place] for place in self._columns.header.places(heading))

    def _joined(self, places: Sequence[int]) -> str:
        parts = [self._cells[place] for place in places]
        # Beside a first or a last name, "name" may be the other one or the whole.
        if len(parts) == 2:
            for place, whole, part in zip(places, parts, reversed(parts), strict=True):
                within = set(part.split()) <= set(whole.replace(",", " ").split())
                if within and place in self._columns.header.places("name"):
                    return whole
        return " ".join(parts).strip()


def _words(role: str) -> list[str]:
    return re.findall(r"[^\W_]+", role.casefold())
