"""`upcard reproduce`: give a stored turn to a bot again, for debugging."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.bot import Bot
from upcard_server.bots.params.grid import with_one_value, written
from upcard_server.bots.params.parsing import Params, read_params
from upcard_server.bots.resolve import resolve
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import echo
from upcard_server.cli.paths import with_home
from upcard_server.errors import InputError
from upcard_server.games.supplying import require_same, supplied
from upcard_server.league.settings import read_settings
from upcard_server.referee.recorded_turns import StoredTurn
from upcard_server.replay.reproduce import (
    NewAnswer,
    ask_again,
    ask_saved,
    bot_to_ask,
    save_turn,
    saved_turn,
    stored_turn,
)
from upcard_server.results.matches import find_match
from upcard_server.store.database import Database
from upcard_server.store.matches import read_notes


def reproduce(
    match: Annotated[
        str,
        typer.Argument(
            metavar="MATCH",
            help="An id from `upcard matches`, such as L1-17, or a saved turn's .json file.",
        ),
    ],
    deal: Annotated[
        int | None,
        typer.Option(metavar="N", help="The deal's number, as `upcard replay` shows it."),
    ] = None,
    move: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The move's number in that deal. Default: the forfeited turn."
        ),
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option(
            "--bot",
            metavar="BOT",
            help="The bot to ask. Default: the one that had the turn, from its present files.",
        ),
    ] = None,
    params: options.Params = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Ask no bot, but save the turn, for upcard.load_turn in a test."
        ),
    ] = None,
    force: options.Force = False,
    game: options.GameFiles = None,
    sandbox: options.Sandbox = False,
    python_packages: options.PythonPackages = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """There is no clock, and the bot has the terminal."""
    if save and bot:
        raise InputError("--save only writes the turn, and runs no --bot. Give one of the two.")
    if save and params:
        raise InputError("--save only writes the turn, and takes no --param. Give one of the two.")
    if save and sandbox:
        raise InputError("--save only writes the turn, and runs nothing. Leave out --sandbox.")
    values = read_params(params)
    settings = read_settings(sandbox=sandbox, python_packages=python_packages)
    if force and not save:
        raise InputError("--force is for the file that --save names. Give both, or drop it.")
    if match.lower().endswith(".json"):
        if save or game or sandbox or deal is not None or move is not None:
            raise InputError("a saved turn takes only --bot and --param. The rest are for a match.")
        _ask_saved(Path(match), bot, values)
        return
    save = with_home(save)
    with Database(db) as database:
        plan, found = find_match(database, match)
        require_same(supplied(game), plan.league.specs)
        turn = stored_turn(plan, found, deal, move)
        notes = read_notes(database, plan.league.id, found.record.number)[turn.seat]
        where = f"deal {turn.deal}, move {turn.number}"
        if save:
            save_turn(database, turn, save, force=force)
            echo(f"Saved {where}. In a test: turn = upcard.load_turn({str(save)!r})")
            return
    entry = plan.entries[found.bots[turn.seat]]
    player = bot_to_ask(plan, entry, found.game, bot, db, settings.limits if sandbox else None)
    player = with_one_value(player, values, [entry.family])
    version = "the same version" if player.version == entry.version else "a different version"
    echo(f"Giving {entry.name}'s turn ({where}) to {bot or version}{_with(player)}.", stderr=True)
    if entry.params and not player.params:
        had = f"{entry.name} had {written(entry.params)}"
        echo(f"{had}, but a --bot has its defaults unless you add --param.", stderr=True)
    _print_comparison(turn, notes.get((turn.deal, turn.number), ""), ask_again(player, turn))


def _with(bot: Bot) -> str:
    return f", with {written(dict(bot.params))}" if bot.params else ""


def _ask_saved(path: Path, bot: str | None, params: Params) -> None:
    turn = saved_turn(with_home(path))
    if not bot:
        raise InputError("which bot is to answer the turn? Give --bot BOT.")
    player = with_one_value(resolve(bot, Path.cwd()), params)
    echo(f"Giving the turn ({turn.game}, deal {turn.deal}) to {player.name}.", stderr=True)
    answer = ask_saved(player, turn)
    if answer.fault:
        echo(f"now:  {answer.fault.reason}: {answer.fault.detail}".split("\n")[0])
        _print_note(answer.note)
        echo("This would forfeit the match.", "bold")
        return
    echo(f"now:  {answer.move}, after {answer.timeout_seconds:.3f} s")
    _print_note(answer.note)
    echo(f"The answer is legal, {'but too late' if answer.still_late else 'and in time'}.", "bold")


def _print_comparison(turn: StoredTurn, note: str, answer: NewAnswer) -> None:
    then, now = (
        f"{fault.reason}: {fault.detail}".split("\n")[0] if fault else move
        for move, fault in ((turn.move, turn.forfeit), (answer.move, answer.fault))
    )
    verdict = "The answer has changed." if answer.changed else "The answer is the same."
    if answer.timeout_seconds is not None:
        now = f"{now}, after {answer.timeout_seconds:.3f} s"
    if answer.still_late:
        verdict = "The answer is still too late."
    echo(f"then: {then}")
    _print_note(note)
    echo(f"now:  {now}")
    _print_note(answer.note)
    echo(verdict, "bold")


def _print_note(note: str) -> None:
    if note:
        echo("      note: " + note.replace("\n", "\n            "))
