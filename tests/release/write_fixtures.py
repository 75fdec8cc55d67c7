"""Has a release write the fixtures that hold later code to it.

Install the release in a virtual environment of its own. Then, from the top of the checkout, with
PostgreSQL and bubblewrap installed:

    .venv/bin/python -m tests.release.write_fixtures VENV/bin/upcard tests/release/COMMIT

A release's folder is never written again: the next release gets one beside it.

| file | holds |
| --- | --- |
| inputs.tar.xz | inputs/ as it was, since stored leagues find their bots by hash |
| sqlite.xz | the leagues below, then a competition in mid-ladder |
| postgres.sql.xz | a league whose process and worker were killed, with its jobs still queued |
| export.jsonl.gz, turn-*.json | an export, and saved turns |
| sdk.tar.xz | the release's `upcard` package |
| proto.tar.xz | its .proto files |
| answers.json.xz | what the release said of all these, and what its unbroken runs gave |
| surface.json | its commands, fields, TOML keys, routes, exit statuses and SDK |
"""

import getpass
import json
import lzma
import os
import re
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests import harness
from tests.harness import wait_for
from tests.postgres import Postgres, _programs, execute
from tests.release.releases import HERE, ask, get, running, serving, set_origin

CLOCK = "--move-time 5m"
ONE_BY_ONE = "--jobs 1 --tables 1"
FINISHED = {
    # An entrant may not have such a name, but a bot in the same database may.
    "L1": f"league greedy 'Ada #3=flaky.py' 'dud=exit 1' --matches 6 --seed spring {CLOCK}",
    "L2": f"duel greedy random --game schnapsen --elo1 100 --seed duel {CLOCK}",
}
STOPPED = {
    "L3": f"league random steady.py --matches 8 --seed stopped {CLOCK} {ONE_BY_ONE}",
    "L4": f"duel steady.py random --game schnapsen --matches 140 --seed 4 {CLOCK} {ONE_BY_ONE}",
    "L5": "league --config precise.toml",
}
LADDER = "L6"
QUEUED = STOPPED["L3"]
TURNS = {"turn-66.json": "L1-1 --deal 1 --move 6", "turn-hurricane.json": "L1-7 --deal 1 --move 9"}
TOML_FILES = ["folder/bot.toml", "precise.toml", "one_game.toml", "cup.toml"]
EXITS = [
    "--version",
    "host --help",
    "verify L1",
    "verify L3",
    f"verify L1 --hash {'0' * 64}",
    "check 'dud=exit 1' --game 66",
    "standings L99",
    "league greedy missing.py",
    "league --no-such-flag",
    "export L3 --out unfinished.jsonl",
    "worker",
]
ROWS = [
    "leagues",
    "standings L1",
    "matches L1 --deals",
    "resume L1",
    "resume L2",
    "rate results.csv",
    "check 'dud=exit 1' --game 66",
    "host invite roster.csv",
    "host results",
]


class Released(harness.FreshUpcard):
    def python(self, *args):
        command = [Path(harness.COMMAND[0]).with_name("python"), *args]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def holding(self, *args):
        """Run a command in which steady.py will hang, and then make the file `held`."""
        (self.folder / "held").unlink(missing_ok=True)
        return running(self, *args, env={**os.environ, "HELD": str(self.folder / "held")})


def play_unbroken(upcard):
    runs = {}
    for league, command in (FINISHED | STOPPED).items():
        result = ask(upcard, f"{command} --format json")
        matches = upcard.rows("matches", league, "--deals")
        runs[league] = {"command": command, "result": result, "matches": matches}
    return runs


def play_and_stop(upcard):
    for command in FINISHED.values():
        ask(upcard, command)
    for command in STOPPED.values():
        with upcard.holding(*shlex.split(command)):
            wait_for((upcard.folder / "held").exists)


