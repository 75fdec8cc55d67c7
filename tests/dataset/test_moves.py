"""`upcard moves`, `read_moves` and the filters of `matches`, on leagues that bots have played."""

import io
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import product
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tests.dataset.conftest import GAMES, SEALED, Reader
from tests.harness import ROOT, Upcard, require
from tests.release.releases import RELEASES
from upcard.data import read_moves
from upcard.v1 import referee_pb2 as pb
from upcard_server.dataset.move_rows import MoveRow
from upcard_server.results.formats import write_csv
from upcard_server.results.selection import chosen_matches, chosen_seats, named_filter
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan

PORT = Path(__file__).with_name("hurricane.mjs")
PAGE = (ROOT / "docs/data.md").read_text()
TEXT = dict.fromkeys(["game", "bot", "opponent", "move"], str)


def listed(matches):
    """Each move of the rows of `matches --deals`."""
    return [
        (
            match["id"],
            number,
            match["bots"][move["seat"]],
            move["move"],
            deal["points"][move["seat"]],
        )
        for match in matches
        for number, deal in enumerate(match["deals"], 1)
        for move in deal["moves"]
    ]


def given(moves):
    return [(row["match"], row["deal"], row["bot"], row["move"], row["points"]) for row in moves]


def test_there_is_a_row_for_every_stored_move(played):
    assert given(played.moves) == listed(played.matches)
    assert {row["game"] for row in played.moves} == set(GAMES)
    matches = {match["id"]: match for match in played.matches}
    for row in played.moves:
        match, seat = matches[row["match"]], row["seat"]
        results = {row["bot"]: "win", None: "draw", row["opponent"]: "loss"}
        assert row["result"] == results[match["winner"]]
        for who, own in ((seat, ""), (1 - seat, "opponent_")):
            points = [deal["points"][who] for deal in match["deals"]]
            assert row[f"{own}score"] == sum(points[: row["deal"] - 1])
            assert row[f"{own}points"] == points[row["deal"] - 1]
            assert row[f"{own}final_score"] == match["score"][who]


def test_a_forfeit_leaves_its_last_deal_unfinished(played):
    forfeited = [row for row in played.moves if row["match"] == "L1-2"]
    states = {(row["deal"], row["deal_finished"], row["forfeit"]) for row in forfeited}
    assert states == {(1, True, "illegal"), (2, False, "illegal")}
    others = [row for row in played.moves if row not in forfeited]
    assert {(row["deal_finished"], row["forfeit"]) for row in others} == {(True, "none")}


def test_turns_from_an_export_are_those_that_the_bot_was_sent(played, tmp_path, monkeypatch):
    def stored_part(data):
        turn = pb.Turn.FromString(data)
        turn.id = turn.match_id = turn.reserve_ms = 0
        return turn.SerializeToString()

    monkeypatch.chdir(tmp_path)
    (tmp_path / "random.py").write_text("raise SystemExit('a bot of the student')")
    logs = "".join(log.read_text() for log in played.folder.glob("sent-*")).splitlines()
    sent = [(stored_part(bytes.fromhex(a)), b) for a, b in (line.split(" ", 1) for line in logs)]
    read = list(read_moves(played.folder / "league.jsonl", bot="NA"))
    again = [(stored_part(turn._message.SerializeToString()), str(move)) for turn, move, _ in read]
    assert Counter(again) == Counter(sent)
    rows = [row for row in played.moves if row["bot"] == "NA"]
    for (turn, move, outcome), row in zip(read, rows, strict=True):
        assert turn.rng.choice(turn.legal_moves) == move
        assert outcome._asdict().items() <= row.items()
        if row["game"] != "sealed":
            assert sorted(row["hand"].split()) == sorted(map(str, turn.view.hand))
            assert row["stock_size"] == turn.view.stock_size
            assert row["choices"] == len(turn.legal_moves)


def test_a_sealed_bid_stays_sealed_in_the_other_seats_turn(played):
    seconds = [row for row in played.turns if (row["game"], row["number"]) == ("sealed", 2)]
    assert len(seconds) == 8
    for row in seconds:
        assert [entry["move"] for entry in row["turn"]["history"]] == [{"notation": "bid"}]
        assert json.loads(row["turn"]["generic"]["json"])["first_bid"] is None
        assert json.loads(row["view_after"]["generic"]["json"])["first_bid"].startswith("bid ")
        assert row["answer"] == {"notation": row["move"]}


