"""Each kind of tampering is named, in a database and in an export alike."""

import json
import sqlite3
import zlib
from contextlib import closing

import pytest

from upcard_server.audit.export import save_export
from upcard_server.audit.verify import verify_database, verify_file
from upcard_server.referee.decks import secret_hash
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan

OTHER = bytes(32)


def sql(script):
    return lambda db: db.executescript(script)


def match(change, number=1):
    return sql(f"UPDATE match SET {change} WHERE number = {number}")


def deals(change, number=1):
    """A stored deal is its dealer, deck, seats, moves and points."""

    def edit(db):
        (blob,) = db.execute("SELECT deals FROM record WHERE number = ?", [number]).fetchone()
        stored = json.loads(zlib.decompress(blob))
        change(stored)
        blob = zlib.compress(json.dumps(stored).encode())
        db.execute("UPDATE record SET deals = ? WHERE number = ?", [blob, number])

    return edit


def first_deal(field, change):
    return deals(lambda stored: stored[0].__setitem__(field, change(stored[0][field])))


def spoil(path, edit):
    with closing(sqlite3.connect(path)) as db, db:
        edit(db)


def problems(report):
    assert not report.passed
    return "\n".join(f"{step.name}: {text}" for step in report.steps for text in step.problems)


# Match 1 is random against greedy at 66, and match 3 is random against picky, who forfeits.
TAMPERING = {
    "secret: the secret's hash": sql(f"UPDATE league SET secret = x'{OTHER.hex()}'"),
    "decks: L1-1: the deck of deal 1": first_deal(1, lambda d: " ".join(d.split()[::-1])),
    "decks: L1-1: deal 1 should be dealt": first_deal(0, lambda seat: 1 - seat),
    "moves: L1-1: deal 1, move 1: it was seat": first_deal(2, lambda s: [1 - s[0], *s[1:]]),
    "moves: L1-1: deal 1, move 2: ": first_deal(3, lambda m: [m[0], m[0], *m[2:]]),
    "moves: L1-1: deal 1, move 1: ": first_deal(3, lambda m: ["pass?", *m[1:]]),
    "moves: L1-1: deal 1 scores": first_deal(4, lambda _: [9, 9]),
    "deal 1 stops before its end": deals(lambda d: (d[0][2].pop(), d[0][3].pop())),
    "moves: L1-1: it stops at": deals(list.pop),
    "comes after the match was over": deals(lambda d: d.append(d[0])),
    "moves: L1-1: the score is": match("score0 = score0 + 1"),
    "moves: L1-1: the winner is": match("winner = 1 - winner"),
    "moves: L1-1: it has": match("moves0 = moves0 + 1"),
    "L1-1: it was played to its end": match("forfeit_seat = 0, forfeit_reason = 'timeout'"),
    "moves: L1-3: the winner is random, not picky": match("winner = 1", 3),
    "moves: L1-3: deal 1 stops": match("forfeit_seat = NULL, forfeit_reason = NULL", 3),
    "L1-3: the deal in which it was forfeited is missing": deals(list.clear, 3),
    "schedule: L1-2: it is missing": sql("DELETE FROM match WHERE number = 2"),
    "schedule: L1-99: it is not in the schedule": sql(
        "UPDATE match SET number = 99 WHERE number = 2;"
        "UPDATE record SET number = 99 WHERE number = 2"
    ),
    "but is 66, round 1, greedy vs random": match("bot0 = bot1, bot1 = bot0"),
    "but is 66, round 2": match("round = 2"),
    "but is hurricane": match("game = 'hurricane'"),
    "schedule: stage 1 does not come to": sql("UPDATE stage SET size = size - 2"),
    "schedule: stage 1 starts at match 2": sql("UPDATE stage SET first_number = 2"),
    "picky is entered, but is in no stage": sql("UPDATE stage SET bots = '[0, 1]', size = 8"),
    "ratings: random at 66: elo is": sql("UPDATE rating SET elo = elo + 1 WHERE bot = 0"),
    "ratings: picky at 66: forfeits is 8, not 0": sql("UPDATE rating SET forfeits = 0"),
    "ratings: picky at 66: its row is missing": sql("DELETE FROM rating WHERE bot = 2"),
}
DAMAGE = {
    "L1-1: damaged: the record of its deals cannot": sql("UPDATE record SET deals = x'00ff'"),
    "L1-2: damaged: the record of its deals cannot": sql("UPDATE record SET deals = 'text'"),
    "L1-1: damaged: the record of its deals is missing": sql("DELETE FROM record"),
    'L1-3: damaged: "forfeit.reason"': match("forfeit_reason = 'bored'", 3),
    "L1-3: damaged: its forfeit is not": match("forfeit_seat = 5", 3),
    "L1-1: damaged: a bot": match("bot0 = -1"),
    "L1-2: damaged: a bot": match("bot1 = 77", 2),
    "L1-1: damaged: its winner": match("winner = 2"),
    'L1-1: damaged: "score.0"': match("score0 = 'many'"),
    "L1-1: the seats made": match("moves0 = moves0 + 1, moves1 = moves1 - 1"),
    "L1-3: it is forfeited by random, whose turn": match("forfeit_seat = 0, winner = 1", 3),
    "L1-3: the turn of its forfeit cannot": sql("UPDATE record SET forfeit_turn = x'ff'"),
    "a stored rating is damaged": sql("UPDATE rating SET history = '[]'"),
    "a stage cannot be read": sql("UPDATE stage SET bots = '['"),
    "stage 1 has a bot that is not": sql("UPDATE stage SET bots = '[0, 9]'"),
    "an entry is missing": sql("DELETE FROM entry WHERE position = 1"),
}


