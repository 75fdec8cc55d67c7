import subprocess

import pytest

from tests.harness import ROOT, Upcard, require
from upcard_server.bots.resolve import resolve
from upcard_server.bots.starters import LANGUAGES

pytestmark = pytest.mark.timeout(700)

LINTERS = {
    "go": 'test -z "$(gofmt -l *.go generate)" && go vet ./...',
    "typescript": "npm run --silent lint",
    "java": "mvn -q -B spotless:check",
    "rust": "cargo fmt --check",
}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """Each starter as a user gets it, built by one league."""
    require("go", "node", "npm", "java", "mvn", "cargo")
    upcard = Upcard(tmp_path_factory.mktemp("starters"))
    for language in LANGUAGES:
        upcard.run("new", f"my {language}", "--lang", language)
    field = [f"my {language}" for language in LANGUAGES] + [ROOT / "sample_bots/python_raw"]
    upcard.standings = upcard.rows("league", *field, "--matches", 2, timeout=680)
    return upcard


@pytest.mark.xdist_group("starters")
class TestEveryLanguage:
    def test_all_play_one_league_with_no_forfeit(self, projects):
        assert [match["forfeit"] for match in projects.rows("matches")] == [None] * 60
        assert {f"my {name}" for name in LANGUAGES} < {row["bot"] for row in projects.standings}

    @pytest.mark.parametrize("language", LANGUAGES)
    def test_it_passes_the_conformance_check(self, projects, language):
        assert "FAILED" not in projects.run("check", f"my {language}").stdout

    @pytest.mark.parametrize("language", LINTERS)
    def test_it_passes_its_linter_and_building_makes_no_new_version(self, projects, language):
        bot = resolve(f"my {language}", projects.folder)
        done = subprocess.run(
            LINTERS[language], shell=True, cwd=bot.directory, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert resolve(str(bot.directory), projects.folder).version == bot.version


def test_no_sample_names_a_package_registry():
    listed = subprocess.run(["git", "ls-files", "sample_bots"], cwd=ROOT, capture_output=True)
    paths = [ROOT / name for name in listed.stdout.decode().splitlines()]
    if not paths:
        pytest.skip("not a git checkout")
    for path in filter(lambda path: path.is_file(), paths):
        assert not any(word in path.read_text() for word in ('"resolved"', "registry+")), path


def test_new_never_overwrites_and_names_the_nearest_language(upcard):
    upcard.write("mine/notes.txt", "keep")
    assert "not an empty folder" in upcard.refusal("new", "mine")
    assert 'Did you mean "rust"?' in upcard.refusal("new", "other", "--lang", "rusty")


def test_proto_writes_the_published_protocol(upcard):
    upcard.run("proto", "--out", "p")
    for path in (ROOT / "proto/upcard/v1").iterdir():
        assert (upcard.folder / "p/upcard/v1" / path.name).read_bytes() == path.read_bytes()
