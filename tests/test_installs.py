"""Upcard works with every dependency at its declared floor, and on conda-forge's newest Python."""

import json
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.harness import ROOT, require, unavailable, wait_for

pytestmark = pytest.mark.slow

LEAGUE = ["league", "greedy", "random", "--matches", "2", "--move-time", "30s", "--format", "json"]
COMPETITION = """
name = "Cup"
games = ["66"]
move_time = "30s"
time_zone = "Europe/Kyiv"
deadline = 2999-01-01
house_bots = ["random"]
"""
ENVIRONMENTS = """
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from upcard import learn

api_test(learn.env("hurricane"))
check_env(learn.gym_env("66", "greedy"))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(home, *options, extras=""):
    python, target = ["--python", home / "bin/python"], f"{ROOT}{extras}"
    run("uv", "pip", "install", *python, "--reinstall-package", "upcard", *options, target)


@pytest.fixture(scope="module")
def floors(tmp_path_factory):
    require("uv")
    if sys.version_info >= (3, 13):
        unavailable("the oldest dependencies have no wheels for this Python")
    home = tmp_path_factory.mktemp("floors")
    run("uv", "venv", "--python", sys.executable, home)
    install(home, "--resolution", "lowest-direct", extras="[learn]")
    return home


@pytest.fixture(scope="module")
def conda(tmp_path_factory):
    require("uv", "micromamba")
    home = tmp_path_factory.mktemp("conda") / "python"
    run("micromamba", "create", "--yes", "--prefix", home, "--channel", "conda-forge", "python")
    install(home)
    return home


class Installed:
    """An install's own `upcard` command, in an empty folder."""

    def __init__(self, home, folder):
        self._program, self.folder = home / "bin/upcard", folder

    def run(self, *args):
        return run(self._program, *args, cwd=self.folder, timeout=120)

    @contextmanager
    def running(self, *args):
        process = subprocess.Popen(
            [self._program, *args], cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        try:
            yield process
        finally:
            process.kill()
            process.communicate()

    def play(self, *args):
        rows = json.loads(self.run(*LEAGUE, *args))
        assert len(rows) >= 4
        assert all(row["forfeits"] == 0 and row["wins"] + row["losses"] > 0 for row in rows)


@pytest.fixture(params=["floors", "conda"])
def installed(request, tmp_path, monkeypatch):
    require("bwrap")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("UPCARD_CACHE", str(tmp_path / "cache"))
    return Installed(request.getfixturevalue(request.param), tmp_path)


def test_every_floor_can_be_installed_with_all_the_others(floors):
    listed = json.loads(run("uv", "pip", "list", "--python", floors, "--format", "json"))
    versions = {package["name"]: Version(package["version"]) for package in listed}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for line in project["dependencies"] + project["optional-dependencies"]["learn"]:
        wanted = Requirement(line)
        lowest = [Version(s.version) for s in wanted.specifier if s.operator in (">=", "==")]
        assert [versions[wanted.name]] == lowest, line


def test_the_environments_pass_the_checks_of_the_oldest_libraries(floors):
    assert "Passed API test" in run(floors / "bin/python", "-c", ENVIRONMENTS)


def test_a_league_is_played_verified_and_served(installed):
    installed.play()
    installed.run("export", "--out", "league.jsonl")
    installed.run("verify", "league.jsonl")
    with installed.running("serve", "--port", "0") as server:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=60) as web:
            for path in ("/leagues/L1", "/matches/L1-1", "/api/v1/leagues/L1/standings"):
                assert "greedy" in web.get(path).raise_for_status().text


def test_a_competition_checks_its_house_bot_and_an_upload_in_the_sandbox(installed):
    (installed.folder / "cup.toml").write_text(COMPETITION)
    (installed.folder / "roster.csv").write_text("name\nada\n")
    ports = ["--port", "0", "--practice-port", "0"]
    with installed.running("serve", "--competition", "cup.toml", *ports) as server:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        (ada,) = json.loads(installed.run("host", "invite", "roster.csv", "--format", "json"))
        installed.run("submit", "greedy", "--server", url, "--token", ada["token"])
        front = httpx.get(url, follow_redirects=True, trust_env=False, timeout=60)
        assert "Cup" in front.raise_for_status().text
        matches = wait_for(lambda: ladder_matches(installed), 120, pause=2)
    assert not any(match["forfeit"] for match in matches)


def ladder_matches(installed):
    """It has none until both bots have passed their checks."""
    leagues = json.loads(installed.run("leagues", "--format", "json"))
    return leagues and json.loads(installed.run("matches", "--format", "json"))


def test_a_worker_plays_a_sandboxed_league(installed, postgres_url):
    with installed.running("worker", "--db", postgres_url):
        installed.play("--sandbox", "--workers", "--db", postgres_url)
