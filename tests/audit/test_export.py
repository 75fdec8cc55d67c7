"""The export is written safely, read leniently, and fuzzed."""

import gzip
import json
import random
import sqlite3
from contextlib import closing

import pytest

from upcard_server.audit.export import save_export
from upcard_server.audit.verify import verify_file
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan


def text(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def verdict(tmp_path):
    """Gives "passed", or else the problems or the refusal."""

    def check(data):
        path = tmp_path / "export.txt"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        try:
            report = verify_file(path)
        except InputError as error:
            assert "\n" not in str(error)
            return f"refused: {error}"
        found = [problem for step in report.steps for problem in step.problems]
        assert report.passed != bool(found)
        return "\n".join(found) or "passed"

    return check


def test_lines_are_match_rows_with_a_round_and_hold_no_local_path(played, rows):
    assert str(played.folder) not in text(rows)
    assert [row.pop("round") for row in rows[1:]] == [1] * 8 + [2] * 8
    assert rows[1:] == played.rows("matches", "--deals")


def test_a_failed_export_loses_nothing(copy):
    old = copy.with_name("old.jsonl")
    old.write_text("kept")
    with closing(sqlite3.connect(copy)) as raw, raw:
        raw.execute("UPDATE record SET deals = x'00' WHERE number = 9")
    refusals = {old: "damaged", copy: "is a database", old / "x": "cannot be", old.parent: "not a"}
    with Database(str(copy)) as db:
        for path, words in refusals.items():
            with pytest.raises(InputError, match=words):
                save_export(db, load_plan(db, None), path, force=True)
    assert old.read_text() == "kept"
    assert not list(copy.parent.glob("*.part"))


def test_exports_as_people_pass_them_around_pass(rows, verdict):
    saved = "\n" + text(rows).replace("\n", "\r\n \r\n")
    for data in saved.encode("utf-8-sig"), saved.encode("utf-16"), text(rows).strip().encode():
        assert verdict(data) == verdict(gzip.compress(data)) == "passed"
    assert verdict(text([rows[0] | {"later": 1}, *rows[:0:-1]])) == "passed"


def test_an_export_may_lack_the_fields_that_have_defaults(rows, verdict):
    for entry in rows[0]["entries"]:
        del entry["excluded"]
    assert [row["forfeit"].pop("detail") for row in rows[1:] if row["forfeit"]]
    assert verdict(text(rows)) == "passed"


def test_what_is_no_export_is_refused(rows, verdict):
    for data in b"", b"[]", b"\x1f\x8bjunk", b"\xff\xfe\x00", "[" * 100_000, text(rows[1:]):
        assert "is not a league's export" in verdict(data)
    assert "newer release" in verdict(text([rows[0] | {"version": 3}]))
    assert "newer release" in verdict(text([rows[0] | {"games": ["bridge"]}]))


def test_lines_that_only_a_file_can_have_are_named(rows, verdict):
    assert verdict(text([*rows, rows[4]])) == "L1-4: it is there twice"
    assert "line 18: damaged" in verdict(text(rows) + "{")
    assert "given twice" in verdict(text(rows).replace('"winner"', '"winner": null, "winner"', 1))
    assert "cut short" in verdict(gzip.compress(text(rows).encode())[:-4])


def test_a_small_file_cannot_ask_for_much_work(rows, verdict):
    header, stage = rows[0], rows[0]["stages"][0]
    crowd = [{"name": f"b{n}", "version": "1", "games": ["66"]} for n in range(2000)]
    for change, words in [
        ({"stages": [stage | {"size": 10**8, "rounds": 10**8 // 8}]}, "far too small"),
        ({"stages": [stage | {"rounds": 10**9}]}, "does not come to"),
        ({"stages": [stage | {"rounds": 10**9, "bots": []}]}, "does not come to"),
        ({"entries": crowd, "stages": [stage | {"bots": list(range(2000))}]}, "does not come to"),
        ({"entries": crowd * 6}, "at most 10,020"),
    ]:
        assert words in verdict(text([header | change]))
    assert "commas and brackets" in verdict(text([header, rows[1] | {"x": [{}] * 20_000}]))
    for filler, words in [("\n", "are blank"), ("x\n", "1,000 lines"), ("x", "256,000")]:
        assert words in verdict(gzip.compress((text(rows) + filler * 10**6).encode()))


def places(value):
    for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
        if key != "detail":
            yield value, key
            if isinstance(item, dict | list):
                yield from places(item)


ODD = [None, True, -1, 0, 1, 3, 10**9, 10**30, 0.5, float("nan"), "", "AH", "66", "picky", "\ud800"]
ODD += ["x" * 999, [], [0], [[]], {}, {"bot": "greedy", "reason": "crash"}]


@pytest.mark.parametrize("seed", range(3))
def test_no_changed_value_in_a_match_passes_and_none_crashes(rows, verdict, seed):
    rng = random.Random(seed)
    for _ in range(60):
        row = rng.choice([rows[0], rng.choice(rows[1:])])
        shallow = [(row, key) for key in row]
        holder, key = rng.choice(shallow if rng.random() < 0.3 else list(places(row)))
        old, holder[key] = holder[key], rng.choice(ODD)
        found = verdict(text(rows))
        if row is not rows[0] and repr(old) != repr(holder[key]):
            assert found != "passed", (key, old, holder[key])
        holder[key] = old


@pytest.mark.parametrize("packed", [False, True])
def test_spoilt_bytes_end_in_a_failure_or_a_refusal(rows, verdict, packed):
    rng, whole = random.Random(packed), text(rows).encode()
    whole = gzip.compress(whole, mtime=0) if packed else whole
    for _ in range(60):
        at = rng.randrange(10, len(whole) - 40)
        tail = rng.choice([b"", whole[at + rng.randrange(30) :]])
        assert verdict(whole[:at] + b'"\x00' + rng.randbytes(4) + tail) != "passed"
