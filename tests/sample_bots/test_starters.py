import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bots.building import build
from tests.harness import ROOT, Upcard, require
from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.manifest import read_manifest
from upcard_server.bots.prepare import prepare
from upcard_server.bots.process.windows_shell import steps
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.bots.sandbox.toolchains import TOOLCHAINS, package_cache
from upcard_server.bots.sandbox.warm import warm_languages
from upcard_server.bots.starters import LANGUAGES, write_starter
from upcard_server.limits import Limits

pytestmark = pytest.mark.timeout(1300)

LINTERS = {
    "go": 'test -z "$(gofmt -l *.go generate)" && go vet ./...',
    "typescript": "npm run --silent lint",
    # The real Maven, since the package cache has no linter.
    "java": f"{shlex.quote(shutil.which('mvn') or 'mvn')} -q -B spotless:check",
    "rust": "cargo fmt --check",
    "cpp": "clang-format --dry-run --Werror src/*",
}

# Under its language's name a starter is the version that `upcard sandbox` has built already.
NAMES = {language: language for language in LANGUAGES} | {"python": "my python"}
FOLDERS = {language: f"my bots/{name}" for language, name in NAMES.items()}

# Patterns for all that is compiled or installed, and what an edit to the strategy makes again.
REBUILT = {
    "typescript": (["dist/**/*.js", "node_modules/*/package.json"], {"strategy.js", "worker.js"}),
    "java": (["target/classes/**/*.class", "target/lib/*"], {"Main", "Outbox", "Strategy"}),
    "cpp": (["build/**/*.o", "build/stubs/**/*.cc"], {"strategy.cpp.o"}),
}

