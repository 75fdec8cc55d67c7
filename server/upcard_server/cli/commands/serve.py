"""`upcard serve`: show leagues in a browser, play against bots there, or host a competition."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from upcard_server.bots.discover import resolve_field
from upcard_server.cli import options
from upcard_server.cli.options import DEFAULT_DB
from upcard_server.cli.output import log
from upcard_server.cli.paths import with_home
from upcard_server.cli.signals import stop_on_signals
from upcard_server.competition.hosting import Hosting
from upcard_server.errors import InputError
from upcard_server.games.supplying import supplied
from upcard_server.network import (
    checked_public_url,
    checked_tls,
    host_and_port,
    is_loopback,
    require_tls_off_loopback,
)
from upcard_server.shipped import YARDSTICKS, names_shipped
from upcard_server.store.database import Database
from upcard_server.store.serve_lock import refuse_if_served
from upcard_server.web.app import create_app
from upcard_server.web.server import listen, run
from upcard_server.workers.local_pool import checked_jobs
from upcard_server.workers.pool import require_workers


def serve(
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. 0.0.0.0 lets other machines in."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, metavar="N", help="The site's port. 0 takes any free one."),
    ] = 8066,
    bot: Annotated[
        list[str] | None,
        typer.Option("--bot", metavar="BOT", help="Another bot to play against. May be repeated."),
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="Another game to play, such as 66:target=11 or ./mine.py. May be repeated.",
        ),
    ] = None,
    competition: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml", help="Host the competition that this file describes. Needs Linux."
        ),
    ] = None,
    encoding: options.Encoding = None,
    practice_port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="The competition's port for `upcard connect`."
        ),
    ] = 8067,
    jobs: options.Jobs = None,
    workers: Annotated[
        bool,
        typer.Option(
            "--workers", help="Let `upcard worker` processes build the bots and play the matches."
        ),
    ] = False,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS, with this PEM certificate.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The certificate's private key.")
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The site's address behind a reverse proxy.")
    ] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    ours = [name for name in (*YARDSTICKS, "expert") if names_shipped(name, Path.cwd())]
    bots = {found.name: found for found in resolve_field([*ours, *(bot or [])], Path.cwd())}
    games = supplied(game)
    tls, hosting = checked_tls(with_home(tls_cert), with_home(tls_key)), None
    public = None if public_url is None else checked_public_url(public_url, bool(competition))
    if competition:
        require_tls_off_loopback(host, tls)
        hosting = Hosting(competition, checked_jobs(jobs), workers, encoding)
    elif workers or jobs:
        if workers:
            require_workers()
        raise InputError("--jobs and --workers are for a competition. Add --competition FILE.")
    with ExitStack() as signals, ExitStack() as stack:
        try:
            listener = stack.enter_context(listen(host, port))
        except InputError:
            # Another port would be no help then.
            if hosting:
                refuse_if_served(db)
            raise
        database = stack.enter_context(Database(db, create=True))
        address, port = listener.getsockname()[:2]
        loopback = is_loopback(address)
        app = create_app(database, list(bots.values()), loopback, bool(hosting), public, games)
        if hosting:
            running = hosting.running(database, address, practice_port, tls, log)
            director = stack.enter_context(running)
            app.state.alive = lambda: director.healthy
            # On loopback, practice too can be reached only through the proxy.
            app.state.practice_port = public.port if public and loopback else hosting.practice_port
        # Only now, so that Ctrl-C can cut a slow set-up short; and until all the rest has ended.
        stop = signals.enter_context(stop_on_signals())
        url = f"{'https' if tls else 'http'}://{host_and_port(address, port)}"
        print(f"Serving on {url}{f' for {public}' if public else ''} (Ctrl-C stops it)", flush=True)
        run(
            app,
            listener,
            tls,
            lambda: stop.is_set() or bool(hosting and hosting.displaced.is_set()),
        )
    raise typer.Exit(stop.status)
