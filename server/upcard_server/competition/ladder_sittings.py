"""The ladder's sittings. Those that place newcomers are scheduled together, to share processes."""

from __future__ import annotations

from upcard_server.competition.entry_sittings import EntrySittings
from upcard_server.competition.ladder import Ladder
from upcard_server.store.models import Stage

_MOST_STAGES = 256
_STAGES_A_WORKER = 16


class LadderSittings(EntrySittings):
    """Any other stage is scheduled alone, so that the next newcomer need not wait behind it."""

    # A ladder runs for weeks, so one bad minute must not cost a bot all its later matches.
    max_slow_starts = None
    growth: Ladder | None
    cores = 1
    """How many sittings the pool can play at once."""

    def _new_stages(self) -> list[Stage]:
        stages = super()._new_stages()
        while 0 < len(stages) < _MOST_STAGES and self.growth and self.growth.is_placing():
            if not (more := super()._new_stages()):
                break
            stages += more
        return stages

    def _shares_of_a_game(self, stages: int) -> int:
        workers = min(self.cores, stages // _STAGES_A_WORKER)
        return max(workers // len(self._plan.league.games), 1)
