"""Reads a guide's files and commands, and takes the steps that several guides share."""

import json
import re
import shlex
import sys

from tests.harness import require, wait_for


def saved_files(page):
    """The name and text of each file that the reader is told to save. No other code is shown."""
    files = re.findall(r"Save\sthis\sas\s`(.+?)`:\n\n```\w+\n(.*?)```", page, re.S)
    assert len(files) == len(re.findall("```(python|toml|csv)", page))
    return files


def typed(page, programs="upcard"):
    """The arguments of each command that the reader is told to run."""
    return [shlex.split(line) for line in re.findall(rf"(?m)^(?:{programs}) (.*)", page)]


def first_ladder_matches(upcard, serve, invite, submit):
    """Host the guide's competition, invite its one entrant, submit, and wait for a match."""
    require("bwrap")
    with upcard.start(*serve, "--port", 0, "--practice-port", 0, stderr=sys.stderr) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            (entrant,) = upcard.rows(*invite)
            actual = {"http://127.0.0.1:8066": url, "TOKEN": entrant["token"]}
            upcard.run(*[actual.get(word, word) for word in submit])

            def matches():
                done = upcard.run("matches", "--db", "cup.db", "--format", "json", status=None)
                return json.loads(done.stdout or "[]")

            return wait_for(matches)
        finally:
            server.terminate()
