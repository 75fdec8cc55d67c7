"""Reads the TOML files that people type into pydantic models, and says exactly what is wrong.

A model's own validators raise `InputError`. The description of a required field says how to add it.
"""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Callable, Set
from pathlib import Path
from typing import Annotated, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ValidationError,
    ValidationInfo,
)

from upcard_server.errors import InputError, did_you_mean
from upcard_server.limits import check_range
from upcard_server.text_files import ENCODING_FIX, as_text, read_bytes

MAX_BYTES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)

Texts = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
"""One text alone will do for a list."""
Whole = Annotated[int, BeforeValidator(lambda value: str(value))]
"""By way of text, or `true` would pass for 1."""

_SECTION_KEYS = {"game"}
"""Keys of a file that also mean something within a section."""
_FREE_SECTIONS = {"params"}
"""Sections whose inner keys are the user's own words, and so may be any of the file's."""
_TEXT = 'text, such as {} = "..."'
_EXPECTED = {"int": "a whole number, such as {} = 10", "bool": "true or false, without quotes"}
"""By the first word of pydantic's type of error."""
_TOKEN = re.compile(
    r"""  \#.*
        | "{3} (?: [^"\\] | \\[\s\S] | "(?!"") )*+ "{3,5}  |  " (?: [^"\\] | \\. )*+ "
        | '{3} [\s\S]*? '{3,5}  |  ' [^']* '
        | (?P<number> (?: \d{4}-\d\d-\d\d [ \xa0] (?=\d\d:) )?
            [-+]? (?: \d | inf\b | nan\b ) [-+.:\w]* )
        | [-\w]+
    """,
    re.VERBOSE,
)
"""In valid TOML: a comment, a string, a number or a date, or a word. tomllib keeps no spellings."""


def read_toml(
    path: Path,
    model: type[Model],
    *,
    label: str | None = None,
    encoding: str | None = None,
    encoding_fix: str = ENCODING_FIX,
    max_dots: int = MAX_BYTES,
) -> Model:
    """The file's checked contents. Keys may be in any case and use `-` for `_`."""
    label = label or str(path)
    text = as_text(read_bytes(path, label, MAX_BYTES), label, encoding, encoding_fix).read()
    # tomllib's memory grows with the square of a dotted key's length.
    if text.count(".") > max_dots:
        raise InputError(f"{label}: it has over {max_dots:,} dots. Shorten it.")
    try:
        return model.model_validate(_values(text, model), context=model.model_fields)
    except ValidationError as error:
        raise InputError(f"{label}: {_in_words(error, model)}") from None
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def typed_name(info: ValidationInfo, field: str | None = None) -> str:
    """What the user typed for a field, by default the one being checked: its key, or its flag.

    The validation's context holds the fields that come from a file.
    """
    field = field or str(info.field_name)
    key = field.removesuffix("_ms")
    return key if field in (info.context or ()) else "--" + key.replace("_", "-")


def checked(check: Callable[..., object]) -> AfterValidator:
    """Runs `check(value, what)` on a field, where `what` is its name for errors."""
    return AfterValidator(lambda value, info: check(value, typed_name(info)))


def between(low: int, high: int) -> AfterValidator:
    """Refuses a number outside these limits."""
    return checked(lambda value, what: check_range(what, value, low, high))


def _parse(text: str) -> dict[str, object]:
    if not text.strip():
        raise InputError('the file is empty. Write one key = "value" a line.')
    try:
        # Text pasted from a web page has no-break spaces, which nobody can see.
        return tomllib.loads(text.replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        fix = 'Write one key = "value" a line, with text in straight quotes.'
        if "\\" in text:
            fix += " In paths, use / for \\."
        raise InputError(f"not valid TOML: {error}. {fix}") from None


def _values(text: str, model: type[BaseModel]) -> dict[str, object]:
    fields = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias or name
        for spelling in alias.choices if isinstance(alias, AliasChoices) else [alias]:
            fields[str(spelling)] = name
    sections = [k for k, f in model.model_fields.items() if get_origin(f.annotation) is dict]
    values: dict[str, object] = {}
    written: dict[str, object] = {}
    for typed, value in _parse(text).items():
        key = _key(typed)
        if key not in fields and isinstance(value, dict):
            if near := difflib.get_close_matches(key, sections, n=1):
                raise InputError(f"there is no section [{typed[:60]}]. Write [{near[0]}].")
            but = " but " * bool(sections) + " and ".join(f"[{section}]" for section in sections)
            raise InputError(f"there are no sections{but}. Remove the line [{typed[:60]}].")
        if fields.get(key) in _FREE_SECTIONS and isinstance(value, dict):
            loose = {name: part for name, part in value.items() if not isinstance(part, dict)}
            _check_not_swallowed(typed, loose, fields.keys())
        elif key in sections and isinstance(value, dict):
            _check_not_swallowed(typed, value, fields.keys() - _SECTION_KEYS)
        if key not in fields:
            raise InputError(f'unknown key "{typed[:60]}". {did_you_mean(key, fields)}')
        if key in values:
            raise InputError(f'"{key}" is given twice. Keep one.')
        if other := next((other for other in values if fields[other] == fields[key]), None):
            raise InputError(f'"{other}" and "{key}" mean the same. Keep one.')
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, str) and "\0" in item for item in items):
            raise InputError(f'"{key}" must be {_TEXT.format(key)}.')
        try:
            texts = [*map(_quoted, items)]
        except ValueError:
            raise InputError(f'"{key}" has a number that is too long. Shorten it.') from None
        if texts != items and _takes_text(model.model_fields[fields[key]].annotation):
            written = written or _parse(_TOKEN.sub(_in_quotes, text))
            _check_unchanged(key, written[typed], texts)
        values[key] = texts if items is value else texts[0]
    return values


def _key(typed: str) -> str:
    return re.sub(r"[-\s]", "_", typed.strip().lower())


def _check_not_swallowed(header: str, section: dict[str, object], keys: Set[str]) -> None:
    """Refuse a key of the file itself that stands below a section's line, and so in the section."""
    parts = [part for part in section.values() if isinstance(part, dict)]
    for typed in (typed for part in (section, *parts) for typed in part):
        if _key(typed) in keys:
            raise InputError(
                f'"{typed[:60]}" is read as part of [{header[:60]}]. '
                "Move its line to the top of the file."
            )


def _takes_text(annotation: object) -> bool:
    return annotation is str or any(map(_takes_text, get_args(annotation)))


def _in_quotes(token: re.Match[str]) -> str:
    return f'"{token[0]}"' if token["number"] else token[0]


def _check_unchanged(key: str, written: object, texts: list[object]) -> None:
    """Refuse a number or a date that stands for text, if TOML has changed its spelling."""
    for typed, read in zip(written if isinstance(written, list) else [written], texts, strict=True):
        if isinstance(typed, str) and typed != read:
            raise InputError(
                f"{key}: {typed[:40]} would be read as {str(read)[:40]}. "
                f'Put it in quotes, as "{typed[:40]}".'
            )


def _quoted(value: object) -> object:
    """A number or a date is taken as its text."""
    return value if isinstance(value, bool | list | dict) else str(value)


def _in_words(error: ValidationError, model: type[BaseModel]) -> str:
    first = error.errors()[0]
    key, kind = str(first["loc"][0]), first["type"].partition("_")[0]
    if kind == "missing":
        return f'"{key}" is missing. {model.model_fields[key].description}'
    return f'"{key}" must be {_EXPECTED.get(kind, _TEXT).format(key)}.'
