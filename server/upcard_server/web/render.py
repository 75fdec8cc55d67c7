"""Fills in the templates. Whatever goes into one is escaped."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from upcard_server.competition.tokens import new_nonce
from upcard_server.league.duel_words import difference, verdict_sentence
from upcard_server.results.standings import totals
from upcard_server.text import count, printable
from upcard_server.web.game_names import game_slug, game_title
from upcard_server.web.links import Links

STATIC = Path(__file__).with_name("static")

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class SentForm(NamedTuple):
    """A form that has been refused, for the macros of forms.html."""

    name: str
    values: Mapping[str, str]
    field: str
    message: str


def _with_code(text: str) -> Markup:
    """The text, escaped, with each `upcard ...` command in it set as code."""
    return Markup(re.sub(r"`(upcard [\w -]+)`", r"<code>\1</code>", str(escape(text))))


def _duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:,.2f} s".replace(".00", "")
    return f"{seconds * 1000:.1f} ms".replace(".0", "")


TEMPLATES.filters.update(
    counted=count,
    with_code=_with_code,
    totals=totals,
    verdict_sentence=verdict_sentence,
    difference=difference,
    printable=printable,
    duration=_duration,
    thousands="{:,}".format,
    game_title=game_title,
    game_slug=game_slug,
    day=lambda moment: f"{moment.day} {moment:%B %Y}",
)
TEMPLATES.globals.update(new_nonce=new_nonce, form=None)
TEMPLATES.tests.update(long=lambda name: len(name) > 40)


def render(template: str, links: Links, **context: Any) -> str:
    """A page's HTML."""
    return TEMPLATES.get_template(template).render(links=links, **context)