def host(upcard, backup):
    """Back the database up in mid-ladder, and let the server play on to the end of that stage."""
    hosting = "--competition", "cup.toml", "--practice-port", 0, "--jobs", 1
    with serving(upcard, *hosting) as site:
        tokens = {row["name"]: row["token"] for row in upcard.rows("host", "invite", "roster.csv")}
        tokens["host"] = re.search(r"up_\w+", (upcard.folder / "serve.log").read_text())[0]

        def submit(name, bot, *more, status=0):
            server = "--server", site.base_url, "--token", tokens[name]
            upcard.run("submit", bot, *server, *more, status=status)

        def ladder():
            return get(site, f"/api/v1/leagues/{LADDER}").json()

        def has_played(name):
            league = ladder()
            entered = name in [entry["name"] for entry in league["entries"]]
            matches = get(site, f"/api/v1/leagues/{LADDER}/matches?size=500").json()["matches"]
            return entered and sum(name in match["bots"] for match in matches)

        submit("Ada", "ada_draft.py")
        wait_for(lambda: has_played("Ada #1") >= 12)
        submit("Ada", "unbuildable", status=1)
        submit("Ada", "ada.py")
        wait_for(lambda: has_played("Ada #3") >= 12)
        submit("Ada Lovelace", "lovelace.py")
        wait_for(lambda: ask(upcard, "logs 'Ada Lovelace #1'"))
        submit("Cy", "greedy", "--no-wait")
        with closing(sqlite3.connect(upcard.folder / "upcard.db")) as source:
            source.execute("VACUUM INTO ?", [str(backup)])
        stopped = upcard.rows("leagues", "--db", backup)[-1]
        assert stopped["played"] < stopped["scheduled"], "the stage had ended: try again"
        wait_for(lambda: ladder()["played"] >= stopped["scheduled"], 200)
    return tokens, upcard.rows("matches", LADDER, "--deals")[: stopped["scheduled"]]


def read_commands(upcard):
    commands = ["leagues", "host results", "resume L1", "resume L2", "matches L1"]
    commands += ["standings L1"]
    commands = [f"{command} --format {form}" for command in commands for form in ("json", "csv")]
    commands += [f"standings {league} --format json" for league in ["L2", "L3", LADDER]]
    commands += [f"matches {league} --deals --format json" for league in [*FINISHED, *STOPPED]]
    commands += [f"matches {LADDER} --deals --format json", "matches L3 --deals --format csv"]
    forfeits = {
        match["forfeit"]["reason"]: match["id"]
        for match in upcard.rows("matches", "L1")
        if match["forfeit"]
    }
    texts = ["logs 'Ada #3' L1", "logs L1-1", f"logs 'Ada #3' {LADDER}", "replay L1-7 --deal 1"]
    texts += ["replay L1-1 --seat greedy", *(f"replay {match}" for match in forfeits.values())]
    return {
        "rows": {command: ask(upcard, command) for command in commands},
        "texts": {command: ask(upcard, command) for command in texts},
    }


def read_api(upcard, tokens):
    paths = ["leagues", "competition", "competition/results", "matches/L1-1", "matches/L3-1"]
    paths += [f"matches/{LADDER}-1", "leagues/L1/matches?bot=1&result=forfeit&game=66&size=3"]
    for league in ("L1", "L2", "L3", LADDER):
        paths += [f"leagues/{league}{end}" for end in ("", "/standings", "/matches", "/bots/1")]
    asked = {"": paths, "host": ["competition/entrants", "competition/host/results"]}
    with serving(upcard) as site:
        ids = {}
        for name in tokens.keys() - {"host"}:
            ids[name] = get(site, "/api/v1/competition/me", tokens[name]).json()["id"]
            ends = "", "/logs", "/forfeits", "/submissions/1"
            asked[name] = [
                "competition/me",
                *(f"competition/entrants/{ids[name]}{e}" for e in ends),
            ]
        api = {
            name: {
                path: get(site, f"/api/v1/{path}", tokens.get(name)).raise_for_status().json()
                for path in paths
            }
            for name, paths in asked.items()
        }
    assert api["Ada"][f"competition/entrants/{ids['Ada']}/forfeits"], "no forfeit: try again"
    return {"api": api, "entrants": ids}


