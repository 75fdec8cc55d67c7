"""What a release stored in SQLite, exported or saved reads, verifies and resumes as it did."""

import gzip
import json
import subprocess
import sys

import pytest

from tests.release.releases import ask, assert_same, read_export, with_shared_ranks


@pytest.mark.parametrize("command", ["leagues", "standings", "matches", "resume", "host"])
def test_a_command_gives_the_rows_that_the_release_gave(release, stored, command):
    released = {k: v for k, v in release.answers["rows"].items() if k.split()[0] == command}
    assert released
    assert_same(released, {line: ask(stored, line) for line in released})


def test_logs_and_replays_keep_every_line_in_order(release, stored):
    for command, released in release.answers["texts"].items():
        today = iter(ask(stored, command))
        for line in released:
            assert line in today, command


@pytest.mark.parametrize("league", ["L1", "L2"], ids=["league", "duel"])
def test_what_had_finished_verifies_against_its_published_hash(release, stored, league):
    (row,) = (r for r in release.answers["rows"]["leagues --format json"] if r["id"] == league)
    stored.run("verify", league, "--hash", row["secret_hash"])


@pytest.mark.parametrize(
    "league",
    [
        pytest.param("L3", id="league"),
        pytest.param("L4", id="duel", marks=pytest.mark.slow),
        pytest.param("L5", id="to a precision", marks=pytest.mark.slow),
    ],
)
def test_what_was_stopped_resumes_to_the_matches_of_an_unbroken_run(release, restored, league):
    unbroken = release.answers["unbroken"][league]
    before = release.answers["rows"][f"matches {league} --deals --format json"]
    assert 0 < len(before) < len(unbroken["matches"])
    result = restored.rows("resume", league, "--tables", 64)
    assert_same(unbroken["matches"], restored.rows("matches", league, "--deals"))
    assert_same(with_shared_ranks(unbroken["result"]), result)
    restored.run("verify", league)


def test_an_export_verifies_with_no_database_unless_it_is_altered(release, upcard):
    export = release.folder / "export.jsonl.gz"
    header, *matches = read_export(gzip.decompress(export.read_bytes()))
    upcard.run("verify", export, "--hash", header["secret_hash"])
    matches[0]["deals"][0]["deck"].reverse()
    upcard.write("altered.jsonl", "\n".join(map(json.dumps, [header, *matches])))
    upcard.run("verify", "altered.jsonl", status=1)


def test_exporting_the_league_again_says_the_same(release, stored):
    released = read_export(gzip.decompress((release.folder / "export.jsonl.gz").read_bytes()))
    stored.run("export", "L1", "--out", "today.jsonl")
    assert_same(released, read_export((stored.folder / "today.jsonl").read_bytes()))
    stored.run("verify", "today.jsonl")


def test_a_saved_turn_loads_and_plays_out_as_it_did(release, stored):
    for name, turn in release.answers["turns"].items():
        command = [sys.executable, stored.folder / "describe_turn.py", release.folder / name]
        assert_same(turn["facts"], json.loads(subprocess.check_output(command)))


def test_saving_a_turn_again_says_the_same(release, stored):
    for name, turn in release.answers["turns"].items():
        stored.run("reproduce", *turn["where"].split(), "--save", name)
        assert_same(*(json.loads((at.folder / name).read_text()) for at in (release, stored)))