def test_a_turn_is_what_reproduce_saves(played, tmp_path):
    row = next(row for row in played.turns if (row["deal"], row["number"]) == (2, 5))
    played.run("reproduce", row["match"], "--deal", 2, "--move", 5, "--save", tmp_path / "t.json")
    assert json.loads((tmp_path / "t.json").read_text()) == row["turn"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong", "caught"),
    [
        ("", "", None),
        ("must_capture && equal.length", "must_capture && false", "legal moves"),
        ("this.won[this.last]", "this.won[seat]", "view afterwards"),
        ('"7" + suit', '"7H"', "points"),
    ],
)
def test_a_port_to_javascript_agrees_unless_it_has_a_bug(played, tmp_path, right, wrong, caught):
    require("node")
    (tmp_path / "port.mjs").write_text(PORT.read_text().replace(right, wrong))
    lines = [json.dumps(row) for row in played.turns if "hurricane" in row["turn"]]
    command = ["node", tmp_path / "port.mjs"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    if caught:
        assert done.returncode and f"wrong {caught}" in done.stderr
    else:
        assert len(lines) > 300 and done.stdout == f"{len(lines)} moves agree\n", done.stderr


def test_pandas_reads_the_csv_with_no_gap_and_no_formula(played):
    text = played.run("moves", "--format", "csv").stdout
    assert not pd.read_csv(io.StringIO(text)).isna().any(axis=None)
    frame, exact = pd.read_csv(io.StringIO(text), dtype=TEXT), pd.DataFrame(played.moves)
    assert set(frame.bot) == {"'NA", "'-1+1"}
    assert frame.points.min() < 0
    assert {dtype.kind for dtype in frame.dtypes} == {"i", "b", "O"}
    pd.testing.assert_frame_equal(frame.replace({"'NA": "NA", "'-1+1": "-1+1"}), exact)
    lines = pd.read_json(io.StringIO(played.lines), lines=True, dtype=False)
    pd.testing.assert_frame_equal(lines[list(exact)], exact)


def test_no_text_is_a_missing_value_to_pandas():
    from pandas._libs.parsers import STR_NA_VALUES

    text = io.StringIO()
    write_csv(text, [{"n": 1, "bot": name} for name in STR_NA_VALUES], ["n", "bot"], no_gaps=True)
    read = pd.read_csv(io.StringIO(text.getvalue()))
    assert list(read.bot) == [f"'{name}" for name in STR_NA_VALUES]


def test_every_filter_chooses_the_seats_that_it_describes(released):
    def seats(match, game, bot, opponent, result):
        for seat, (own, other) in enumerate([match["bots"], match["bots"][::-1]]):
            results = [None, {own: "win", None: "draw", other: "loss"}[match["winner"]]]
            results += ["forfeit"] * (own == (match["forfeit"] or {}).get("bot"))
            named = bot in (None, own) and opponent in (None, other)
            if named and game in (None, match["game"]) and result in results:
                yield int(match["id"][3:]), seat

    matches = released.rows("matches", "L1")
    results = None, "win", "draw", "loss", "forfeit"
    with Database(str(released.folder / "upcard.db")) as db:
        plan = load_plan(db, "L1")
        for game, bot, opponent, result in product(
            (None, "66"), (None, "dud", "Ada #3"), (None, "greedy"), results
        ):
            wanted = named_filter(plan, game=game, bot=bot, opponent=opponent, result=result)
            found = chosen_matches(db, plan, wanted)
            assert [(m.record.number, seat) for m in found for seat in chosen_seats(wanted, m)] == [
                seat for m in matches for seat in seats(m, game, bot, opponent, result)
            ]


def test_both_commands_take_the_filters_and_matches_gives_times(played):
    filters = "--bot=-1+1", "--opponent", "NA", "--result", "FORFEIT", "--game", "66"
    matches = played.rows("matches", *filters, "--times")
    assert [match["bots"] for match in matches] == [["-1+1", "NA"]]
    assert played.rows("moves", "league.jsonl", *filters) == [
        row for row in played.moves if (row["bot"], row["match"]) == ("-1+1", "L1-2")
    ]
    for match, seat in product(matches, (0, 1)):
        moves = sum((row["match"], row["seat"]) == (match["id"], seat) for row in played.moves)
        total, mean, slowest = (match[f"{key}_ms"][seat] for key in ("total", "mean", "slowest"))
        assert 0 <= mean <= slowest <= total
        forfeited = match["bots"][seat] == "-1+1"
        assert mean == pytest.approx(total / (moves + forfeited), abs=0.001)
    # A match that is never first in a batch is charged nothing, so only sums are sure to be time.
    totals = Counter()
    for match in played.rows("matches", "--times"):
        totals.update(dict(zip(match["bots"], match["total_ms"], strict=True)))
    assert totals["NA"] > 0 and totals["-1+1"] > 0
    assert "mean_ms" not in played.matches[0]
    assert "mean_ms" not in (played.folder / "league.jsonl").read_text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--bot 1+1", 'Did you mean "-1+1"?'),
        ("--bot NA --opponent NA", "no bot plays itself"),
        ("--game chess", "Choose from: 66, hurricane"),
        ("--turns --format csv", "Give jsonl or json"),
    ],
)
def test_bad_input_is_refused_before_any_row(played, words, said):
    assert said in played.refusal("moves", *words.split())


