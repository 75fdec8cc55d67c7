"""What each step asks of the bot. A trial says what happened, or raises `Fault`."""

from __future__ import annotations

from statistics import median
from time import monotonic

from upcard.games.base import AnyState
from upcard.games.positions import TurnKind
from upcard_server.check.candidate import MOST_TABLES, Candidate
from upcard_server.check.positions import table_at, table_under_way
from upcard_server.check.tables import CheckTable
from upcard_server.game_spec import GameSpec
from upcard_server.records import Reason
from upcard_server.referee.faults import Fault
from upcard_server.text import count

_MATCH_SECONDS = 5
"""A match is cut short after this long, so that a slow bot's check is short too."""
_BATCH_SECONDS = 8
_FEWEST_TABLES = 4


async def matches(candidate: Candidate, game: GameSpec) -> str:
    """A match from each seat."""
    await candidate.ready(game)
    moves = finished = 0
    for seat in (0, 1):
        table, deadline = candidate.table(game, 1, seat), monotonic() + _MATCH_SECONDS
        while table.reach_bot() and monotonic() < deadline:
            await candidate.ask(table)
            moves += 1
        finished += table.over
        candidate.leave(table)
    cut = "" if finished == 2 else f", cut short at {_MATCH_SECONDS} s"
    return f"{count(moves, 'legal move')} in a match from each seat{cut}"


async def restart(candidate: Candidate, game: GameSpec) -> str:
    """A new process, whose first turn is from the middle of a match."""
    await (candidate.start if candidate.has_played else candidate.ready)(game)
    table = table_under_way(candidate.terms(game), candidate.new_id())
    middle = "deal" if table.match.deals[-1].moves else "match"
    await candidate.ask(table)
    candidate.leave(table)
    return f"a new process took over in the middle of a {middle}"


async def position(candidate: Candidate, game: GameSpec, kind: TurnKind[AnyState]) -> str:
    """One move in each example of a position."""
    await candidate.ready(game)
    choices = []
    for test in kind.tests:
        table = table_at(kind, test, candidate.terms(game), candidate.new_id())
        choices.append(f"{len(table.state.legal_moves()):,}")
        await candidate.ask(table)
        candidate.leave(table)
    return f"chose among {' and then '.join(choices)} legal moves"


async def batches(candidate: Candidate, game: GameSpec) -> str:
    """Many turns in one response: enough that holding the answers back overruns the clock."""
    await candidate.ready(game)
    if candidate.max_tables == 1:
        return "takes one table at a time; a higher max_tables in its hello makes leagues faster"
    clock = (candidate.move_time_ms + candidate.reserve_ms) / 1000
    usual = max(median(candidate.times[game] or [0]), 1e-6)
    fitting = max(int(min(2 * clock, _BATCH_SECONDS) / usual), _FEWEST_TABLES)
    size = min(fitting, candidate.max_tables, MOST_TABLES)
    tables = [_opening(candidate, game, round_) for round_ in range(1, size + 1)]
    try:
        await candidate.ask(*tables)
    except Fault as fault:
        if not candidate.overloaded(fault):
            raise
        # A league would go on with smaller batches. So few turns are never interrupted.
        await candidate.start(game)
        tables = [_opening(candidate, game, round_) for round_ in range(1, _FEWEST_TABLES + 1)]
        await candidate.ask(*tables)
    candidate.leave(*tables)
    shared = ", on a shared clock" if candidate.shares_clock else ""
    return f"answered {len(tables)} turns that were sent together{shared}"


async def unknown_fields(candidate: Candidate, game: GameSpec) -> str:
    """Two matches, so that the strange result of the first comes with a turn to answer."""
    await candidate.ready(game)
    for strange in (True, False):
        table = _opening(candidate, game)
        table.from_the_future = strange
        await candidate.ask(table)
        candidate.leave(table)
    return "ignored fields and enum values that a later release might add"


async def clean_exit(candidate: Candidate, game: GameSpec) -> str:
    """A last move, and a dismissal."""
    await candidate.ready(game)
    await _one_move(candidate, game)
    await candidate.finish()
    return "exited with status 0 when dismissed"


async def unix_socket(candidate: Candidate, game: GameSpec) -> str:
    """A new process, which is given the address of a unix socket."""
    # In the sandbox, every step before this one has been played over one.
    if not candidate.bot.sandbox:
        await candidate.start(game, unix=True)
        await _one_move(candidate, game)
    return "connected to a unix: address and moved"


async def clock(candidate: Candidate) -> str:
    """The slowest move asked alone, and whether the usual pace would last a whole match."""
    move_time, reserve = candidate.move_time_ms / 1000, candidate.reserve_ms / 1000
    slowest = max((seconds for times in candidate.times.values() for seconds in times), default=0)
    summary = (
        f"the slowest answer took {slowest:.3f} s, "
        f"against {move_time:g} s a move and {reserve:g} s of reserve"
    )
    if round(slowest * 1000) > candidate.move_time_ms + candidate.reserve_ms:
        raise Fault(Reason.TIMEOUT, summary)
    for game, times in candidate.times.items():
        usual = median(times or [0])
        if usual > move_time and (usual - move_time) * _match_length(candidate, game) > reserve:
            lasts = count(int(reserve / (usual - move_time)), "move")
            pace = f"at its usual {usual:.3f} s, the reserve lasts {lasts} of a match of {game}"
            raise Fault(Reason.TIMEOUT, f"{summary}; {pace}")
    return summary


def _opening(candidate: Candidate, game: GameSpec, round_: int = 1) -> CheckTable:
    table = candidate.table(game, round_)
    if not table.reach_bot():
        # In this match, only the other seat ever moves.
        table = candidate.table(game, round_, 1)
    return table


async def _one_move(candidate: Candidate, game: GameSpec) -> None:
    table = _opening(candidate, game)
    await candidate.ask(table)
    candidate.leave(table)


def _match_length(candidate: Candidate, game: GameSpec) -> int:
    table, moves = candidate.table(game, 1), 0
    while table.reach_bot():
        table.play()
        moves += 1
    return moves
