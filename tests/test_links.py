"""Every link in the README and the docs leads to a file, and to a heading in it."""

import re
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tests.harness import ROOT
from upcard_server.web.competition.pages.guides import GUIDES, MOVED
from upcard_server.web.markdown import doc

DOCS = sorted(ROOT.glob("docs/*.md"))


def links(page):
    html = MarkdownIt().enable("table").render(page.read_text("utf-8"))
    return {to for to in re.findall('<(?:a href|img src)="(.*?)"', html) if ":" not in to}


@cache
def anchors(name):
    return {anchor for _, anchor, _ in doc(name, lambda _: None).headings}


def resolves(target, page):
    name, _, anchor = target.partition("#")
    file = (page.parent / name).resolve() if name else page
    if not anchor:
        return file.exists()
    return file in DOCS and anchor in anchors(file.stem)


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS], ids=lambda page: page.stem)
def test_each_link_resolves(page):
    assert [target for target in links(page) if not resolves(target, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / target.partition("#")[0] for target in links(ROOT / "README.md")}
    assert set(DOCS) - linked == set()


def test_the_sites_guides_and_moved_addresses_lead_to_pages():
    for address in [*GUIDES, *MOVED.values()]:
        assert resolves(re.sub("^[^#]*", r"\g<0>.md", address), DOCS[0]), address