def dump_postgres(upcard):
    with Postgres() as server:
        url = server.new_database()
        with (
            running(upcard, *shlex.split(QUEUED), "--workers", "--db", url) as league,
            upcard.holding("worker", "--jobs", 1, "--db", url) as worker,
        ):
            wait_for((upcard.folder / "held").exists)
            wait_for(lambda: execute(url, "SELECT 1 FROM match"))
            league.kill()
            league.wait()
            execute(url, set_origin("."))
            options = "--no-owner", "--no-privileges", "--inserts"
            dump = subprocess.check_output([_programs() / "pg_dump", *options, url], text=True)
            commands = "leagues --format json", "matches --deals --format json"
            rows = {command: ask(upcard, command, "--db", url) for command in commands}
            statuses = execute(url, "SELECT DISTINCT status FROM procrastinate_jobs")
            assert {status for (status,) in statuses} == {"todo", "doing"}, statuses
            worker.terminate()
    result = ask(upcard, f"{QUEUED} --format json --db unbroken.db")
    matches = upcard.rows("matches", "--deals", "--db", "unbroken.db")
    # Without psql's own commands, any client can load it.
    sql = re.sub(r"(?m)^\\(un)?restrict .*\n", "", dump)
    return sql, {"rows": rows, "result": result, "matches": matches}


def list_surface(upcard):
    surface = json.loads(upcard.python(HERE / "list_surface.py"))
    surface["fields"] = {
        command: list(upcard.rows(*shlex.split(command), status=None)[0]) for command in ROWS
    }
    surface["toml"] = {
        name: list(tomllib.loads((upcard.folder / name).read_text())) for name in TOML_FILES
    }
    surface["exits"] = {c: upcard.run(*shlex.split(c), status=None).returncode for c in EXITS}
    return surface


def write_archive(path, folder, base):
    with tarfile.open(path, "w:xz") as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                member = tarfile.TarInfo(file.relative_to(base).as_posix())
                member.size = file.stat().st_size
                with file.open("rb") as content:
                    archive.addfile(member, content)


def main(command, out, scratch):
    harness.COMMAND[:] = [str(command)]
    os.environ.pop("UPCARD_DB", None)
    os.environ["UPCARD_CACHE"] = str(scratch / "cache")
    unbroken, live, stored, remote = (
        Released(shutil.copytree(HERE / "inputs", scratch / name))
        for name in ("unbroken", "live", "stored", "remote")
    )

    def write(name, data):
        for trace in (scratch, command.parents[1], HERE, Path.home(), f"{getpass.getuser()}@"):
            assert str(trace).encode() not in data, f"{name} holds {trace}"
        assert not re.search(rf"\b{re.escape(socket.gethostname())}\b".encode(), data), name
        (out / name).write_bytes(lzma.compress(data))

    out.mkdir()
    answers = {"unbroken": play_unbroken(unbroken), "stopped": list(STOPPED), "ladder": LADDER}
    play_and_stop(live)
    database = stored.folder / "upcard.db"
    answers["tokens"], answers["unbroken ladder"] = host(live, database)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        for statement in (set_origin("."), "VACUUM", "PRAGMA journal_mode = WAL"):
            connection.execute(statement)
    write("sqlite.xz", database.read_bytes())
    answers |= read_commands(stored) | read_api(stored, answers["tokens"])

    stored.run("export", "L1", "--out", out / "export.jsonl.gz")
    answers["turns"] = {}
    for name, where in TURNS.items():
        stored.run("reproduce", *where.split(), "--save", out / name)
        facts = json.loads(stored.python("describe_turn.py", out / name))
        answers["turns"][name] = {"where": where, "facts": facts}

    sql, answers["postgres"] = dump_postgres(remote)
    write("postgres.sql.xz", sql.encode())
    write("answers.json.xz", json.dumps(answers).encode())
    write_archive(out / "inputs.tar.xz", HERE / "inputs", HERE / "inputs")
    sdk = Path(stored.python("-c", "import upcard; print(upcard.__path__[0])").strip())
    write_archive(out / "sdk.tar.xz", sdk, sdk.parent)
    stored.run("proto", "--out", "p")
    write_archive(out / "proto.tar.xz", stored.folder / "p", stored.folder / "p")
    (out / "surface.json").write_text(json.dumps(list_surface(stored), indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*(Path(argument).absolute() for argument in sys.argv[1:3]), Path(folder))
