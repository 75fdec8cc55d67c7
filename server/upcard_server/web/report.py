"""Writes one league's pages as a folder of flat files."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, combinations, permutations
from pathlib import Path

from upcard_server.audit.export import save_export
from upcard_server.league.duel_cache import current_report
from upcard_server.league.duel_report import WorstDeal
from upcard_server.results.formats import to_csv
from upcard_server.results.rows import Standing
from upcard_server.results.standings import Standings, standings
from upcard_server.results.visibility import shows_every_deal, why_withheld
from upcard_server.store.browse import MatchFilter, find_matches, match_results
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary, Plan, plan_by_id
from upcard_server.store.matches import numbered_matches
from upcard_server.web import pages
from upcard_server.web.game_names import game_slug
from upcard_server.web.links import Links
from upcard_server.web.manual import how_to_play_page, rules_page
from upcard_server.web.render import STATIC, render
from upcard_server.web.report_folder import replacing_report
from upcard_server.web.side_by_side import side_by_side_page

MAX_REPLAYS = 200
LIST_PAGES = 4
OPPONENTS = 50


class FileLinks(Links):
    """Relative addresses, of the pages that a report holds and no others."""

    live = False

    def __init__(self, lists: set[MatchFilter], replays: set[int], has_export: bool) -> None:
        self._lists, self._replays, self._has_export = lists, replays, has_export
        self._linked: set[str] = set()
        self.owed: list[tuple[str, MatchFilter, int]] = []
        """The pages of lists that have been linked to, and are still to be written."""

    def asset(self, name: str) -> str:
        return name

    def home(self) -> str:
        return "leagues.html"

    def rules(self) -> str:
        return "rules.html"

    def how_to_play(self) -> str:
        return "how-to-play.html"

    def league_rules(self, league_id: int) -> str:
        return "league-rules.html"

    def league(self, league_id: int) -> str:
        return "index.html"

    def bot(self, league_id: int, position: int) -> str:
        return f"bot-{position}.html"

    def matches(self, league_id: int, **filters: str | int | None) -> str | None:
        page = int(filters.pop("page", None) or 1)
        wanted = MatchFilter(**filters)  # type: ignore[arg-type]
        if wanted not in self._lists or page > LIST_PAGES:
            return None
        safe = asdict(wanted) | {"game": wanted.game and game_slug(wanted.game)}
        parts = [f"{key}-{value}" for key, value in safe.items() if value is not None]
        name = "-".join(["matches", *parts, f"page-{page}.html"])
        if name not in self._linked:
            self._linked.add(name)
            self.owed.append((name, wanted, page))
        return name

    def match(self, league_id: int, number: int) -> str | None:
        return f"match-{number}.html" if number in self._replays else None

    def side_by_side(self, league_id: int, number: int, deal: int | None = None) -> str:
        # Only a duel's worst deals are linked to, and a report holds all of those.
        return f"mirror-{number}-deal-{deal}.html"

    def export(self, league_id: int) -> str | None:
        return f"L{league_id}.jsonl.gz" if self._has_export else None


def write_report(db: Database, plan: Plan, out: Path) -> int | None:
    """Write the report. Returns how many replays it holds, or None if the cards are withheld."""
    with replacing_report(out) as draft:
        return _write(db, plan, draft)


def _write(db: Database, plan: Plan, folder: Path) -> int | None:
    def save(name: str, text: str) -> None:
        (folder / name).write_text(text, encoding="utf-8", newline="\n")

    fitted, league_id = standings(db, plan), plan.league.id
    plan = plan_by_id(db, league_id)
    revealed = shows_every_deal(db, plan.league)
    summary = LeagueSummary(plan.league, len(plan.entries), fitted.played, plan.size)
    duel = (
        current_report(db, summary, deals=True) if revealed and plan.league.options.duel else None
    )
    worst = duel.worst_deals if duel else []
    chosen = _choose_replays(db, league_id, fitted, worst) if revealed else set()
    replays = len(chosen) if revealed else None
    links = FileLinks(set(_lists(fitted)), chosen, not why_withheld(db, plan.league))
    for asset in STATIC.iterdir():
        if asset.is_file() and not asset.name.startswith(("play", "live", "competition")):
            shutil.copyfile(asset, folder / asset.name)
    save(links.home(), pages.leagues_page(db, links, [summary]))
    in_force = links.league_rules(league_id) if plan.league.options.rules else None
    save(links.rules(), rules_page(links, in_force))
    save(links.how_to_play(), how_to_play_page(links, in_force))
    if in_force:
        save(in_force, pages.league_rules_page(links, plan))
    save(links.league(league_id), pages.league_page(db, links, plan, fitted, replays=replays))
    save("standings.csv", to_csv(fitted.rows(), Standing.model_fields))
    for bot in range(len(plan.entries)):
        save(links.bot(league_id, bot), pages.bot_page(db, links, plan, fitted, bot, OPPONENTS))
    if export := links.export(league_id):
        save_export(db, plan, folder / export)
    if revealed:
        rows = match_results(db, league_id, chosen)
        save("replays.html", render("replays.html", links, section="Leagues", plan=plan, rows=rows))
    for match in numbered_matches(db, league_id, chosen):
        save(
            str(links.match(league_id, match.record.number)),
            pages.match_page(db, links, plan, match),
        )
    for deal in worst:
        for match in numbered_matches(db, league_id, [_number(deal.new_match)]):
            save(
                links.side_by_side(league_id, match.record.number, deal.deal),
                side_by_side_page(db, links, plan, match, deal.deal),
            )
    while links.owed:
        name, wanted, page = links.owed.pop()
        save(name, pages.matches_page(db, links, league_id, wanted, page))
    return replays


def _lists(fitted: Standings) -> Iterator[MatchFilter]:
    """The lists that a report may hold: all matches, and those of the crosstables' bots."""
    yield MatchFilter()
    yield MatchFilter(result="forfeit")
    for game, ratings in fitted.by_game().items():
        top = [rating.bot for rating in ratings[: pages.CROSSTABLE_BOTS]]
        yield from (MatchFilter(bot=bot) for bot in top)
        yield from (MatchFilter(game, *pairing) for pairing in permutations(top, 2))


def _number(match_id: str) -> int:
    return int(match_id.rpartition("-")[2])


def _choose_replays(
    db: Database, league_id: int, fitted: Standings, worst: list[WorstDeal]
) -> set[int]:
    """A duel's worst deals, examples of forfeits, two of each leading pairing, the earliest."""

    def first(wanted: MatchFilter, size: int) -> list[int]:
        return [row.number for row in find_matches(db, league_id, wanted, 1, size)[0]]

    pairings = [
        (low.rank, MatchFilter(game, high.bot, low.bot))
        for game, ratings in fitted.by_game().items()
        for high, low in combinations(ratings[: pages.CROSSTABLE_BOTS], 2)
    ]
    pairings.sort(key=lambda pairing: pairing[0])
    chosen: set[int] = set()
    for number in chain(
        (_number(id_) for deal in worst for id_ in deal.matches),
        (group.first_number for group in fitted.forfeits[: MAX_REPLAYS // 4]),
        (number for _, wanted in pairings for number in first(wanted, 2)),
        first(MatchFilter(), MAX_REPLAYS),
    ):
        chosen.add(number)
        if len(chosen) == MAX_REPLAYS:
            break
    return chosen
