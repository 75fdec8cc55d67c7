"""Prints where two bots disagree."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import indent

from upcard_server.cli.options import Format
from upcard_server.cli.output import echo, print_data, print_table
from upcard_server.records import Explanation, Reason
from upcard_server.replay.diff.rows import (
    DiffReport,
    Example,
    FaultGroup,
    GameCounts,
    Place,
    SelfDisagreement,
)
from upcard_server.text import count

_ROWS = 8
_CAUSES = {
    "chance": "Draw random numbers from turn.rng (in other languages, from the turn's seed), and "
    "limit a search by its steps and not by the clock.",
    "memory": "Its answer seems to depend on the turns before. If it is not meant to remember "
    "them, look for a global variable, or a generator other than turn.rng.",
}


def print_diff(row: DiffReport, form: Format, wanted: int) -> None:
    """Print the report in plain words, or as one row. `wanted` examples were asked for."""
    if form is not Format.TABLE:
        print_data([row], DiffReport.model_fields, form)
        return
    echo(_headline(row), "bold")
    if row.identical:
        echo("They are the same version: their files do not differ.")
    for own in row.self_disagreements:
        echo(_self_disagreement(own), "yellow")
    if row.unasked:
        echo(f"After too many faults, {count(row.unasked, 'turn')} went unasked.", "yellow")
    for game in row.games if row.disagreements else ():
        _print_game(row, game)
    for example in row.examples:
        echo("\n".join(_example(row, example)))
    if len(row.examples) < min(wanted, row.disagreements):
        others = "other " if row.examples else ""
        echo(f"\nNo {others}example is shown: asked again, a bot gave another answer.")
    for group in row.faults:
        echo(f"\n{group.bot} would forfeit on {count(group.turns, 'turn')}: {group.reason}.", "red")
        echo("\n".join(_fault(group)))


def _share(part: int, whole: int) -> str:
    return "<0.1%" if 0 < 1000 * part < whole else f"{part / whole:.1%}"


def _headline(row: DiffReport) -> str:
    both, turns = f"{row.new} and {row.old}", count(row.turns, "turn")
    if not row.turns:
        return f"{both} cannot be compared: there is no turn that both answered with a legal move."
    scope = "that both answered" if row.faults else "with a choice"
    if not row.disagreements:
        return f"{both} agree on all {turns} {scope}."
    share = _share(row.disagreements, row.turns)
    return f"{both} disagree on {row.disagreements:,} of {turns} {scope} ({share})."


def _self_disagreement(own: SelfDisagreement) -> str:
    changed = f"{own.disagreements:,} of {count(own.turns, 'turn')}"
    return (
        f"{own.bot} disagrees with itself on {changed} that it was given again "
        f"({_share(own.disagreements, own.turns)}). {_CAUSES[own.cause]}"
    )


def _print_game(row: DiffReport, game: GameCounts) -> None:
    echo(f"\n{game.game}: {game.disagreements:,} of {count(game.turns, 'turn')}", "bold")
    if not game.disagreements:
        return
    print_table(
        ["  position", ">turns", ">disagree", ">share"],
        (
            [
                f"  {kind.position}",
                f"{kind.turns:,}",
                f"{kind.disagreements:,}",
                _share(kind.disagreements, kind.turns),
            ]
            for kind in game.positions[:_ROWS]
        ),
    )
    echo()
    print_table(
        [f"  {row.new} would", f"where {row.old} would", ">turns"],
        (
            [
                f"  {change.new}",
                change.old + (", but another way" if change.new == change.old else ""),
                f"{change.disagreements:,}",
            ]
            for change in game.changes[:_ROWS]
        ),
    )
    if rest := sum(change.disagreements for change in game.changes[_ROWS:]):
        echo(f"  and {rest:,} of rarer kinds", "dim")


def _where(place: Place) -> str:
    return f"{place.match} ({place.game}), deal {place.deal}, move {place.move}"


def _example(row: DiffReport, example: Example) -> Iterator[str]:
    yield f"\n{_where(example)}: {example.position}"
    yield from (f"  {line}" for line in example.view)
    for name, choice in ((row.new, example.new), (row.old, example.old)):
        yield f"  {name}: {choice.move}"
        if choice.note:
            yield indent(choice.note, "    > ", lambda _: True)
        yield f"    {choice.reproduce}"


def _fault(group: FaultGroup) -> Iterator[str]:
    happened, fix = Explanation.of(group.detail)
    yield f"  {_where(group)}: " + happened.partition("\n")[0]
    if fix:
        yield f"  Fix: {fix}"
    if not group.reproduce:
        yield "  The turn alone does not bring that back, so the cause may lie in earlier turns."
        return
    yield f"    {group.reproduce}"
    if group.reason == Reason.TIMEOUT:
        yield "  That has no clock. If the bot hangs, Ctrl-C stops it."
