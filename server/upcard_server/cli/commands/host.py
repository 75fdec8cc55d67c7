"""`upcard host`: manage a competition's entrants, and get its results."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import echo, print_rows
from upcard_server.cli.paths import with_home
from upcard_server.cli.views.invitations import print_remarks
from upcard_server.cli.views.results import print_results
from upcard_server.competition import announcements, entrants, state
from upcard_server.competition.results import HostResult, host_results
from upcard_server.competition.roster import read_roster
from upcard_server.errors import InputError
from upcard_server.locations import is_path
from upcard_server.store.database import Database

host = typer.Typer(no_args_is_help=False)


Who = Annotated[str, typer.Argument(metavar="ENTRANT", help="An entrant's name or email.")]


@host.command()
def invite(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE.csv",
            help="A table with the columns name and email, or a course site's export.",
        ),
    ],
    name_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING", help="The column of names. Give it twice for first and last names."
        ),
    ] = None,
    email_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The column of emails, or of logins.")
    ] = None,
    db: options.Db = DEFAULT_DB,
    form: options.FormatOption = Format.CSV,
    encoding: options.Encoding = None,
) -> None:
    """Enter the people of a roster, and print each newcomer's token, once."""
    roster = read_roster(with_home(file), encoding, name_column or (), email_column)
    with _opened(db) as database:
        invited, recognition = entrants.invite_roster(database, roster.people)
    print_rows([person._asdict() for person in invited], entrants.Invited._fields, form)
    print_remarks(roster, recognition, db)


@host.command()
def revoke(entrant: Who, db: options.Db = DEFAULT_DB) -> None:
    """Make an entrant's token worthless. Their bot stays in play."""
    with _opened(db) as database:
        found = entrants.find(database, entrant)
        entrants.revoke(database, found.id)
    echo(f"{found.name} has no token now. `upcard host token` gives a new one.")


@host.command()
def token(
    entrant: Annotated[
        str | None,
        typer.Argument(metavar="ENTRANT", help="An entrant's name or email. Default: the host."),
    ] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Print a new token for an entrant or the host. The old one stops working."""
    with _opened(db) as database:
        if entrant is None:
            print(state.reissue_host_token(database))
        else:
            print(entrants.reissue(database, entrants.find(database, entrant).id))


@host.command()
def disqualify(
    entrant: Who,
    undo: Annotated[bool, typer.Option("--undo", help="Put their matches back.")] = False,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Take an entrant's matches out of the ratings."""
    with _opened(db) as database:
        found = entrants.find(database, entrant)
        entrants.set_disqualified(database, found.id, not undo)
    echo(f"{found.name} is {'reinstated' if undo else 'disqualified'}, and the ratings follow.")


@host.command()
def rename(
    entrant: Who,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new name.")],
    db: options.Db = DEFAULT_DB,
) -> None:
    """Change an entrant's name, in past matches too."""
    with _opened(db) as database:
        found = entrants.find(database, entrant)
        name = entrants.rename(database, found.id, name)
    echo(f"{found.name} is now called {name}.")


@host.command()
def remove(
    entrant: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. It cannot be undone.")] = False,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Take an entrant out of every list and result, for good."""
    with _opened(db) as database:
        found = entrants.find(database, entrant)
        if not yes and not found.house:
            raise InputError(
                f"this erases the name, email and token of {found.name}, and takes their matches "
                "out of the ratings for good. Add --yes, or use `upcard host disqualify`, which "
                "can be undone."
            )
        entrants.remove(database, found.id)
    echo(f"{found.name} is removed, and the ratings follow.")


@host.command()
def announce(
    text: Annotated[
        str | None,
        typer.Argument(
            metavar="TEXT", help="What to announce. Default: list the announcements that are shown."
        ),
    ] = None,
    withdraw: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", help="Stop showing the announcement with this number."),
    ] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Show an announcement on the front page and on every entrant's page."""
    with _opened(db) as database:
        state.required(database)
        if withdraw is not None:
            announcements.withdraw(database, withdraw)
        if text is not None:
            announcements.post(database, text)
        shown = announcements.shown(database)
    echo("\n".join(f"{each.id}: {each.text}" for each in shown) or "No announcement is shown.")


@host.command()
def results(db: options.Db = DEFAULT_DB, form: options.FormatOption = Format.TABLE) -> None:
    """Print every entrant's place and rating in each game, or why there is none."""
    with _opened(db) as database:
        finished = state.required(database).phase == "finished"
        rows = host_results(database)
    if form is Format.TABLE:
        print_results(rows, finished=finished)
    else:
        print_rows(rows, HostResult.model_fields, form)


def _opened(location: str) -> Database:
    if is_path(location) and not Path(location).expanduser().exists():
        raise InputError(
            f"{location}: no such database. Run `upcard serve --competition` first, or give --db."
        )
    return Database(location)
