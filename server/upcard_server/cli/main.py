"""The `upcard` command: its subcommands, and how it ends."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from importlib import import_module
from inspect import getdoc
from typing import Annotated, NoReturn

import typer

from upcard.games.base import GameError
from upcard_server.cli.streams import set_up_streams
from upcard_server.errors import InputError, RefereeError
from upcard_server.locations import may_hold_password
from upcard_server.text import printable

BAD_INPUT = 2
OUR_FAULT = 3

COMMANDS = {
    "league": "Play every bot against every other, and print the standings.",
    "duel": "Play two bots until it is clear whether NEW is better than OLD.",
    "diff": "Give the same turns to NEW and OLD, and show where they disagree.",
    "resume": "Go on with a stopped league or duel, or add bots to a league.",
    "abandon": "Close an unfinished league.",
    "standings": "Print a league's standings.",
    "matches": "List a league's matches, in schedule order.",
    "moves": "Print a row for each move of a league or an export.",
    "leagues": "List the stored leagues.",
    "rate": "Print standings for results that were played elsewhere.",
    "replay": "Print a match move by move, and any forfeit's evidence.",
    "logs": "Show what a bot printed while it played.",
    "reproduce": "Give a stored turn to a bot again, for debugging.",
    "listen": "Wait for a bot that you start in an IDE or a debugger, and play it.",
    "serve": "Show leagues in a browser, play against bots there, or host a competition.",
    "worker": "Build bots and play matches for the leagues in a PostgreSQL database.",
    "check": "Test a bot against the protocol, and say what to fix.",
    "submit": "Send a bot to a competition, and follow its check.",
    "connect": "Play unrated matches against a competition's house bots.",
    "verify": "Check a league's secret, decks, moves and ratings.",
    "export": "Write a finished league to one file that anyone can verify.",
    "report": "Write a league's pages as a static site.",
    "sandbox": "Check the sandbox, and fetch the packages that builds in it may use.",
    "new": "Write a working bot to start from.",
    "new-game": "Write a working game, and its test, to start from.",
    "games": "List the games, or the options of those that you name.",
    "proto": "Write the protocol's .proto files, for a bot in any language.",
    "host": "Manage a competition's entrants, and get its results.",
}
"""Each is the function, or the group, of that name in the file of that name in `commands/`."""


def create_app(loaded: Collection[str] = COMMANDS) -> typer.Typer:
    """The command line. Commands that are not `loaded` are only listed, and cost no imports."""
    app = typer.Typer(
        help="Pit card-game bots against each other. To see it work: upcard league",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_root)
    for name, summary in COMMANDS.items():
        if name not in loaded:
            app.command(name, help=summary)(lambda: None)
            continue
        word = name.replace("-", "_")
        command = getattr(import_module(f"upcard_server.cli.commands.{word}"), word)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=f"{summary}\n\n{getdoc(command) or ''}")(command)
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from upcard import __version__

        print(f"upcard {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _fail(message: str, status: int) -> NoReturn:
    # An address that was typed in the wrong place may be quoted in the message.
    for word in filter(may_hold_password, sys.argv[1:]):
        message = message.replace(word, "URL")
    print(f"upcard: {printable(message)}", file=sys.stderr)
    sys.exit(status)


def _why_invalid(error: typer.BadParameter) -> str:
    """Where Typer has Pydantic read a value, it passes on words that are meant for programmers."""
    match getattr(error.__cause__, "errors", list)():
        case [{"type": "value_error", "ctx": {"error": cause}}, *_]:
            return str(cause)
        case [{"type": "int_parsing", "input": typed}, *_]:
            return f"{typed!r:.60} is not a valid integer"
        case [{"type": "float_parsing", "input": typed}, *_]:
            return f"{typed!r:.60} is not a valid number"
    return error.message


def main() -> None:
    """Run the command, and turn each kind of error into a message and an exit status."""
    set_up_streams()
    try:
        app = create_app([word for word in sys.argv[1:] if not word.startswith("-")][:1])
        # Typer would take a seed, a name or a password for a wildcard or a variable.
        status = app(standalone_mode=False, prog_name="upcard", windows_expand_args=False)
        sys.stdout.flush()
    except (InputError, GameError) as error:
        _fail(str(error), BAD_INPUT)
    except RefereeError as error:
        ours = (
            "a fault in Upcard itself, for which no bot was charged. Finished matches are stored."
        )
        _fail(f"{ours}\n{error}", OUR_FAULT)
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "upcard")
        if isinstance(error, typer.BadParameter):
            error.message = _why_invalid(error)
        words = getattr(error, "format_message", error.__str__)()
        _fail(f"{words.rstrip('.')}. See `{where} --help`.".replace("?.", "?"), BAD_INPUT)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except BrokenPipeError:
        # As in `upcard matches | head`. Python would try the pipe again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}.", BAD_INPUT)
    sys.exit(status if isinstance(status, int) else 0)
