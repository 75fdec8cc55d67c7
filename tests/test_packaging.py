"""The built wheels hold what they should, and work away from the checkout."""

import fnmatch
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from upcard import play
from upcard.shipped import NAMES

ROOT = Path(__file__).parent.parent
SHIPPED = {
    "sdk/upcard": "upcard",
    "server/upcard_server": "upcard_server",
    "proto": "upcard_server/data/proto",
    "sample_bots": "upcard_server/data/sample_bots",
}
LITTER = [
    "sample_bots/random/node_modules/package/index.js",
    "sample_bots/random/upcard.db",
    "sdk/upcard/.mypy_cache/cache.json",
    "server/upcard_server/__pycache__/stale.pyc",
]
OFFER = """
import pathlib, sys
from upcard_server.competition.wheel import wheel
pathlib.Path(sys.argv[1]).write_bytes(wheel())
"""
PLAY = """
import upcard.shipped
print(upcard.play("learned", "greedy", seed=1))
print(upcard.shipped.load("learned").__file__)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(project, out):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", out, cwd=project)
    (wheel,) = out.glob("*.whl")
    return wheel


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def requirements(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        lines = message_from_bytes(archive.read(name)).get_all("Requires-Dist")
    needed = [Requirement(line) for line in lines if "extra ==" not in line]
    return {requirement.name: requirement.specifier for requirement in needed}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, with ignored files strewn about as they are after a day's work."""
    copy = tmp_path_factory.mktemp("source")
    for folder in ("sdk", "server", "proto", "sample_bots", "sample_games", "docs"):
        ignore = shutil.ignore_patterns("__pycache__", "node_modules", "target")
        shutil.copytree(ROOT / folder, copy / folder, ignore=ignore)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for name in LITTER:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text("litter")
    run("git", "init", "--quiet", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    return build(source, tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def sdk(source, tmp_path_factory):
    return build(source / "sdk", tmp_path_factory.mktemp("sdk"))


def files_git_would_keep(source, folder):
    listing = run(
        "git", "ls-files", "-z", "--others", "--exclude-from", source / ".gitignore",
        cwd=source / folder,
    )  # fmt: skip
    names = [name for name in listing.split("\0") if (source / folder / name).is_file()]
    return {f"{SHIPPED[folder]}/{name}" for name in names}


def test_wheel_holds_the_code_protocol_and_bots_and_no_ignored_file(source, wheel):
    names = contents(wheel)
    kept = {name for folder in SHIPPED for name in files_git_would_keep(source, folder)}
    # `upcard new` writes the protocol from its one copy.
    kept -= set(fnmatch.filter(kept, "*/sample_bots/*/proto/*"))
    single = ["sample_games/template.py", *(f"docs/{p.name}" for p in source.glob("docs/*.md"))]
    assert names == kept | {f"upcard_server/data/{name}" for name in single}
    assert names >= {
        "upcard/py.typed",
        "upcard/v1/referee_pb2.py",
        "upcard_server/data/proto/upcard/v1/referee.proto",
        "upcard_server/data/sample_bots/random/bot.toml",
    }
    assert not {Path(name).name for name in names} & {Path(name).name for name in LITTER}


def test_the_wheel_that_a_site_offers_is_this_one_and_holds_nothing_of_the_hosts(source, wheel):
    mine = source / "sample_bots/secret/bot.py"
    mine.parent.mkdir()
    mine.write_text("the host's own house bot")
    offered = wheel.with_name("offered.zip")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(source / p) for p in ("sdk", "server"))}
    try:
        run(sys.executable, "-B", "-c", OFFER, offered, env=env)
    finally:
        shutil.rmtree(mine.parent)
    tools = {f"{SHIPPED['proto']}/{name}" for name in ("baseline.binpb", "buf.yaml", "generate.sh")}
    assert contents(offered) == contents(wheel) - tools
    assert requirements(offered) == requirements(wheel)


def test_sdk_wheel_holds_the_sdk_and_the_named_bots_and_needs_only_grpc_and_protobuf(
    source, wheel, sdk
):
    named = tuple(f"{SHIPPED['sample_bots']}/{name}/" for name in NAMES)
    bots = {
        name.replace("upcard_server", "upcard")
        for name in files_git_would_keep(source, "sample_bots")
        if name.startswith(named) and not name.endswith(("bot.toml", ".md", ".gitignore"))
    }
    assert contents(sdk) == files_git_would_keep(source, "sdk/upcard") | bots
    assert requirements(sdk) == {name: requirements(wheel)[name] for name in ("grpcio", "protobuf")}


def test_a_copy_of_the_sdks_folder_builds_without_the_bots(source, tmp_path):
    shutil.copytree(source / "sdk", tmp_path / "sdk")
    names = contents(build(tmp_path / "sdk", tmp_path / "dist"))
    assert "upcard/shipped.py" in names and not any("sample_bots" in name for name in names)


@pytest.mark.parametrize("which", ["wheel", "sdk"])
def test_either_wheel_plays_its_own_copy_of_a_named_bot(which, request, tmp_path):
    with zipfile.ZipFile(request.getfixturevalue(which)) as archive:
        archive.extractall(tmp_path)
    played, file = run(sys.executable, "-c", PLAY, cwd=tmp_path).splitlines()
    assert played == str(play("learned", "greedy", seed=1))
    assert Path(file).is_relative_to(tmp_path.resolve())


@pytest.mark.slow
def test_league_runs_from_the_installed_wheel_in_an_empty_folder(wheel, tmp_path):
    home, empty = tmp_path / "venv", tmp_path / "empty"
    empty.mkdir()
    venv.create(home, symlinks=True)
    python, upcard = home / "bin/python", home / "bin/upcard"
    unset = ("PYTHONPATH", "UPCARD_DB")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    here = {"cwd": empty, "env": env}
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", python)
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, **here)

    # Borrows our dependencies, so that no network is needed. Python does not read the .pth files
    # of a folder that is added this way, so the editable install stays out of reach.
    (packages,) = home.glob("lib/python*/site-packages")
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    (packages / "dependencies.pth").write_text("\n".join(borrowed))
    where = "import upcard, upcard_server; print(upcard.__file__); print(upcard_server.__file__)"
    paths = run(python, "-c", where, **here).splitlines()
    assert [Path(path).parent.parent for path in paths] == [packages, packages]

    rows = json.loads(run(upcard, "league", "--matches", "2", "--format", "json", **here))
    assert {(row["game"], row["bot"]) for row in rows} >= {
        (game, bot) for game in ("66", "hurricane") for bot in ("random", "greedy")
    }
    assert all(row["forfeits"] == 0 and row["wins"] + row["losses"] > 0 for row in rows)
    assert (empty / "upcard.db").is_file()

    run(upcard, "report", "--out", "site", **here)
    assert "Ruling" in (empty / "site/rules.html").read_text()

    run(upcard, "new", "mine", "--lang", "go", **here)
    for name in ("strategy.go", ".gitignore", "proto/upcard/v1/referee.proto"):
        assert (empty / "mine" / name).is_file()
