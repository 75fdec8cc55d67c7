"""The `upcard` command: its subcommands, and how it ends."""

from __future__ import annotations

import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from upcard_server.cli import (
    audit,
    check,
    connect,
    duel,
    evidence,
    host,
    play,
    rate,
    report,
    results,
    resume,
    sandbox,
    serve,
    starters,
    submit,
    worker,
)
from upcard_server.errors import InputError, RefereeError
from upcard_server.text import printable

BAD_INPUT = 2
OUR_FAULT = 3

app = typer.Typer(
    help="Pit card-game bots against each other. To see it work: upcard league",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    play.league,
    duel.duel,
    resume.resume,
    results.standings,
    results.matches,
    results.leagues,
    rate.rate,
    evidence.replay,
    evidence.logs,
    evidence.reproduce,
    serve.serve,
    worker.worker,
    check.check,
    submit.submit,
    connect.connect,
    audit.verify,
    audit.export,
    report.report,
    sandbox.sandbox,
    starters.new,
    starters.proto,
):
    app.command()(_command)
app.add_typer(host.app, name="host")


@app.callback(invoke_without_command=True)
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
    print(f"upcard: {printable(message)}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    """Run the command, and turn each kind of error into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # An ASCII locale is nearly always one that nobody set.
            encoding = "utf-8" if stream.encoding == "ascii" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = app(standalone_mode=False, prog_name="upcard")
        sys.stdout.flush()
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except RefereeError as error:
        ours = (
            "a fault in Upcard itself, for which no bot was charged. Finished matches are stored."
        )
        _fail(f"{ours}\n{error}", OUR_FAULT)
    except typer.TyperException as error:
        where = getattr(getattr(error, "ctx", None), "command_path", "upcard")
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
