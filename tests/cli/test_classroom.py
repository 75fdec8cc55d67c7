import csv
import io
import os
import zipfile

import pytest

from tests.harness import Upcard, require, wait_for
from upcard_server.bots.discover import resolve_field, resolve_or_stand_in
from upcard_server.game_spec import GameSpec

BOT = "import upcard\nupcard.run(lambda turn: turn.legal_moves[0])\n"
RUN = 'run = "python bot.py"\n'
MOODLE = "{}_123_assignsubmission_file_/{}"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


GOOD = zipped({"mine/bot.toml": 'name = "champion"\n' + RUN, "mine/bot.py": BOT})
FAILING_BUILD = 'build = "echo a.c:1:1: oops; echo giving up; false"\n' + RUN
CLASS = {
    "adaann_1_11_bot.zip": (GOOD, ""),
    MOODLE.format("Bo Ek", "bot.zip"): (zipped({"player.py": BOT}), ""),
    "cutcy_3_33_bot.zip": (GOOD[:-30], "cannot be unzipped"),
    "dodi_4_44_bot.zip": (zipped({"bot.toml": "run = ["}), "bot.toml"),
    "eked_5_55_bot.zip": (zipped({"bot.toml": FAILING_BUILD}), "status 1: a.c:1:1: oops"),
    "fofay_LATE_6_66_bot.py": ("def (", "at start-up: SyntaxError"),
    "gogil_7_77_essay.pdf": ("%PDF", "not a zip or a .py file"),
}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    require("bwrap")
    upcard = Upcard(tmp_path_factory.mktemp("class"))
    write(upcard.folder / "class", {name: content for name, (content, _) in CLASS.items()})
    options = ["--gauntlet", "champion", "--matches", 2, "--game", 66, "--format", "csv"]
    upcard.csv = upcard.run("league", "class", "--sandbox", *options).stdout
    return upcard


def test_everyone_has_a_row_that_names_their_file_and_any_problem(marked):
    rows = {row["source"]: row for row in csv.DictReader(io.StringIO(marked.csv))}
    assert len(marked.csv.splitlines()) == len(CLASS) + 1
    for name, (_, words) in CLASS.items():
        row = rows[f"class/{name.partition('/')[0]}"]
        assert words in row["problem"]
        assert bool(words) == bool(row["problem"]) == (row["forfeits"] != "0"), row


def test_the_stored_standings_have_null_for_no_problem(marked):
    fine = {row["bot"] for row in marked.rows("standings") if row["problem"] is None}
    assert fine == {"champion", "Bo Ek_123"}


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_moodle_export_is_read_and_found_again_for_resume(tmp_path, as_zip):
    files = {
        MOODLE.format("Ann Å", "bot.zip"): GOOD,
        MOODLE.format("Bo", "mine.py"): BOT,
        MOODLE.format("Bo", "notes.txt"): "",
        MOODLE.format("Cy", "outer.zip"): zipped({"inner.zip": GOOD}),
        MOODLE.format("Di", "a.py"): BOT,
        MOODLE.format("Di", "b.py"): BOT,
    }
    typed = "all.zip" if as_zip else "all"
    write(tmp_path, {typed: zipped(files)} if as_zip else {f"all/{n}": files[n] for n in files})
    field = resolve_field([typed], tmp_path)
    assert [bot.name for bot in field] == ["Ann Å_123", "Bo_123", "Cy_123", "Di_123"]
    assert [bot.problem for bot in field[:3]] == [None] * 3
    assert "which is the bot: a.py, b.py" in field[3].problem
    for bot in field:
        assert resolve_or_stand_in(bot.source, tmp_path, bot.name).version == bot.version


def test_folders_named_for_students_may_each_hold_a_lone_script(tmp_path):
    write(tmp_path, {"all/ann/bot.py": BOT, "all/bo/mine.py": BOT})
    field = resolve_field(["all"], tmp_path)
    assert [(bot.name, bot.problem) for bot in field] == [("ann", None), ("bo", None)]


def test_long_alike_borrowed_and_undecodable_names_are_told_apart(tmp_path):
    long = "x" * 70
    files = {
        f"{long}1.zip": zipped({"bot.toml": RUN}),
        f"{long}2.py": BOT,
        "y.zip": zipped({"bot.toml": 'name = "greedy"\n' + RUN}),
        os.fsdecode(b"z\xe9.py"): BOT,
    }
    write(tmp_path / "all", files)
    field = resolve_field(["all", "greedy"], tmp_path)
    assert [bot.name for bot in field] == ["x" * 64, "x" * 62 + "~2", "y", "z\\udce9", "greedy"]
    for bot in field:
        assert bot.problem is None
        assert (
            resolve_or_stand_in(bot.source.encode().decode(), tmp_path, "a").version == bot.version
        )


def test_an_entry_that_plays_none_of_the_games_stays_in_the_field(tmp_path):
    write(tmp_path, {"all/a.zip": zipped({"bot.toml": 'games = ["66"]\n' + RUN})})
    games = [GameSpec.built_in(name) for name in ("66", "hurricane")]
    (bot,) = resolve_field(["all"], tmp_path, games[1:])
    assert bot.plays(games[1]) and "plays only 66" in bot.problem
    assert resolve_field(["all"], tmp_path, games)[0].problem is None


@pytest.mark.slow
def test_one_slow_pairing_does_not_hold_up_the_other_results(upcard):
    stall = f"""
        try:
            os.mkdir("{upcard.folder}/stalled")
            time.sleep(200)
        except FileExistsError:
            pass
    """
    field = upcard.bot("slow", stall), "random", "other=random"
    options = "--game", "66", "--matches", 2, "--jobs", 2, "--move-time", "5m"
    with upcard.start("league", *field, *options) as league:
        try:
            wait_for((upcard.folder / "stalled").exists)
            wait_for(lambda: len(upcard.rows("matches")) == 5)
        finally:
            league.terminate()
