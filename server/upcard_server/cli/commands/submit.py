"""`upcard submit`: send a bot to a competition, and follow its check."""

from __future__ import annotations

import time
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from upcard_server.bots.bundle import packed
from upcard_server.bots.resolve import resolve
from upcard_server.cli.output import echo, print_table
from upcard_server.cli.paths import with_home
from upcard_server.cli.submit_client import Client, Unreachable
from upcard_server.cli.views.bot_files import print_remarks
from upcard_server.errors import InputError
from upcard_server.web.competition.schemas import Competition, EntrantDetail, Submission

_LONGEST_PAUSE = 3.0
_MAX_MISSES = 10


def submit(
    bot: Annotated[
        str | None,
        typer.Argument(
            metavar="BOT",
            help="A .py file, a folder or a zip. Default: list your submissions.",
        ),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="UPCARD_SERVER",
            help="The competition's site, such as https://cards.example.",
        ),
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(
            "--token",
            metavar="TOKEN",
            envvar="UPCARD_TOKEN",
            help="Your token. The variable is safer, since other users of a machine can see a "
            "command's options.",
        ),
    ] = None,
    ca: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The certificate to trust, if the host made their own."),
    ] = None,
    no_wait: Annotated[
        bool,
        typer.Option(
            "--no-wait", help="End once the upload is stored, without waiting for its check."
        ),
    ] = False,
) -> None:
    if not server:
        raise InputError("which competition? Give --server URL, or set UPCARD_SERVER.")
    if not token:
        raise InputError("your token is missing. Give --token, or set UPCARD_TOKEN.")
    client = Client(server, token, with_home(ca))
    data, version = (None, "") if bot is None else _packed(bot)
    me = client.ask("/me", EntrantDetail)
    if data is None:
        _list(me)
        return
    # A server that refuses in mid-upload hangs up, and its reason would be lost.
    if me.refusal:
        raise InputError(me.refusal)
    limit = client.ask("", Competition).upload_mb
    if len(data) > limit * 10**6:
        raise InputError(
            f"{bot} packs to {len(data) / 10**6:.1f} MB, and the limit is {limit} MB. "
            'List what it does not need under "ignore" in its bot.toml.'
        )
    try:
        sent = client.ask("/submissions", Submission, data)
    except Unreachable as error:
        raise InputError(f"{error} With no BOT, `upcard submit` shows if it arrived.") from None
    echo(f"Sent version {sent.number} for {me.name}, with the hash {version[:12]}.")
    if not no_wait:
        _conclude(me, _follow(client, me, sent))
    else:
        echo("With no BOT, `upcard submit` shows how its check went.")


def _packed(typed: str) -> tuple[bytes, str]:
    """The zip, and the hash that the bot in it will have."""
    bot = resolve(typed, Path.cwd())
    data, sent = packed(bot)
    print_remarks(bot)
    return data, sent.version


def _follow(client: Client, me: EntrantDetail, submission: Submission) -> Submission:
    shown, pause, misses = None, 0.2, 0
    path = f"/entrants/{me.id}/submissions/{submission.number}"
    while submission.status in ("queued", "checking"):
        if submission.status != shown:
            shown = submission.status
            echo("Waiting for its turn." if shown == "queued" else "Building and checking.", "dim")
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
        try:
            submission, misses = client.ask(path, Submission), 0
        except Unreachable as error:
            # The server may be restarting.
            misses += 1
            if misses == _MAX_MISSES:
                raise InputError(f"{error} Version {submission.number} is stored there.") from None
    return submission


def _conclude(me: EntrantDetail, submission: Submission) -> None:
    if submission.status == "passed":
        echo(f"Version {submission.number} passed, and is in play.", "bold")
        return
    failed = [step for step in submission.steps if step.passed is False]
    for step in failed:
        echo(f"FAILED  {step.name}", "red")
        echo(indent(f"{step.detail}\nFix: {step.fix}" if step.fix else step.detail, " " * 8))
    if not failed and submission.problem:
        echo(submission.problem, "red")
    kept = f"Version {me.in_play} stays in play." if me.in_play else "You have no bot in play."
    echo(f"Version {submission.number} failed. {kept}", "bold")
    raise typer.Exit(1)


def _list(me: EntrantDetail) -> None:
    if not me.submissions:
        echo(f"{me.name} has submitted nothing yet. `upcard submit BOT` sends a bot.")
        return
    rows = [
        (
            each.number,
            f"{each.submitted.astimezone():%Y-%m-%d %H:%M}",
            "in play" if each.number == me.in_play else each.status,
            (each.version or "")[:12],
            " ".join((each.problem or "").split())[:100],
        )
        for each in me.submissions
    ]
    print_table([">Version", "Submitted", "Status", "Hash", "Problem"], rows)
