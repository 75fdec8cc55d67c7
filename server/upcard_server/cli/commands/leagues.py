"""`upcard leagues`: list the stored leagues."""

from __future__ import annotations

from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB, Format
from upcard_server.cli.output import print_data, print_table
from upcard_server.results.rows import LeagueWithSecret
from upcard_server.results.visibility import public_secret
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary, list_leagues


def leagues(db: options.Db = DEFAULT_DB, form: options.FormatOption = Format.TABLE) -> None:
    with Database(db) as database:
        found = list_leagues(database)
        secrets = [public_secret(database, item.league) for item in found]
    if form is Format.TABLE:
        print_table(
            ["id", "name", "started", "games", ">bots", ">matches"],
            (
                [
                    f"L{item.league.id}",
                    item.league.name,
                    f"{item.league.started_at.astimezone():%Y-%m-%d %H:%M}",
                    ", ".join(item.league.games),
                    item.bots,
                    _progress(item),
                ]
                for item in found
            ),
        )
    else:
        rows = (LeagueWithSecret.of(item, secret=s) for item, s in zip(found, secrets, strict=True))
        print_data(rows, LeagueWithSecret.model_fields, form)


def _progress(item: LeagueSummary) -> str:
    part = f"{item.played:,} of {item.scheduled:,}"
    if item.league.abandoned:
        return f"{part}, abandoned"
    return f"{item.played:,}" if item.league.finished_at else part
