"""A league of house rules or of a plug-in game can be verified by somebody else."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.harness import ROOT, Upcard

GAMES = ROOT / "tests/plugins/games"
BOTS = "random", "other=random", "--matches", 2, "--jobs", 1


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("host"))
    shutil.copy(GAMES / "sealed.py", upcard.folder)
    upcard.write("l.toml", 'games = ["long"]\n[house_rules]\nlong = "66:target=11,must_beat=yes"')
    upcard.run("league", *BOTS, "--config", "l.toml", "--name", "house")
    upcard.run("league", *BOTS, "--game", "sealed.py:deals=50", "--name", "plugin")
    for name in ("house", "plugin"):
        upcard.run("export", name, "--out", f"{name}.jsonl")
    return upcard


@pytest.fixture
def stranger(host, tmp_path, monkeypatch):
    """Has the host's exports and database, but neither its game nor its cache."""
    for name in ("house.jsonl", "plugin.jsonl", "upcard.db"):
        shutil.copy(host.folder / name, tmp_path)
    monkeypatch.setenv("UPCARD_CACHE", str(tmp_path / "cache"))
    return Upcard(tmp_path)


def edit_rules(upcard, name, /, **changes):
    header, *matches = (upcard.folder / name).read_text().splitlines()
    fields = json.loads(header)
    fields["rules"][0] |= changes
    upcard.write(name, "\n".join([json.dumps(fields), *matches]))


def test_house_rules_verify_on_a_stock_install_and_are_stated(stranger):
    report = stranger.run("verify", "house.jsonl").stdout
    assert "Rules of long: 66, with target=11,must_beat=true" in report


def test_matches_fail_under_other_options(stranger):
    edit_rules(stranger, "house.jsonl", options={"target": 3, "must_beat": True})
    assert "after the match was over" in stranger.run("verify", "house.jsonl", status=1).stdout


@pytest.mark.parametrize("name", ["66", "66:target=7"])
def test_house_rules_cannot_pass_for_other_rules(stranger, name):
    edit_rules(stranger, "house.jsonl", name=name)
    assert "its name is that of other rules" in stranger.refusal("verify", "house.jsonl")


def test_without_the_game_the_standings_show_and_the_rest_says_what_to_get(stranger):
    assert len(stranger.rows("standings", "plugin")) == 2
    assert " to -" in stranger.run("matches", "plugin").stdout
    stranger.run("export", "plugin", "--out", "plugin.jsonl")
    for command in [
        "verify plugin",
        "verify plugin.jsonl",
        "replay L2-1",
        "reproduce L2-1 --move 1",
    ]:
        refusal = stranger.refusal(*command.split())
        assert "sealed.py" in refusal and "--game" in refusal, command


def test_the_games_file_verifies_it_however_it_was_saved(stranger):
    text = (GAMES / "sealed.py").read_text()
    (stranger.folder / "Sealed (1).PY").write_text(text, "utf-8-sig", newline="\r\n")
    report = stranger.run("verify", "plugin.jsonl", "--game", "Sealed (1).PY").stdout
    assert "Rules of sealed:deals=50: sealed from sealed.py, version " in report
    assert "100 deals derived from the secret" in report
    assert "Verified" in stranger.run("verify", "plugin").stdout


def test_another_version_of_the_game_is_refused(stranger):
    stranger.write("sealed.py", (GAMES / "sealed.py").read_text().replace("2, 9", "2, 8"))
    for command in ["verify plugin.jsonl", "resume plugin", "replay L2-1"]:
        refusal = stranger.refusal(*command.split(), "--game", "sealed.py")
        assert "this league has other rules for sealed" in refusal, command


@pytest.mark.parametrize("field", ["source", "version"])
def test_an_export_cannot_make_a_file_run(stranger, field):
    trap = stranger.folder / stranger.write("trap.py", "open('ran', 'w').close()")
    plugin = {"kind": "file", "source": "trap.py", "version": "0" * 64}
    path = str(trap) if field == "source" else "../../trap"
    edit_rules(stranger, "plugin.jsonl", plugin=plugin | {field: path})
    assert "is not on this machine" in stranger.refusal("verify", "plugin.jsonl")
    assert not (stranger.folder / "ran").exists()


def test_a_league_goes_on_with_its_own_rules_once_the_file_is_edited(host, upcard):
    shutil.copy(host.folder / "upcard.db", upcard.folder)
    upcard.write("sealed.py", "raise RuntimeError")
    done = upcard.run("resume", "plugin", "--add", "third=random", "--jobs", 1)
    assert "sealed.py has changed since plugin began" in done.stderr
    assert "6 matches, each there once" in upcard.run("verify", "plugin").stdout


def test_a_database_cannot_make_a_file_run(stranger):
    stranger.write("trap.py", "open('ran', 'w').close()")
    with closing(sqlite3.connect(stranger.folder / "upcard.db")) as db, db:
        db.execute("""UPDATE league SET games = '["trap.py"]', options = '{}'""")
        db.execute("""UPDATE entry SET games = '["trap.py"]'""")
        db.execute("UPDATE match SET game = 'trap.py'")
        db.execute("UPDATE rating SET game = 'trap.py'")
    commands = ["replay L2-1", "reproduce L2-1 --move 1", "verify", "resume --add third=random"]
    for command in commands:
        assert stranger.run(*command.split(), status=None).returncode in (1, 2), command
    stranger.run("report", "--out", "site")
    assert not (stranger.folder / "ran").exists()


def test_options_whose_name_no_export_would_take_are_refused_at_the_start(upcard):
    rules = "    rules = __import__('collections').namedtuple('Rules', 'a b')('', '')\n"
    upcard.write("sealed.py", (GAMES / "sealed.py").read_text() + rules)
    game = f"sealed.py:a={'x' * 100},b={'y' * 100}"
    assert "a short name under house_rules" in upcard.refusal("league", *BOTS, "--game", game)
