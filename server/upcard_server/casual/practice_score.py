"""Keeps the score of practice, from the responses that pass on their way to the bot."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from upcard.v1 import referee_pb2 as pb


@dataclass
class PracticeScore:
    """How practice at one game has gone so far."""

    game: str
    opponent: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    dropped: int = 0
    """Matches with no result: they were open when a stream ended, or the game raised in them."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """The losses that the bot forfeited, by reason."""
    details: dict[str, str] = field(default_factory=dict)
    """What went wrong, the first time for each reason."""

    @property
    def played(self) -> int:
        """How many matches have a result."""
        return self.wins + self.draws + self.losses

    def row(self) -> dict[str, Any]:
        """The row of `upcard connect`."""
        reasons = [
            {"reason": reason, "matches": matches, "detail": self.details[reason]}
            for reason, matches in self.forfeits.most_common()
        ]
        row = {
            name: getattr(self, name) for name in ("game", "opponent", "wins", "draws", "losses")
        }
        return row | {
            "forfeits": self.forfeits.total(),
            "dropped": self.dropped,
            "reasons": reasons,
        }

    def forfeit(self, reason: str, detail: str) -> None:
        """Count a match that was lost by the bot's fault."""
        self.losses += 1
        self.forfeits[reason] += 1
        self.details.setdefault(reason, detail)


class Scorer:
    """Reads one stream's responses as they pass."""

    def __init__(self, score: PracticeScore) -> None:
        self.score = score
        self.open: set[int] = set()
        """The matches that have had a turn, and no result yet."""
        self.results = 0
        self.dismissal = pb.Dismissal()

    def handle(self, response: pb.PlayResponse) -> None:
        """Count the results in one response."""
        self.open.update(turn.match_id for turn in response.turns)
        for result in response.match_results:
            self.open.discard(result.match_id)
            self.results += 1
            if result.verdict == pb.VERDICT_WIN:
                self.score.wins += 1
            elif result.verdict == pb.VERDICT_DRAW:
                self.score.draws += 1
            elif result.verdict == pb.VERDICT_DROPPED:
                self.score.dropped += 1
            elif result.forfeit:
                self.score.forfeit(reason_of(result.forfeit), result.detail)
            else:
                self.score.losses += 1
        if response.HasField("dismissal"):
            self.dismissal = response.dismissal

    def charge(self, reason: str, detail: str) -> None:
        """A fault that ends the stream forfeits one open match, whose result is never sent."""
        if self.open:
            self.open.pop()
            self.score.forfeit(reason, detail)


def reason_of(fault: int) -> str:
    """A fault on the wire as a forfeit's reason."""
    known = fault in pb.Fault.values()
    return pb.Fault.Name(fault).removeprefix("FAULT_").lower() if known else "unknown"
