"""Reads a PostgreSQL URL or `key=value` string into libpq's options.

No error quotes what was typed: after a slip, any piece of it may be a piece of the password.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from urllib.parse import parse_qsl, unquote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from upcard_server.errors import InputError, did_you_mean
from upcard_server.locations import SECRET

_SCHEME = re.compile(r"(?:postgres|postgresql|postgresql\+psycopg)://")
# Wider than libpq's own rule: a password may hold any character but "@".
_USER = re.compile(r"([^:/]*)(?::([^@]*))?@")
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]*))(?::([0-9]*))?")
_URL_FIX = (
    "Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME?OPTION=VALUE&OPTION=VALUE, "
    "with %40 for @ and %26 for & in a password."
)
_KEYWORDS_FIX = (
    "Write PostgreSQL's as \"host=HOST dbname=NAME user=USER password='PASSWORD'\" "
    "or postgresql://USER@HOST/NAME, and a file's as ./NAME."
)


def connection_options(location: str) -> dict[str, str]:
    """The options that --db gives."""
    scheme = _SCHEME.match(location)
    if not scheme and re.match(r"[^=]*://", location):
        raise InputError("--db takes a file's path, or a sqlite:/// or postgresql:// URL.")
    try:
        options = _from_url(location[scheme.end() :]) if scheme else _from_keywords(location)
        _check(options)
    except (ValueError, psycopg.ProgrammingError):
        fix = _URL_FIX if scheme else _KEYWORDS_FIX
        raise InputError(f"--db is not a database's address. {fix}") from None
    return options


def address(options: Mapping[str, str]) -> str:
    """A URL that names the database in messages. It holds no secret."""
    user, host, port, name = (options.get(key, "") for key in ("user", "host", "port", "dbname"))
    rest = {key: options[key] for key in ("hostaddr", "service") if key in options}
    if re.search("[/,:@]", host + port):
        rest |= {key: options[key] for key in ("host", "port") if key in options}
        host = port = ""
    query = urlencode(rest, safe="/,:")
    server = f"{user and user + '@'}{host}{port and ':' + port}"
    return f"postgresql://{server}/{name}{query and '?' + query}"


def _from_keywords(text: str) -> dict[str, str]:
    return {key: str(value) for key, value in conninfo_to_dict(text).items()}


def _from_url(rest: str) -> dict[str, str]:
    known = [option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()]
    user = password = ""
    # In `host:5432/name?password=a@b`, the "@" does not end a user.
    option = re.compile(f"[?&]({'|'.join(known)})=", re.IGNORECASE)
    if (found := _USER.match(rest)) and not option.search(unquote(found[0])):
        user, password, rest = found[1], found[2] or "", rest[found.end() :]
    place, _, query = rest.partition("?")
    if password and "@" in place:
        raise ValueError
    hosts, _, name = place.partition("/")
    options = {"user": unquote(user), "password": unquote(password), "dbname": unquote(name)}
    options |= _hosts(hosts.split(","))
    options |= _query(query, known)
    return {key: value for key, value in options.items() if value}


def _query(query: str, known: Collection[str]) -> dict[str, str]:
    pairs = parse_qsl(query.strip("&"), strict_parsing=True)
    for key, _ in pairs:
        if key not in known:
            raise InputError(
                f"--db has an option that PostgreSQL lacks. {did_you_mean(key, known, _URL_FIX)}"
            )
    options, hosts = dict(pairs), [value for key, value in pairs if key == "host"]
    # SQLAlchemy's way to give ports, and several hosts: ?host=a:5432&host=b:5433
    if len(hosts) > 1 or re.fullmatch(r"[\w.-]*:[0-9]*", options.get("host", "")):
        options |= _hosts(hosts)
    return options


def _hosts(typed: list[str]) -> dict[str, str]:
    found = [match for host in typed if (match := _HOST.fullmatch(host))]
    if len(found) < len(typed):
        raise ValueError
    hosts = {"host": ",".join(unquote(match[1] or match[2]) for match in found)}
    ports = [match[3] or "" for match in found]
    return hosts | {"port": ",".join(ports)} if any(ports) else hosts


def _check(options: Mapping[str, str]) -> None:
    for key, value in options.items():
        # A missing separator leaves the password inside another option, which errors would quote.
        if b"\0" in value.encode() or (SECRET.search(value) and not SECRET.search(f"{key}=")):
            raise ValueError
    if "://" in options.get("dbname", "") or not re.fullmatch("[0-9, ]*", options.get("port", "")):
        raise ValueError
    for host in options.get("host", "").split(","):
        if not host.startswith(("/", "@")) and re.search(rb"[@=;\s]", host.encode("idna")):
            raise ValueError