@pytest.mark.parametrize("words", TAMPERING)
def test_tampering_is_named_in_both_sources(copy, words):
    spoil(copy, TAMPERING[words])
    export = copy.with_name("league.gz")
    with Database(str(copy)) as db:
        assert words in problems(verify_database(db, None))
        save_export(db, load_plan(db, None), export)
    assert words in problems(verify_file(export))


@pytest.mark.parametrize("words", DAMAGE)
def test_a_damaged_row_is_a_named_failure(copy, words):
    spoil(copy, DAMAGE[words])
    with Database(str(copy)) as db:
        assert words in problems(verify_database(db, None))


def test_an_honest_league_passes_and_its_export_needs_no_database(played, rows, upcard):
    stored = played.run("verify", "--hash", rows[0]["secret_hash"].upper()).stdout
    assert stored.count("passed ") == 5
    path = played.folder / "league.jsonl"
    assert upcard.run("verify", path, "--hash", rows[0]["secret_hash"]).stdout == stored
    assert not list(upcard.folder.iterdir())


def test_only_the_published_hash_exposes_a_swap_of_both(copy, rows):
    spoil(copy, sql(f"UPDATE league SET secret=zeroblob(32), secret_hash='{secret_hash(OTHER)}'"))
    with Database(str(copy)) as db:
        assert not verify_database(db, None).secret.failures
        assert "was published" in problems(verify_database(db, None, rows[0]["secret_hash"]))


def test_an_unfinished_league_is_checked_so_far_and_keeps_its_secret(copy, rows, upcard):
    spoil(copy, sql("UPDATE league SET finished_at = NULL; DELETE FROM match WHERE number > 13"))
    out = upcard.run("verify", status=1).stdout
    assert "3 matches missing" in out and "upcard resume L1" in out and "passed   moves" in out
    assert rows[0]["secret"] not in out
    assert "upcard resume L1" in upcard.refusal("export", "--out", "early.jsonl")
    assert all(path.name.startswith("upcard.db") for path in upcard.folder.iterdir())


def test_twenty_problems_are_named_and_names_stay_text(rows, upcard):
    rows[0]["name"] = "\x1b[2J\nVerified."
    extra = [rows[1] | {"id": f"L1-{number}"} for number in range(100, 125)]
    upcard.write("forged", "\n".join(map(json.dumps, rows + extra)))
    out = upcard.run("verify", "forged", status=1).stdout
    assert out.count("not in the schedule") == 20 and "and 5 more" in out
    assert "\x1b" not in out and "\nVerified." not in out
