"""Prints a duel's answer."""

from __future__ import annotations

from collections.abc import Iterator

from upcard_server.cli.options import Format
from upcard_server.cli.output import command, echo, print_data
from upcard_server.league.duel_report import DuelReport, Figures
from upcard_server.league.duel_words import difference, verdict_sentence
from upcard_server.ratings.sprt import Verdict
from upcard_server.text import count


def print_answer(row: DuelReport, forfeits: int, form: Format, location: str) -> None:
    """Print the report in plain words, or as one row. `forfeits` counts those of every match."""
    if form is not Format.TABLE:
        print_data([row], DuelReport.model_fields, form)
        return
    echo(_verdict(row), "bold")
    echo("\n".join(_details(row, forfeits, location)))


def _verdict(row: DuelReport) -> str:
    advice = " Run a new duel with more --matches, or with --elo0 and --elo1 further apart."
    return verdict_sentence(row) + (advice if row.verdict == Verdict.UNDECIDED else "")


def _strength(row: Figures) -> str:
    return f"{difference(row)}, scoring {row.score:.1%} in {count(row.pairs, 'pair')}"


def _details(row: DuelReport, forfeits: int, location: str) -> Iterator[str]:
    new, old, (lower, upper) = row.new, row.old, row.llr_bounds
    yield f"Difference: {_strength(row)}."
    if len(row.games) > 1:
        yield from (f"  {game.game}: {_strength(game)}" for game in row.games)
    yield f"Log-likelihood ratio: {row.llr:+.2f} (it stops at {lower:+.2f} or {upper:+.2f})."
    if (luck := row.luck_removed) is not None:
        yield f"Mirroring removed {f'{luck:.0%}' if luck > 0 else 'none'} of the luck."
    for group in row.forfeits:
        what = f"{count(group.matches, 'match')} ({group.reason})"
        yield f"{group.bot} forfeited {what}: {command(location, 'replay', group.first)}"
    if later := forfeits - sum(group.matches for group in row.forfeits):
        listing = command(location, "matches", row.league, "--result", "forfeit")
        yield f"The verdict leaves out {count(later, 'later forfeit')}: {listing}"
    if row.worst_deals:
        yield f"\nWhere {new} lost most against {old} with the same cards, side by side:"
    for deal in row.worst_deals:
        lost = f"{deal.game}, {count(deal.points_lost, 'point')} worse"
        choices = f'{new} chose "{deal.new_move}", {old} "{deal.old_move}"'
        yield f"  {lost}. First differs at move {deal.move}: {choices}"
        both = command(location, "replay", deal.new_match, "--deal", str(deal.deal), "--mirror")
        yield f"    {both}"
    yield f"\nEvery match: {command(location, 'matches', row.league)}"
