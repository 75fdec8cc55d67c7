"""The commands that answer "why did I lose?"."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB

MatchArgument = Annotated[
    str, typer.Argument(metavar="MATCH", help="An id from `upcard matches`, such as L1-17.")
]


def replay(
    match: MatchArgument,
    seat: Annotated[
        int | None, typer.Option(min=0, max=1, metavar="0|1", help="Show only what it knew.")
    ] = None,
    deal: Annotated[int | None, typer.Option(metavar="N", help="Show only this deal.")] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Print a match move by move, with the evidence of any forfeit."""
    from upcard_server.cli.output import command
    from upcard_server.cli.replay_view import replay_lines
    from upcard_server.league.history import find_match
    from upcard_server.store.database import Database
    from upcard_server.text import printable

    with Database(db) as database:
        plan, found = find_match(database, match)
    print(printable("\n".join(replay_lines(plan, found, seat, deal))))
    forfeit = found.record.forfeit
    if forfeit and forfeit.turn and seat in (None, forfeit.seat):
        print(printable(f"To give it that turn again: {command(db, 'reproduce', match)}"))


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
    from upcard_server.text import printable

    with Database(db) as database:
        plan, found = find_logs(database, what, league)
        names, silent = plan.names, True
        for log in found:
            span = f"{match_id(plan, log.first_number)} to {match_id(plan, log.last_number)}"
            against = f"against {names[log.opponent]} at {log.game}"
            say(f"== {names[log.bot]}, in seat {log.seat} {against} ({span})", "bold")
            print(printable(log.text.rstrip("\n")))
            silent = False
    if silent:
        say(
            f"Nothing was printed{f' for {what}' if what else ''} in {plan.league.name}.",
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
    """Give a stored turn to a bot again, with no clock and with the terminal attached."""
    import os

    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    from google.protobuf.json_format import MessageToJson

    from upcard_server.bots.resolve import resolve
    from upcard_server.bots.sandbox import require_sandbox, sandboxed
    from upcard_server.cli.output import say
    from upcard_server.league.entries import sandbox_of
    from upcard_server.league.history import find_match
    from upcard_server.league.reproduce import ask_again, stored_turn
    from upcard_server.store.database import Database

    with Database(db) as database:
        plan, found = find_match(database, match)
    turn = stored_turn(plan, found, deal, move)
    where = f"deal {turn.message.deal}, move {len(turn.message.history) + 1}"
    if save:
        save.write_text(MessageToJson(turn.message, preserving_proto_field_name=True) + "\n")
        say(f"Saved {where}. In a test: turn = upcard.load_turn({str(save)!r})")
        return
    entry = plan.entries[found.bots[turn.seat]]
    player = resolve(bot, Path.cwd()) if bot else resolve(entry.source, Path(entry.origin))
    if limits := sandbox_of(plan.league):
        require_sandbox(db)
        player = sandboxed(player, limits)
    version = "the same version" if player.version == entry.version else "a different version"
    say(f"Giving {entry.name}'s turn ({where}) to {player.name}: {version}.", stderr=True)
    answer = ask_again(player, turn)
    for label, played, fault in (
        ("then", turn.move, turn.forfeit),
        ("now", answer.move, answer.fault),
    ):
        say(
            f"{label + ':':<6}"
            + (f"{fault.reason}: {fault.detail.splitlines()[0]}" if fault else str(played))
        )
    say("The answer has changed." if answer.changed else "The answer is the same.", "bold")