# Go's standard library and gRPC compile far sooner unoptimised. The flags are kept in the cache's
# `go`, so every later build has them too.
SANDBOX = """
from upcard_server.__main__ import main
from upcard_server.bots.sandbox.toolchains import TOOLCHAINS
TOOLCHAINS["go"].env["GOFLAGS"] += " '-gcflags=all=-N -l -dwarf=false' -ldflags=-w"
main()
"""
# These make short runs of the build tools cheaper, and change nothing that they write.
THRIFT = {"GOGC": "400", "MAVEN_OPTS": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """Each starter as a user gets it, and a warm package cache."""
    require("bwrap", "go", "node", "npm", "java", "mvn", "cargo")
    require("cmake", "grpc_cpp_plugin", "clang-format")
    upcard = Upcard(tmp_path_factory.mktemp("starters"))
    for language in LANGUAGES:
        upcard.run("new", FOLDERS[language], "--lang", language)
    command, env = [sys.executable, "-c", SANDBOX, "sandbox"], os.environ | THRIFT
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    upcard.report = done.stdout
    upcard.scratch = tmp_path_factory.mktemp("t")
    return upcard


@pytest.fixture
def plain(projects, monkeypatch):
    """Outside the sandbox too, builds take their dependencies from that cache."""
    for language in TOOLCHAINS:
        monkeypatch.setenv("PATH", str(package_cache(language) / "bin"), prepend=os.pathsep)
    for name, value in THRIFT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TMPDIR", str(projects.scratch))
    monkeypatch.setenv("CXXFLAGS", "-Werror")
    # Optimising is most of what a Rust build costs, and the one in the sandbox has done that.
    monkeypatch.setenv("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
    return projects


def play_every_language(upcard, *options, games=("66", "hurricane")):
    field = [*FOLDERS.values(), ROOT / "sample_bots/python_raw", "--gauntlet", "go"]
    field += [word for game in games for word in ("--game", game)]
    standings = upcard.rows("league", *field, "--matches", 2, *options, timeout=400)
    assert [match["forfeit"] for match in upcard.rows("matches")] == [None] * 12 * len(games)
    assert set(NAMES.values()) < {row["bot"] for row in standings}


def edit_a_comment(upcard, language):
    """Build after that edit. Gives the bot's directory, and a test of whether a file was made."""
    folder = upcard.folder / FOLDERS[language]
    build(folder)
    strategy = next(path for path in folder.rglob("[Ss]trategy.*") if path.suffix != ".h")
    strategy.write_text(f"// Edited.\n\n{strategy.read_text()}")
    edited = strategy.stat().st_mtime
    return build(folder), lambda path: path.lstat().st_mtime >= edited


@pytest.mark.slow
@pytest.mark.xdist_group("starters")
class TestEveryLanguage:
    def test_the_sandbox_is_ready_for_each(self, projects):
        assert projects.report.splitlines()[1:] == [f"{name}: ready" for name in LANGUAGES]
        assert warm_languages() == list(LANGUAGES)

    def test_all_play_one_league_in_the_sandbox_with_no_forfeit(self, projects):
        play_every_language(projects, "--sandbox")

    def test_all_play_one_league_outside_it_with_no_forfeit_a_plug_in_game_included(self, plain):
        play_every_language(plain, games=("66", "hurricane", ROOT / "tests/plugins/games/kuhn.py"))

    def test_a_sandboxed_build_cannot_alter_the_package_cache(self, projects):
        cache = shlex.quote(str(package_cache("go")))
        build = f"cat {cache}/stamp >/dev/null && echo readable; touch {cache}/layer/mine"
        projects.write("writer/bot.toml", f'run = "true"\nbuild = "{build}"')
        with pytest.raises(BuildFailed, match=r"\nreadable\n.*Read-only file system"):
            asyncio.run(prepare(sandboxed(resolve("writer", projects.folder), Limits())))

    def test_a_sandboxed_build_can_fetch_the_crates_of_every_system(self, projects):
        """The first release's Rust starter does so."""
        projects.write("fetcher/bot.toml", 'run = "true"\nbuild = "cargo fetch"')
        projects.write("fetcher/Cargo.toml", (ROOT / "sample_bots/rust/Cargo.toml").read_text())
        projects.write("fetcher/src/main.rs", "")
        asyncio.run(prepare(sandboxed(resolve("fetcher", projects.folder), Limits())))

    @pytest.mark.parametrize("language", LANGUAGES)
    def test_it_passes_the_conformance_check(self, plain, language, monkeypatch):
        # Java has no epoll, as on macOS and Windows.
        no_native = "-Dio.grpc.netty.shaded.io.netty.transport.noNative=true"
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", no_native)
        assert all(step["passed"] for step in plain.rows("check", FOLDERS[language]))

    @pytest.mark.parametrize("language", REBUILT)
    def test_an_edit_recompiles_neither_the_stubs_nor_the_packages(self, plain, language):
        directory, is_new = edit_a_comment(plain, language)
        patterns, expected = REBUILT[language]
        made = [path for pattern in patterns for path in directory.glob(pattern) if is_new(path)]
        assert {path.name.removesuffix(".class").split("$")[0] for path in made} == expected

    def test_an_edit_recompiles_one_go_package(self, plain):
        _, is_new = edit_a_comment(plain, "go")
        made = filter(is_new, filter(Path.is_file, plain.scratch.glob("upcard-go/*/*-d")))
        assert sum(path.read_bytes().startswith(b"!<arch>") for path in made) == 1

    def test_an_edit_recompiles_one_rust_crate_and_not_its_build_script(self, plain):
        _, is_new = edit_a_comment(plain, "rust")
        made = filter(is_new, plain.scratch.glob("upcard-rust/debug/**/*.d"))
        assert [path.name.split("-")[0] for path in made] == ["bot"]

    @pytest.mark.parametrize("language", LINTERS)
    def test_it_passes_its_linter_and_building_makes_no_new_version(self, plain, language):
        bot = resolve(FOLDERS[language], plain.folder)
        asyncio.run(prepare(bot))
        done = subprocess.run(
            LINTERS[language], shell=True, cwd=bot.directory, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert resolve(str(bot.directory), plain.folder).version == bot.version


@pytest.mark.slow
def test_a_build_with_no_package_cache_says_how_to_get_one(tmp_path, monkeypatch):
    require("bwrap", "go")
    monkeypatch.setenv("UPCARD_CACHE", str(tmp_path / "cache"))
    write_starter(tmp_path / "mine", "go")
    with pytest.raises(BuildFailed, match="must run `upcard sandbox`"):
        asyncio.run(prepare(sandboxed(resolve("mine", tmp_path), Limits())))


def test_sandbox_names_the_nearest_language(upcard):
    assert 'Did you mean "rust"?' in upcard.refusal("sandbox", "--lang", "rusty")


def test_sandbox_takes_a_language_by_the_names_that_new_does(upcard):
    require("bwrap")
    assert upcard.run("sandbox", "--lang", "py").stdout.endswith("python: ready\n")


def test_no_sample_names_a_package_registry():
    listed = subprocess.run(["git", "ls-files", "sample_bots"], cwd=ROOT, capture_output=True)
    paths = [ROOT / name for name in listed.stdout.decode().splitlines()]
    if not paths:
        pytest.skip("not a git checkout")
    for path in filter(lambda path: path.is_file(), paths):
        assert not any(word in path.read_bytes() for word in (b'"resolved"', b"registry+")), path


@pytest.mark.parametrize("language", LANGUAGES)
def test_its_commands_need_no_posix_shell(language):
    manifest = read_manifest(ROOT / "sample_bots" / language, language)
    commands = [manifest.run, manifest.build or "true"]
    for package in (ROOT / "sample_bots" / language).glob("package.json"):
        scripts = json.loads(package.read_text())["scripts"]
        commands += [scripts["build"], scripts["generate"]]
    for command in commands:
        assert steps(command), command
        # A list of paths has ":" between them here, and ";" on Windows.
        assert not re.search(r"/\S*:|:\S*/", command), command


def test_the_repository_has_no_link_for_git_on_windows_to_spoil():
    listed = subprocess.run(["git", "ls-files", "--stage"], cwd=ROOT, capture_output=True)
    if not listed.stdout:
        pytest.skip("not a git checkout")
    assert [line for line in listed.stdout.splitlines() if line.startswith(b"120000")] == []


@pytest.mark.parametrize("language", [name for name in LANGUAGES if name != "python"])
def test_in_a_checkout_it_has_the_protocol_that_its_build_compiles(language):
    copy = ROOT / "sample_bots" / language / "proto/upcard/v1"
    published = {path.name: path.read_bytes() for path in (ROOT / "proto/upcard/v1").iterdir()}
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == published


def test_new_never_overwrites_and_names_the_nearest_language(upcard):
    upcard.write("mine/notes.txt", "keep")
    assert "not an empty folder" in upcard.refusal("new", "mine")
    assert 'Did you mean "rust"?' in upcard.refusal("new", "other", "--lang", "rusty")
    assert "is a shipped bot" in upcard.refusal("new", "search")


@pytest.mark.parametrize("language", ["cpp", "C++", "cxx"])
def test_new_takes_cpp_by_any_of_its_names_and_points_to_the_strategy(upcard, language):
    assert "mine/src/strategy.cpp." in upcard.run("new", "mine", "--lang", language).stdout


@pytest.mark.slow
def test_a_cpp_build_with_no_grpc_says_how_to_install_it(tmp_path):
    require("cmake", "c++")
    write_starter(tmp_path / "mine", "cpp")
    command = ["cmake", "-S", ".", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_gRPC=ON"]
    done = subprocess.run(command, cwd=tmp_path / "mine", capture_output=True, text=True)
    assert done.returncode and "apt install libgrpc++-dev" in done.stderr


def test_proto_writes_the_published_protocol(upcard):
    upcard.run("proto", "--out", "p")
    for path in (ROOT / "proto/upcard/v1").iterdir():
        assert (upcard.folder / "p/upcard/v1" / path.name).read_bytes() == path.read_bytes()
