"""Times the whole of `upcard rate` on a million results, against only parsing them with `csv`.

Run it on an idle machine: .venv/bin/python benchmarks/rate_speed.py
"""

import csv
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

PLAYERS, RESULTS = 1000, 1_000_000


def write_results(path: Path) -> None:
    rng = np.random.default_rng(1)
    strength = rng.normal(size=PLAYERS)
    first = rng.integers(PLAYERS, size=RESULTS)
    second = (first + rng.integers(1, PLAYERS, size=RESULTS)) % PLAYERS
    won = rng.logistic(size=RESULTS) < strength[first] - strength[second]
    rows = zip(first.tolist(), second.tolist(), won.tolist(), strict=True)
    with path.open("w") as file:
        file.write("first,second,first_score\n")
        file.writelines(f"player {a},player {b},{score:d}\n" for a, b, score in rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.csv")
        write_results(path)
        start = process_time()
        with path.open(newline="") as file:
            rows = sum(1 for _ in csv.reader(file)) - 1
        baseline, start = process_time() - start, perf_counter()
        command = [sys.executable, "-m", "upcard_server", "rate", str(path), "--format", "csv"]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        elapsed = perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{len(printed.splitlines()) - 1:,} players and {rows:,} results in {elapsed:.1f} s")
    print(f"{cpu:.1f} s of CPU, {cpu / baseline:.0f} times that of parsing alone")


if __name__ == "__main__":
    main()
