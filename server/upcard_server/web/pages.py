"""The pages about leagues, each a function that gives HTML for the site or for a report."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict

from upcard.games.base import GameError
from upcard_server.errors import InputError
from upcard_server.games.loading import GameMissing, rules_of
from upcard_server.replay.result import result_sentence
from upcard_server.results import visibility
from upcard_server.results.matches import deals_of, match_id, mirror_of
from upcard_server.results.ranks import crosstable_labels
from upcard_server.results.standings import CLUSTERS, Standings
from upcard_server.results.sweeps import shared_values
from upcard_server.results.winners import SURE, leaders
from upcard_server.store.browse import MatchFilter, find_matches, move_times, unsure_leads
from upcard_server.store.database import Database
from upcard_server.store.leagues import LeagueSummary, Plan, plan_by_id, summarize
from upcard_server.store.matches import PlayedMatch, numbered_matches
from upcard_server.web.charts import History, difference_axis, interval_axis
from upcard_server.web.frames import Json, TooLong, frames
from upcard_server.web.game_names import match_length
from upcard_server.web.game_rules import game_rules_page, why_unusable
from upcard_server.web.links import Links
from upcard_server.web.overviews import overviews
from upcard_server.web.paging import MOST_CHOICES, TABLE_ROWS, Paging
from upcard_server.web.render import render
from upcard_server.web.sweep_plot import SweepPlot

CROSSTABLE_BOTS = 12
CHART_BOTS = 6
CARD_BOTS = 6
FORFEIT_ROWS = 50
PAGE_SIZE = 50


def leagues_page(db: Database, links: Links, leagues: Sequence[LeagueSummary]) -> str:
    """The leagues, newest first."""
    return render(
        "leagues.html",
        links,
        section="Leagues",
        leagues=overviews(db, leagues)[::-1],
        leaders=leaders(db, (summary.league for summary in leagues)),
        unsure=unsure_leads(db, SURE),
        named=CARD_BOTS,
    )


def league_page(
    db: Database,
    links: Links,
    plan: Plan,
    standings: Standings,
    replays: int | None = None,
    own: Collection[int] = (),
    page: int = 1,
) -> str:
    """The standings of each game, or a duel's answer. A report says how many `replays` it holds.

    `own` has the positions of the visitor's entries. A report has all rows on one page.
    """
    summary = LeagueSummary(plan.league, len(plan.entries), standings.played, plan.size)
    deals = visibility.shows_every_deal(db, plan.league)
    (overview,) = overviews(db, [summary], deals)
    by_game = standings.by_game()
    longest = max(map(len, by_game.values()), default=1)
    paging = Paging.of(longest, page, TABLE_ROWS if links.live else longest)
    shown = {
        game: paging.rows(len(ratings), (n for n, r in enumerate(ratings) if r.bot in own))
        for game, ratings in by_game.items()
    }
    games = [
        (game, ratings, interval_axis(rated), History.of(rated[:CHART_BOTS]))
        for game, ratings in by_game.items()
        for rated in [[rating for rating in ratings if rating.started] or ratings]
    ]
    return render(
        "league.html",
        links,
        section="Leagues",
        plan=plan,
        standings=standings,
        overview=overview,
        own=own,
        games=games,
        paging=paging,
        shown=shown,
        plots=[SweepPlot.of(sweep) for sweep in standings.sweeps],
        shared_values=shared_values(plan.entries),
        duel_axis=overview.duel and difference_axis(overview.duel),
        shows_deals=deals,
        by_opponent=lambda rating: {row[0]: row[1:] for row in rating.against},
        crossed=CROSSTABLE_BOTS,
        crosstable_labels=crosstable_labels,
        clusters=CLUSTERS[plan.league.options.decks],
        forfeit_rows=FORFEIT_ROWS,
        revealed=_shows_cards(db, links, plan),
        withheld=visibility.why_withheld(db, plan.league),
        replays=replays,
    )


def league_rules_page(links: Links, plan: Plan) -> str:
    """The rules in force in a league."""
    return game_rules_page(links, plan.league.specs, plan.league.name)


def bot_page(
    db: Database,
    links: Links,
    plan: Plan,
    standings: Standings,
    bot: int,
    opponents: int | None = None,
) -> str:
    """One bot's record against each opponent, or against so many of the nearest in rank."""
    games = []
    for game, ratings in standings.by_game().items():
        ranks = {rating.bot: rating.rank for rating in ratings}
        if bot in ranks:
            line = {rating.bot: line for line, rating in enumerate(ratings)}
            own = ratings[line[bot]]
            near = sorted(own.against, key=lambda row: abs(line[row[0]] - line[bot]))[:opponents]
            games.append((game, own, ranks, sorted(near, key=lambda row: line[row[0]])))
    revealed = _shows_cards(db, links, plan)
    return render(
        "bot.html",
        links,
        section="Leagues",
        plan=plan,
        duel=plan.league.options.duel and overviews(db, [summarize(db, plan)])[0],
        entry=plan.entries[bot],
        games=games,
        times={row.game: row for row in move_times(db, plan.league.id, bot)},
        forfeits=[group for group in standings.forfeits if group.bot == bot],
        revealed=revealed,
        withheld=None if revealed else visibility.why_withheld(db, plan.league),
        log=visibility.public_log(db, plan.league, bot) if revealed else None,
        private=visibility.has_private_logs(plan.league),
    )


