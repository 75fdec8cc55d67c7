"""Rehearses a competition's last minute: everybody submits at once, some of them badly.

Run `upcard sandbox` first, so that every language can be built.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from upcard_server.bots.bundle import pack
from upcard_server.bots.resolve import resolve
from upcard_server.bots.starters import write_starter
from upcard_server.competition import entrants, state, submissions
from upcard_server.competition.results import host_results
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues
from upcard_server.store.matches import MATCH, read_matches

FORFEITED = MATCH.c.forfeit_reason.is_not(None)
COMPILED = ("go", "typescript", "java", "rust")
LAST_SECONDS = 40
"""From the server's start to the deadline."""
WATCH_SHARE = 0.05
"""Of one core, for measuring memory. With hundreds of processes, it could take a whole one."""

BAD = {
    "syntax": "this is no Python",
    "raises": "1 / 0",
    "illegal": "return '8C'",
    "sleeps": "time.sleep(100)",
    "memory": "bytearray(b'x') * 2_000_000_000",
    "disk": "open('/tmp/big', 'wb').write(bytes(200_000_000))",
    "floods": "print('x' * 20_000)",
    "spins": "once(lambda: subprocess.Popen(['sh', '-c', 'while :; do :; done']))",
    "forks": "once(lambda: subprocess.Popen(['sh', '-c', 'seq 999 | xargs -P0 -n1 sleep']))",
    "hoards": "turn.deal > 2 and kept.append(bytearray(b'x') * 3_000_000)",
}
TEMPLATE = """import subprocess, time, upcard
kept = []
def once(act):
    kept or kept.append(act())
def choose(turn):
    {}
    return turn.legal_moves[0]
upcard.run(choose)
"""


def make_bots(folder: Path, size: int, each: int) -> dict[str, bytes]:
    """Each entrant's zip. No two are alike, so each is built on its own."""
    languages = [language for language in COMPILED for _ in range(each)]
    languages += ["python"] * (size - len(BAD) - len(languages))
    names = []
    for number, language in enumerate(languages):
        names.append(f"good-{language}-{number}")
        write_starter(folder / names[-1], language)
    for kind, body in BAD.items():
        names.append(f"bad-{kind}")
        write_starter(folder / names[-1], "python")
        (folder / names[-1] / "bot.py").write_text(TEMPLATE.format(body))
    for name in names:
        (folder / name / "rehearsal").write_text(uuid.uuid4().hex)
    return {name: pack(resolve(name, folder)) for name in names}


def upload(url: str, token: str | None, data: bytes) -> None:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/zip"}
    request = urllib.request.Request(f"{url}/api/v1/competition/submissions", data, headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        json.load(response)


def memory(server: psutil.Process) -> tuple[int, int]:
    """The server's own proportional set size, and that of all its processes, in MB."""
    sizes = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            sizes.append(process.memory_full_info().pss // 10**6)
    return sizes[0], sum(sizes)


def rehearse(folder: Path, zips: dict[str, bytes], cut: int) -> bool:
    deadline = datetime.now(UTC) + timedelta(seconds=LAST_SECONDS)
    settings = f"deadline = {deadline.isoformat()}\nfinal_cut = {cut}\nfinal_matches = 20\n"
    (folder / "competition.toml").write_text(settings)
    command = [sys.executable, "-m", "upcard_server", "serve", "--competition", "competition.toml"]
    command += ["--port", "0", "--practice-port", "0", "--db", "upcard.db"]
    server = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    try:
        url = re.findall(r"http://\S+", server.stdout.readline())[0]
        with Database(str(folder / "upcard.db")) as db:
            invited = entrants.invite(db, [entrants.Invited(name, "") for name in zips])
            began = time.monotonic()
            with ThreadPoolExecutor(len(zips)) as crowd:
                list(crowd.map(lambda who: upload(url, who.token, zips[who.name]), invited))
            print(f"{len(zips)} uploads at once took {time.monotonic() - began:.1f} s", flush=True)
            peaks, seen, measure_at = (0, 0), set(), 0.0
            while "finished" not in seen:
                time.sleep(1)
                if server.poll() is not None:
                    sys.exit(f"The server has ended. The evidence is in {folder}.")
                if time.monotonic() >= measure_at:
                    before = time.process_time()
                    own, total = memory(server)
                    peaks = max(peaks[0], own), max(peaks[1], total)
                    measure_at = time.monotonic() + (time.process_time() - before) / WATCH_SHARE
                stage: str = state.required(db).phase
                stage = "checked" if stage == "closed" and not submissions.waiting(db) else stage
                if stage not in seen:
                    seen.add(stage)
                    since = (datetime.now(UTC) - deadline).total_seconds()
                    print(f"{since:+6.0f} s from the deadline: {stage}", flush=True)
            print(f"peak memory: {peaks[0]} MB in the server, {peaks[1]} MB with workers and bots")
            return report(db)
    finally:
        server.terminate()
        server.wait()


def report(db: Database) -> bool:
    """Print how everybody fared. Gives whether each good bot was rated and never forfeited."""
    forfeits: Counter[tuple[str, str]] = Counter()
    names = {entrant.id: entrant.name for entrant in entrants.everyone(db)}
    for summary in list_leagues(db):
        print(f"{summary.league.name}: {summary.bots} bots, {summary.played:,} matches")
        owners = entrants.owners(db, summary.league.id)
        for _, bots, record in read_matches(db, summary.league.id, FORFEITED):
            assert record.forfeit
            seat, reason = record.forfeit[:2]
            forfeits[names[owners[bots[seat]]], reason.value] += 1
    sound = True
    for name, row in {row.entrant: row for row in host_results(db)}.items():
        lost = {reason: n for (who, reason), n in forfeits.items() if who == name}
        wronged = not name.startswith("bad-") and (lost or row.elo is None)
        if wronged or name.startswith("bad-"):
            print(f"  {name}: {row.status} {lost or ''} {(row.problem or '')[:90]!r}")
        sound = sound and not wronged
    print("No good bot failed or forfeited." if sound else "A GOOD BOT FAILED OR FORFEITED.")
    return sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=60)
    parser.add_argument("--each", type=int, default=2, help="bots in each language but Python")
    parser.add_argument("--cut", type=int, default=6, help="entrants in the final")
    args = parser.parse_args()
    if args.entrants < (least := len(BAD) + args.each * len(COMPILED)):
        parser.error(f"--entrants must be {least} or more, with the {len(BAD)} bad ones.")
    folder = Path(tempfile.mkdtemp(prefix="upcard-rehearsal-"))
    if not rehearse(folder, make_bots(folder, args.entrants, args.each), args.cut):
        sys.exit(f"The evidence is in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