def test_a_closed_pipe_is_quiet(played):
    with played.start("moves", "--turns") as process:
        assert json.loads(process.stdout.readline())["number"] == 1
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_leaving_the_loop_ends_the_command(played):
    before = set(psutil.Process().children())
    for _ in read_moves(db=played.folder / "upcard.db"):
        (command,) = set(psutil.Process().children()) - before
        break
    assert not command.is_running()


def test_the_sdk_alone_uses_the_command_on_the_path(played, monkeypatch):
    monkeypatch.setattr("upcard.data.find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    with pytest.raises(ValueError, match=r'^league-1 has no bot "--help"'):
        next(read_moves(played.folder / "league.jsonl", bot="--help"))
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(RuntimeError, match="needs the `upcard` command"):
        next(read_moves())


def exported(played):
    return [*map(json.loads, (played.folder / "league.jsonl").read_text().splitlines())]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda match: match["deals"][0]["moves"][0].update(move="2C"), "follow the rules"),
        (lambda match: match["deals"][0].update(points=[9, 9]), "follow the rules"),
        (lambda match: match.update(winner=None), "follow the rules"),
        (lambda match: match.update(deals=[]), "follow the rules"),
        (lambda match: match.update(game="./mine.py"), "its game is not in the league"),
    ],
)
def test_an_altered_export_is_an_error_that_names_the_match(played, upcard, spoil, said):
    header, match, *_ = exported(played)
    spoil(match)
    upcard.write("e.jsonl", "\n".join(map(json.dumps, [header, match])))
    error = upcard.run("moves", "e.jsonl", "--format", "csv", status=2).stderr
    assert said in error and "L1-1" in error and len(error.splitlines()) == 1


def test_an_export_never_runs_the_file_that_it_names(played, tmp_path, monkeypatch):
    # This process has the game loaded already.
    upcard = Upcard(tmp_path)
    monkeypatch.setenv("UPCARD_CACHE", str(upcard.folder / "cache"))
    upcard.write("sealed.py", "open('ran', 'w')\n" + SEALED.read_text())
    header, *matches = exported(played)
    sealed = next(match for match in matches if match["game"] == "sealed")
    upcard.write("e.jsonl", "\n".join(map(json.dumps, [header, sealed])))
    assert "add --game with its path" in upcard.refusal("moves", "e.jsonl")
    assert not (upcard.folder / "ran").exists()
    done = upcard.run("moves", "e.jsonl", "--game", SEALED, "--format", "json")
    assert given(json.loads(done.stdout)) == listed([sealed])
    assert f"has 1 match, but its league had {len(matches)}" in done.stderr


