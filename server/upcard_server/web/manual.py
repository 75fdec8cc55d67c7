"""The pages that explain: the rules of the games, and the JSON API."""

from __future__ import annotations

from typing import Any

from upcard_server.web.links import Links
from upcard_server.web.markdown import doc
from upcard_server.web.render import render


def rules_page(links: Links, others: str | None) -> str:
    """The rules, from the one copy in the docs. `others` is the page of any other games."""
    return _page("rules.html", "rules", links, others)


def how_to_play_page(links: Links, others: str | None) -> str:
    """The same for players, with drawn examples."""
    return _page("how_to_play.html", "how-to-play", links, others)


def _page(template: str, name: str, links: Links, others: str | None) -> str:
    page = doc(name, {"rules": links.rules(), "how-to-play": links.how_to_play()}.get)
    return render(template, links, section="Rules", others=others, **page._asdict())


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
