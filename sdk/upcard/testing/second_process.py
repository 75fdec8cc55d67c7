"""Replays deals in new processes, where a set's order and an object's address are not the same."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import warnings
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from upcard.games.base import GameError
from upcard.match import GameArgument
from upcard.plugins.loading import load_game
from upcard.plugins.plugin import Plugin
from upcard.testing.playing import GameCheckError, Line, Player, Sight, Trace, difference, sights

_MARK = "_UPCARD_CHECKING_GAME"
_HASH_SEEDS = ("1", "2")
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from upcard.testing.second_process import main; main(sys.argv[1])"
)
_FIX = (
    "The order of a set, and hash() and id(), change from process to process: use a list, or "
    "sorted(). Nor may a game read the time, or use luck when its file is run."
)


class _Job(NamedTuple):
    module: str
    file: str | None
    """Where the game's class is, if the game is not named by a text."""
    game: bytes
    deals: list[tuple[int, Line]]


class _Replayed(NamedTuple):
    deck: list[str]
    sights: list[tuple[Sight, Sight]]


def is_this_one() -> bool:
    """Whether this is such a process. The game's file, which it runs, may call `check_game`."""
    return _MARK in os.environ


def check(given: GameArgument, player: Player, traces: list[Trace]) -> None:
    """Raise if another process sees any of the deals otherwise."""
    job = _job(given, [(trace.seed, trace.line) for trace in traces])
    if job is None:
        warnings.warn(
            f"{player.game.name} was not replayed in a second process, which could not load it. "
            "Define it at the top level of a file, and give check_game that file's path",
            stacklevel=4,
        )
        return
    for hash_seed in _HASH_SEEDS:
        for trace, again in zip(traces, _run(job, hash_seed, player.game.name), strict=True):
            _compare(player, trace, again)


def _job(given: GameArgument, deals: list[tuple[int, Line]]) -> _Job | None:
    if isinstance(given, str | os.PathLike):
        return _Job("", None, pickle.dumps(os.fspath(given)), deals)
    game = given.own if isinstance(given, Plugin) else given
    module = (game if isinstance(game, type) else type(game)).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or not Path(file).is_file():
        return None
    try:
        return _Job(module, file, pickle.dumps(game), deals)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None


def _run(job: _Job, hash_seed: str, name: str) -> list[_Replayed]:
    with TemporaryDirectory() as folder:
        # A file, since the game may print.
        path = Path(folder, "deals")
        path.write_bytes(pickle.dumps(job))
        done = subprocess.run(
            [sys.executable, "-c", _START, str(path), *sys.path],
            env=os.environ | {"PYTHONHASHSEED": hash_seed, _MARK: "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        answer = pickle.loads(path.read_bytes())
    if not isinstance(answer, list):
        said = done.stderr.strip().rpartition("\n")[2]
        raise GameCheckError(f"the game {name} does not replay in a new process: {said}\n{_FIX}")
    return answer


def _compare(player: Player, trace: Trace, again: _Replayed) -> None:
    if again.deck != trace.line.deck:
        what = "does not replay: in a new process, the same seed gave another deck."
        raise player.fault(what, trace.line.until(0), _FIX, f"  there:  {' '.join(again.deck)}")
    for step, (here, there) in enumerate(zip(trace.steps, again.sights, strict=True)):
        if here.sights != there:
            part, first, second = difference(here.sights, there)
            what = f"does not replay: {part} changed in a new process."
            details = f"  here:   {first}", f"  there:  {second}"
            raise player.fault(what, trace.line.until(step), _FIX, *details)


def main(path: str) -> None:
    """In the new process: replace the job in the file with what its deals show."""
    job: _Job = pickle.loads(Path(path).read_bytes())
    if job.file and (job.module == "__main__" or job.module not in sys.modules):
        # Under another name, a script skips its `if __name__ == "__main__"`.
        spec = spec_from_file_location(job.module.replace("__main__", "__game__"), job.file)
        assert spec and spec.loader
        module = sys.modules[job.module] = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
    try:
        player = Player(load_game(pickle.loads(job.game)), Random(0))
        replayed = [_replay(player, seed, line) for seed, line in job.deals]
    except GameError as error:
        sys.exit(str(error))
    Path(path).write_bytes(pickle.dumps(replayed))


def _replay(player: Player, seed: int, line: Line) -> _Replayed:
    state = player.deal(line)
    seen = [sights(state)]
    for move in line.moves:
        player.apply(state, move)
        seen.append(sights(state))
    return _Replayed(player.draw(seed), seen)
