"""A duel's answer in words, which the command and the pages share."""

from __future__ import annotations

from upcard_server.league.duel_report import DuelReport, Figures
from upcard_server.ratings.sprt import Verdict
from upcard_server.text import count


def verdict_sentence(row: DuelReport) -> str:
    """What a duel that has ended has found."""
    new, old, elo0, elo1 = row.new, row.old, row.elo0, row.elo1
    unit = "Elo" if row.model == "logistic" else "normalized Elo"
    if row.verdict == Verdict.UNDECIDED:
        return f"Undecided: the cap came after {count(2 * row.pairs, 'match')}."
    if row.verdict == Verdict.BETTER and elo0 < 0:
        words = f"{new} is not worse than {old} by {-elo0:g} {unit} or more"
    elif row.verdict == Verdict.BETTER:
        words = f"{new} is better than {old}" + (f" by more than {elo0:g} {unit}" if elo0 else "")
    elif elo1 > 0:
        words = f"{new} is not better than {old} by {elo1:g} {unit} or more"
    else:
        words = f"{new} is worse than {old}" + (f" by more than {-elo1:g} {unit}" if elo1 else "")
    if row.rests_on_forfeits:
        words += ", but by forfeits: the pairs that were played out do not show it on their own"
    return words + "."


def difference(row: Figures) -> str:
    """NEW's Elo less OLD's, with its interval."""
    if row.elo is not None:
        return f"{row.elo:+.0f} Elo (95% interval {row.low:+.0f} to {row.high:+.0f})"
    if row.low is not None:
        return f"{row.low:+.0f} Elo or more (95% interval)"
    return f"{row.high:+.0f} Elo or less (95% interval)"