def matches_page(db: Database, links: Links, league_id: int, wanted: MatchFilter, page: int) -> str:
    """One page of the matches that pass a filter."""
    rows, total = find_matches(db, league_id, wanted, page, PAGE_SIZE)
    paging = Paging.of(total, page, PAGE_SIZE)
    return render(
        "matches.html",
        links,
        section="Leagues",
        # Read after the matches, so that it has every bot in them.
        plan=plan_by_id(db, league_id),
        filters=asdict(wanted),
        rows=rows,
        total=total,
        page=page,
        pages=paging.pages,
        most_choices=MOST_CHOICES,
    )


def match_page(
    db: Database, links: Links, plan: Plan, match: PlayedMatch, own: Collection[int] = ()
) -> str:
    """A result and, once its cards may be shown, its replay.

    It carries its frames, so that it works with no server behind it. `own` has the positions of the
    entries whose logs the visitor may read.
    """
    record, names = match.record, [plan.entries[bot].name for bot in match.bots]
    revealed = visibility.shows_deals(db, plan, record)
    deals = deals_of(plan, match) if revealed else []
    notes = visibility.readable_notes(db, plan.league, match, own)
    game, length, problem = plan.league.spec(match.game), None, None
    views: list[Json] = []
    to_run = f"`upcard replay {match_id(plan, record.number)}`"
    try:
        rules = rules_of(game)
        length = match_length(rules)
        onlookers = (None, 0, 1) if deals else ()
        views = [
            frames(rules, deals, names, seat=s, forfeit=record.forfeit, notes=notes)
            for s in onlookers
        ]
    except GameMissing as error:
        problem = why_unusable(game, error)
    except GameError as error:
        problem = f"{why_unusable(game, error)} {to_run} shows it to whoever has the database."
    except InputError:
        if not game.plugin:
            raise
        problem = f"The game does not play these moves as it did. {to_run} says where."
    except TooLong:
        problem = f"The match is too long for a page. {to_run} prints it."
    audience = visibility.visitors(db, plan.league, revealed=revealed)
    mirror = mirror_of(record.number)
    played = numbered_matches(db, plan.league.id, [mirror])
    return render(
        "match.html",
        links,
        section="Leagues",
        league=plan.league,
        game=game,
        length=length,
        problem=problem,
        id=match_id(plan, record.number),
        match=match,
        names=names,
        result=result_sentence(names, record.winner, record.score, forfeited=bool(record.forfeit)),
        revealed=revealed,
        withheld=None if revealed else visibility.why_withheld(db, plan.league),
        views=views,
        noted=any(notes),
        evidence=record.forfeit if visibility.shows_forfeit_detail(plan.league, audience) else None,
        mirror=links.match(plan.league.id, mirror) if played else None,
    )


def _shows_cards(db: Database, links: Links, plan: Plan) -> bool:
    return bool(links.export(plan.league.id) and visibility.public_secret(db, plan.league))
