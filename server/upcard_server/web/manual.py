"""The pages that explain: the rules of the games, and the JSON API."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from upcard_server.shipped import shipped
from upcard_server.web.links import Links
from upcard_server.web.render import render


def rules_page(links: Links, others: str | None) -> str:
    """The rules, from the one copy in the docs. `others` is the page of any other games."""
    body, headings = _rules()
    return render("rules.html", links, section="Rules", body=body, headings=headings, others=others)


@cache
def _rules() -> tuple[str, list[tuple[str, str, str]]]:
    """The HTML, and each heading's tag, anchor and words."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse((shipped("docs") / "rules.md").read_text(encoding="utf-8"))
    headings: list[tuple[str, str, str]] = []
    slugs: list[str] = []
    for place, token in enumerate(tokens):
        # The security policy refuses the style that aligns a column.
        token.attrs.pop("style", None)
        _unlink_other_docs(token.children or [])
        if token.type == "heading_open":
            words = tokens[place + 1].content
            slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            anchor = f"{slug}-{slugs.count(slug)}" if slug in slugs else slug
            slugs.append(slug)
            token.attrs["id"] = anchor
            headings.append((token.tag, anchor, words))
    html = markdown.renderer.render(tokens, markdown.options, {})
    return html.replace("<th></th>", "<td></td>"), headings[1:]


def _unlink_other_docs(inline: list[Token]) -> None:
    """The site has no other page of the docs, so a link to one keeps only its words."""
    unlinked = False
    for token in inline:
        if token.type == "link_open":
            unlinked = bool(re.fullmatch(r"[\w./-]+\.md(#.*)?", str(token.attrs["href"])))
        token.hidden = unlinked and token.type in ("link_open", "link_close")


def api_page(links: Links, openapi: dict[str, Any], address: str) -> str:
    """The routes and schemas of an OpenAPI description, which is itself at `address`."""
    schemas = openapi.get("components", {}).get("schemas", {})
    return render(
        "api.html", links, section="API", api=openapi, address=address, schemas=schemas, kind=_kind
    )


def _kind(schema: dict[str, Any]) -> str:
    """A JSON schema in a few words."""
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f'"{value}"' for value in schema["enum"])
    if schema.get("items"):
        return f"list of {_kind(schema['items'])}"
    return str(schema.get("type", "any"))
