"""The commands that answer "why did I lose?"."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.errors import InputError
from upcard_server.text import printable

if TYPE_CHECKING:
    from upcard_server.league.reproduce import NewAnswer, StoredTurn

MatchArgument = Annotated[
    str, typer.Argument(metavar="MATCH", help="An id from `upcard matches`, such as L1-17.")
]


def replay(
    match: MatchArgument,
    seat: Annotated[
        str | None,
        typer.Option(metavar="0|1|BOT", help="Show only what this seat, or this bot, knew."),
    ] = None,
    deal: Annotated[int | None, typer.Option(metavar="N", help="Show only this deal.")] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Print a match move by move, and any forfeit's evidence."""
    from upcard_server.cli.replay_view import next_command, replay_lines
    from upcard_server.league.history import find_match, find_seat
    from upcard_server.store.database import Database

    with Database(db) as database:
        plan, found = find_match(database, match)
    onlooker = None if seat is None else find_seat(plan, found, seat)
    lines = [*replay_lines(plan, found, onlooker, deal), *next_command(plan, found, onlooker, db)]
    print(printable("\n".join(lines)))


def logs(
    what: Annotated[
        str | None,
        typer.Argument(metavar="BOT|MATCH", help="A bot's name, or a match's id. Default: all."),
    ] = None,
    league: options.LeagueArgument = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Print what a bot printed, sitting by sitting."""
    from upcard_server.cli.output import say
    from upcard_server.league.history import find_logs, match_id
    from upcard_server.store.database import Database

    with Database(db) as database:
        plan, found = find_logs(database, what, league)
        names, silent = plan.names, True
        for log in found:
            ends = dict.fromkeys((log.first_number, log.last_number))
            span = " to ".join(match_id(plan, number) for number in ends)
            against = f"against {names[log.opponent]} at {log.game}"
            say(f"== {names[log.bot]}, in seat {log.seat} {against} ({span})", "bold")
            print(printable(log.text.rstrip("\n")))
            silent = False
    if silent:
        say(
            f"Nothing was printed in {plan.league.name}{f' for {what}' if what else ''}.",
            stderr=True,
        )


def reproduce(
    match: MatchArgument,
    deal: Annotated[int | None, typer.Option(metavar="N", help="As `replay` numbers it.")] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Within the deal. Default: the forfeited turn.")
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option("--bot", metavar="BOT", help="Default: the seat's bot, as it is now."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only write the turn, for upcard.load_turn in a test."),
    ] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Give a stored turn to a bot again, for debugging.

    There is no clock, and the bot has the terminal.
    """
    # The bot is started from this process, after gRPC has been loaded.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    from upcard_server.bots.resolve import resolve
    from upcard_server.bots.sandbox import require_sandbox, sandboxed
    from upcard_server.cli.output import say
    from upcard_server.league.entries import sandbox_of
    from upcard_server.league.history import find_match
    from upcard_server.league.reproduce import as_it_is_now, ask_again, save_turn, stored_turn
    from upcard_server.store.database import Database

    if save and bot:
        raise InputError("--save only writes the turn, and runs no --bot. Give one of the two.")
    with Database(db) as database:
        plan, found = find_match(database, match)
        turn = stored_turn(plan, found, deal, move)
        where = f"deal {turn.message.deal}, move {len(turn.message.history) + 1}"
        if save:
            save_turn(database, turn, save.expanduser())
            say(f"Saved {where}. In a test: turn = upcard.load_turn({str(save)!r})")
            return
    entry = plan.entries[found.bots[turn.seat]]
    player = resolve(bot, Path.cwd()) if bot else as_it_is_now(entry)
    if not player.plays(turn.game):
        raise InputError(f"{player.name} does not play {turn.game}. Give another --bot.")
    if limits := sandbox_of(plan.league):
        require_sandbox(db)
        player = sandboxed(player, limits)
    version = "the same version" if player.version == entry.version else "a different version"
    say(f"Giving {entry.name}'s turn ({where}) to {bot or version}.", stderr=True)
    _print_comparison(turn, ask_again(player, turn))


def _print_comparison(turn: StoredTurn, answer: NewAnswer) -> None:
    from upcard_server.cli.output import say
    from upcard_server.records import Reason

    then, now = (
        f"{fault.reason}: {fault.detail}".split("\n")[0] if fault else move
        for move, fault in ((turn.move, turn.forfeit), (answer.move, answer.fault))
    )
    verdict = "The answer has changed." if answer.changed else "The answer is the same."
    if turn.forfeit and turn.forfeit.reason is Reason.TIMEOUT and answer.seconds is not None:
        now = f"{now}, after {answer.seconds:.3f} s"
        if 1000 * answer.seconds > turn.message.move_time_ms + turn.message.reserve_ms:
            verdict = "The answer is still too late."
    say(f"then: {then}\nnow:  {now}")
    say(verdict, "bold")
