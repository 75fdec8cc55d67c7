"""What the next release will promise of the SDK: all that is taught, and no more than is meant."""

import ast
import json
import re

import pytest

from tests.harness import ROOT
from tests.release.list_surface import sdk
from tests.release.releases import HERE


@pytest.fixture(scope="module")
def public():
    return set(sdk(everything=False))


def used_in(text):
    for module, names in re.findall(r"^ *from (upcard[\w.]*) import (\([^)]*\)|.*)", text, re.M):
        imported = ast.parse(f"from {module} import {names}").body[0]
        yield from (f"{module}.{alias.name}" for alias in imported.names)
    yield from re.findall(r"\b(upcard(?:\.\w+)+)\(", text)


def test_the_guides_and_samples_use_only_public_names(public):
    releases = [json.loads(path.read_text())["sdk"] for path in HERE.glob("*/surface.json")]
    patterns = "README.md", "docs/*.md", "sample_bots/*/*.py", "sample_games/**/*.py"
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    used = {name for path in files for name in used_in(path.read_text(encoding="utf-8"))}
    assert {"upcard.run", "upcard.testing.check_game"} <= used
    assert not used - public.union(*releases)


def test_what_serves_the_referee_is_not_promised(public):
    assert {"upcard.Match.play", "upcard.Game.deal", "upcard.learn.Decision.take"} <= public
    assert not [name for name in public if name.startswith(("upcard.wire", "upcard.plugins"))]
    assert not [name for name in public if name.endswith((".teller", ".max_moves", ".spell"))]
