import json
import subprocess
import sys
from collections import Counter


def test_a_bot_started_by_hand_says_how_to_run_it(upcard):
    upcard.bot("mine")
    command = [sys.executable, "mine.py"]
    done = subprocess.run(command, cwd=upcard.folder, capture_output=True, text=True)
    assert done.returncode == 2
    assert "upcard league mine.py greedy" in done.stderr


def test_callbacks_hear_of_every_deal_and_match(upcard):
    run = """
        out = open(f"heard-{os.getpid()}", "w", buffering=1)
        upcard.run(
            choose,
            on_deal_end=lambda r: print(f'["deal", {r.points}, {len(r.history)}]', file=out),
            on_match_end=lambda r: print(f'["{r.verdict}", {r.score}, 0]', file=out),
        )
    """
    upcard.run("league", upcard.bot("me", run=run), "greedy", "--matches", "6")
    files = upcard.folder.glob("heard-*")
    heard = Counter(tuple(json.loads(line)) for f in files for line in f.read_text().splitlines())
    expected = Counter()
    for match in upcard.rows("matches", "--deals"):
        seat = match["bots"].index("me")
        expected["win" if match["winner"] == "me" else "loss", match["score"][seat], 0] += 1
        expected.update(("deal", d["points"][seat], len(d["moves"])) for d in match["deals"])
    assert heard == expected