@pytest.mark.slow
def test_a_game_that_prints_and_drops_matches_gives_clean_rows(upcard):
    noisy = "    def apply(self, move):\n        print('applied')\n        assert self.prize != 9\n"
    upcard.write("noisy.py", SEALED.read_text().replace("    def apply(self, move):\n", noisy))
    terms = "--game", "./noisy.py", "--matches", 8, "--seed", 1, "--jobs", 1
    assert "dropped" in upcard.run("league", "a=random", "b=random", *terms, status=2).stderr
    upcard.run("abandon", "L1")
    matches = upcard.rows("matches", "--deals")
    assert 0 < len(matches) < 8
    # In a process of its own, since only a real stdout turns a game's prints away.
    assert given(Upcard(upcard.folder).rows("moves")) == listed(matches)


def test_fresh_decks_are_given_during_play_unless_a_seed_repeats_them(played, upcard):
    for file in played.folder.glob("upcard.db*"):
        shutil.copy(file, upcard.folder)
    with closing(sqlite3.connect(upcard.folder / "upcard.db", isolation_level=None)) as db:
        db.execute("UPDATE league SET finished_at = NULL")
        assert len(upcard.rows("moves", "L1", "--game", "sealed")) == 16
        db.executescript(
            "CREATE TEMP TABLE twin AS SELECT * FROM league; UPDATE twin SET id = 2;"
            "INSERT INTO league SELECT * FROM twin"
        )
    assert "(L2) has the same seed" in upcard.refusal("moves", "L1")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The first release's database. L3 was stopped, and its ladder is on mirrored decks."""
    upcard = Reader(tmp_path_factory.mktemp("released"))
    RELEASES[0].restore_sqlite(upcard.folder)
    return upcard


def test_the_released_database_and_export_give_the_same_rows(released):
    rows = released.rows("moves", "L1")
    assert given(rows) == listed(RELEASES[0].answers["rows"]["matches L1 --deals --format json"])
    assert released.rows("moves", RELEASES[0].folder / "export.jsonl.gz") == rows


def test_an_unfinished_league_on_mirrored_decks_is_withheld(released):
    assert "upcard resume L3" in released.refusal("moves", "L3")


def test_a_mirrored_ladder_gives_only_its_complete_stages(released):
    ladder = RELEASES[0].answers["ladder"]
    with closing(sqlite3.connect(released.folder / "upcard.db", isolation_level=None)) as db:
        where = f"WHERE league_id = {ladder[1:]}"
        stored = {n for (n,) in db.execute(f'SELECT number FROM "match" {where}')}
        stages = db.execute(f"SELECT first_number, size FROM stage {where}").fetchall()
    stages = [set(range(first, first + size)) for first, size in stages]
    public = {number for stage in stages if stage <= stored for number in stage}
    assert public and stored - public
    done = released.run("moves", ladder, "--format", "json")
    assert {row["match"] for row in json.loads(done.stdout)} == {f"{ladder}-{n}" for n in public}
    assert f"Left out {len(stored - public)} match" in done.stderr


def test_postgres_gives_the_rows_of_a_league_once_it_is_closed(upcard, postgres_url):
    RELEASES[0].restore_postgres(upcard.folder, postgres_url)
    db = "--db", postgres_url
    assert "is not finished" in upcard.refusal("moves", *db)
    upcard.run("abandon", "L1", *db)
    matches = RELEASES[0].answers["postgres"]["rows"]["matches --deals --format json"]
    read = [{"move": str(move), **o._asdict()} for _, move, o in read_moves(db=postgres_url)]
    assert read and given(read) == listed(matches)
    winner = next(match["winner"] for match in matches if match["winner"])
    won = upcard.rows("matches", "--times", "--bot", winner, "--result", "win", *db)
    assert [m["id"] for m in won] == [m["id"] for m in matches if m["winner"] == winner]


def test_the_page_explains_every_column():
    table = PAGE.partition("### The columns")[2].partition("\n## ")[0]
    named = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", table)))
    assert named == list(MoveRow._fields)


@pytest.mark.slow
def test_the_pages_examples_run(upcard, monkeypatch, capsys):
    monkeypatch.chdir(upcard.folder)
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
        if language == "python":
            exec(code, {})
            assert not re.search(r"^$|(?i:nan)|\[\]", capsys.readouterr().out.strip())
        elif language == "text":
            assert printed.startswith(code)
        else:
            for line in code.splitlines():
                command, _, file = line.partition(" > ")
                printed = upcard.run(*shlex.split(command)[1:]).stdout
                assert printed
                if file:
                    upcard.write(file, printed)
