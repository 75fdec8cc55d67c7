"""Markdown as HTML: a page of the shipped docs, or a text that a host has written."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from upcard_server.shipped import shipped
from upcard_server.web.card_examples import read_example
from upcard_server.web.render import TEMPLATES

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Doc(NamedTuple):
    """A page of the docs."""

    title: str
    body: str
    headings: list[tuple[str, str, str]]
    """The tag, anchor and words of each one below the title."""


def text_html(text: str, top: int) -> str:
    """The text with no HTML or image of its own, and its highest heading at the level `top`."""
    tokens = _MARKDOWN.parse(text)
    highest = min((int(t.tag[1]) for t in tokens if t.type == "heading_open"), default=1)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) - highest + top, 6)}"
    return _html(tokens)


def doc(name: str, address: Callable[[str], str | None]) -> Doc:
    """docs/NAME.md. A link to another page keeps only its words, unless that has an `address`."""
    tokens = _MARKDOWN.parse((shipped("docs") / f"{name}.md").read_text(encoding="utf-8"))
    headings: list[tuple[str, str, str]] = []
    slugs: list[str] = []
    for place, token in enumerate(tokens):
        _relink(token.children or [], address)
        if token.type == "heading_open":
            words = tokens[place + 1].content.replace("`", "")
            slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            anchor = f"{slug}-{slugs.count(slug)}" if slug in slugs else slug
            slugs.append(slug)
            token.attrs["id"] = anchor
            headings.append((token.tag, anchor, words))
        elif token.type == "fence" and token.info == "cards":
            drawing = TEMPLATES.get_template("card_example.html")
            token.type = "html_block"
            token.content = drawing.render(rows=read_example(token.content))
    return Doc(headings[0][2], _html(tokens), headings[1:])


def _relink(inline: list[Token], address: Callable[[str], str | None]) -> None:
    unlinked = False
    for token in inline:
        if token.type == "link_open":
            file, mark, anchor = str(token.attrs["href"]).partition("#")
            local = bool(file) and ":" not in file
            page = address(file.removesuffix(".md")) if local else None
            unlinked = local and not page
            if page:
                token.attrs["href"] = page + mark + anchor
        token.hidden = unlinked and token.type in ("link_open", "link_close")


def _html(tokens: list[Token]) -> str:
    for token in tokens:
        # The security policy refuses the style that aligns a column.
        token.attrs.pop("style", None)
        # An image is left as a link, with its "!" in front.
        for before, child in pairwise(token.children or []):
            if (before.type, child.type) == ("text", "link_open"):
                before.content = before.content.removesuffix("!")
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return html.replace("<th></th>", "<td></td>")
