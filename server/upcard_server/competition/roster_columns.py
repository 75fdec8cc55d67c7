"""Finds a roster's header, and the columns in it that say who somebody is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from upcard_server.csv_files import CsvFile, Header
from upcard_server.errors import InputError, NeedsOption, Option

_MAX_LISTED = 20

# Each column's headings: the first is taken before the others.
_Headings = tuple[str, ...]
_WHOLE = (
    *("name", "full name", "student", "student name", "entrant", "team", "team name"),
    *("vollständiger name", "nom complet", "nombre completo"),
)
_FIRST = ("first name", "given name", "forename", "vorname", "prénom", "nombre")
_LAST = (
    *("last name", "surname", "family name", "nachname", "nom", "nom de famille"),
    *("apellidos", "apellido"),
)
_NAMES: tuple[tuple[_Headings, ...], ...] = (
    (("name",), _LAST),
    (("vorname",), ("name",)),
    (_WHOLE,),
    (_FIRST, _LAST),
)
_EMAIL = (
    *("email", "email address", "mail", "e-mail-adresse", "adresse de courriel", "courriel"),
    *("adresse e-mail", "dirección de correo", "correo electrónico"),
)
_LOGINS = (
    *("sis login id", "username", "login id", "login", "user id", "student id", "orgdefinedid"),
    *("sid", "id number", "benutzername", "anmeldename", "nombre de usuario", "nom d'utilisateur"),
)
_ROLE = ("role", "roles", "course role", "role name", "rolle", "rollen", "rol")

System = Literal["canvas", "brightspace", "github"]
_MARKS: dict[System, _Headings] = {
    "canvas": ("sis login id", "sis user id"),
    "brightspace": ("orgdefinedid", "end-of-line indicator"),
    "github": ("github username",),
}


class RosterColumns(NamedTuple):
    """The places of a roster's columns."""

    header: Header
    system: System | None
    """The course site that wrote it, where that changes how its rows are read."""
    names: list[list[int]]
    """The columns that make a name, in order. Any further lists are for rows that have none."""
    emails: list[int]
    """The first of these that is filled in says who a row is: an email, or else a login."""
    has_email: bool
    roles: list[int]


def find_columns(file: CsvFile, names: Sequence[str], email: str | None) -> RosterColumns:
    """`names` and `email` are the headings that the user picked, if any."""
    lines = list(file.possible_headers())
    # A person's row could pass for a header by its role, "Student". An address gives it away,
    # and so does a line above it that is as wide.
    headers = [h for h in lines if names or email or not any(map(is_address, h.cells))]
    layouts = (tuple((name,) for name in names),) if names else _NAMES
    emails = (email,) if email else _EMAIL
    found = [(h, layout) for h in headers if (layout := _layout(h, layouts, picked=bool(names)))]
    if not found:
        raise _no_names(file, lines, names)
    header, layout = max(found, key=lambda pair: _known(pair[0], pair[1], emails))
    above = (h for h in lines if h.line < header.line and h.separator == header.separator)
    if (
        not names
        and _known(header, layout, emails) == 1
        and header.places("student")
        and any(len(h.headings) >= len(header.headings) > 1 for h in above)
    ):
        raise _no_names(file, lines, names)

    system = next((name for name, marks in _MARKS.items() if _places(header, marks)), None)
    name_places = [[_one(file, header, column, "name") for column in layout]]
    has_email = bool(_places(header, emails))
    if email and not has_email:
        problem = file.located(f'there is no column "{email[:40]}". {_listed(header)}', header.line)
        raise NeedsOption(problem, "email_column", "Give one of them as --email-column.")
    email_places = [_one(file, header, emails, "email")] if has_email else []
    logins: _Headings = (*_LOGINS, "id") if system == "canvas" else _LOGINS
    if system == "github":
        logins = ("identifier", "roster identifier", "github username")
        if not names:
            spare = ("roster identifier", "identifier", "github username")
            name_places += [[place] for heading in spare for place in header.places(heading)]
            if not header.places("name"):
                del name_places[0]
    if not email:
        email_places += [place for heading in logins for place in header.places(heading)]
    roles = _places(header, _ROLE)
    return RosterColumns(header, system, name_places, email_places, has_email, roles)


def headings_in(file: CsvFile) -> list[str]:
    """The headings that a user could pick."""
    lines = [line for line in file.possible_headers() if not any(map(is_address, line.cells))]
    widest = max(lines, key=lambda header: len(header.headings), default=None)
    return list(dict.fromkeys(widest.headings)) if widest else []


def is_address(cell: str) -> bool:
    """Whether it looks like an email address."""
    user, _, host = cell.strip().partition("@")
    return bool(user) and "." in host and len(cell.split()) == 1


def _layout(
    header: Header, layouts: Sequence[Sequence[_Headings]], picked: bool
) -> Sequence[_Headings] | None:
    if not picked:
        layouts = [*layouts, [("roster identifier",)]]
    return next((each for each in layouts if all(_places(header, c) for c in each)), None)


def _known(header: Header, layout: Sequence[_Headings], emails: _Headings) -> int:
    """How many of its columns are a roster's. A title above the header has fewer."""
    return len(layout) + sum(bool(_places(header, c)) for c in (emails, _LOGINS, _ROLE))


def _places(header: Header, headings: _Headings) -> list[int]:
    return header.places(headings[0], headings[1:])


def _one(file: CsvFile, header: Header, headings: _Headings, what: str) -> int:
    places = _places(header, headings)
    exact = [place for place in places if header.cells[place].strip() == headings[0]]
    place, *more = exact if len(exact) == 1 == len(headings) else places
    if more:
        first, second = header.cells[place].strip(), header.cells[more[0]].strip()
        both = f'"{first[:40]}" and "{second[:40]}" could both be the {what}.'
        problem = file.located(f"{both} {_listed(header)}", header.line)
        if first == second:
            raise InputError(f"{problem} Rename one.")
        option: Option = "name_column" if what == "name" else "email_column"
        raise NeedsOption(problem, option, f"Pick one with --{what}-column.")
    return place


def _no_names(file: CsvFile, lines: Sequence[Header], picked: Sequence[str]) -> InputError:
    widest = max(lines, key=lambda header: len(header.headings), default=None)
    if widest is None or not widest.headings or any(map(is_address, widest.cells)):
        return file.error("there is no header. Start with the line name,email")
    absent = next((name for name in picked if not widest.places(name)), None)
    problem = f'there is no column "{absent[:40]}"' if absent else "no column is known to be names"
    return NeedsOption(
        file.located(f"{problem}. {_listed(widest)}", widest.line),
        "columns",
        "Pick with --name-column HEADING (twice for a first and a last name) and "
        "--email-column HEADING, or start the file with the line name,email",
    )


def _listed(header: Header) -> str:
    shown = ", ".join(f'"{heading[:40]}"' for heading in header.headings[:_MAX_LISTED])
    more = len(header.headings) - _MAX_LISTED
    return f"The columns are {shown}{f' and {more:,} more' if more > 0 else ''}."
