"""Reads the list of people to invite."""

from __future__ import annotations

from upcard_server.competition.entrants import Invited, entrant_name, name_key
from upcard_server.competition.refusal import Refused
from upcard_server.csv_files import CsvFile

MAX_BYTES = 2_000_000
MAX_EMAIL = 254

_NAME = {"name": ("full name", "student", "student name", "entrant", "team", "team name")}
_TWO_NAMES = {"first name": ("given name", "forename"), "last name": ("surname", "family name")}
_NAME_AND_SURNAME = {"name": (), "last name": _TWO_NAMES["last name"]}
_EMAIL = {"email": ("email address", "mail")}
_NAMES = (_NAME_AND_SURNAME, _NAME, _TWO_NAMES)
_LAYOUTS = (*(names | _EMAIL for names in _NAMES), *_NAMES)


def read_roster(path: str, encoding: str | None = None) -> list[Invited]:
    """The people in a CSV file with a name, or a first and a last name, and perhaps an email."""
    file = CsvFile(path, MAX_BYTES, encoding)
    layout = next((columns for columns in _LAYOUTS if file.has(columns)), _NAME)
    people: dict[str, tuple[int, Invited]] = {}
    for line, cells in file.rows(layout):
        email = cells.pop().strip() if "email" in layout else ""
        if len(email) > MAX_EMAIL or not email.isprintable():
            raise file.error(f"{email[:40]!r} is not an email address. Correct it.", line)
        if not "".join(cells).strip():
            raise file.error("the name is empty. Fill it in, or remove the row.", line)
        # Beside a surname, "name" may be the first name or the whole.
        if (
            "name" in layout
            and cells[1:]
            and set(cells[1].split()) <= set(cells[0].replace(",", " ").split())
        ):
            cells.pop()
        try:
            person = Invited(entrant_name(" ".join(cells)), email)
        except Refused as error:
            raise file.error(str(error), line) from None
        first, known = people.setdefault(name_key(person.name), (line, person))
        # The very same row twice is one person; without an email there is no telling.
        if first != line and (not email or known.email.casefold() != email.casefold()):
            raise file.error(f'"{person.name}" is on line {first} too. Tell them apart.', line)
    if not people:
        raise file.error("nobody is listed. Add a row for each entrant.")
    return [person for _, person in people.values()]
