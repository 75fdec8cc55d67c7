"""The ladder on a real database, with results drawn from known strengths."""

import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.competition.ladders import SECRET, bot, grow, new_ladder
from upcard.games import GAMES
from upcard_server.audit.export import save_export
from upcard_server.audit.verify import verify_database, verify_file
from upcard_server.competition.ladder import Ladder
from upcard_server.game_spec import GameSpec
from upcard_server.league.schedule import scheduled
from upcard_server.records import DealRecord, Forfeit, MatchRecord, Reason, Timing, pack_deals
from upcard_server.referee import decks
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import finalize, standings, totals
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.leagues import load_plan, set_excluded
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import Stage


@pytest.fixture
def db(tmp_path):
    with Database(str(tmp_path / "ladder.db"), create=True) as db:
        yield db


def ladder_of(db, matches, submissions=30):
    return new_ladder(db, ["66", "hurricane"], matches, submissions)


def field(size, step=50, games=None):
    return {n + 1: bot(f"b{n} #1", n * step, games) for n in range(size)}


def only(bots, *ids):
    return {n: bots[n] for n in ids}


def play(db, plan, stages):
    """The loser forfeits before the first move, which is a match that `verify` accepts."""
    matches, rng = [], random.Random(stages[0].first_number)
    for number, round_, (game, bots) in scheduled(replace(plan, stages=stages)):
        first, second = (float(plan.entries[bot].source) for bot in bots)
        winner = int(rng.random() > 1 / (1 + 10 ** ((second - first) / 400)))
        deck = " ".join(map(str, decks.deck(SECRET, GAMES[game], round_, 1)))
        deal = DealRecord(decks.first_dealer(SECRET, GAMES[game], round_), deck, [], [], (0, 0))
        forfeit, timing = Forfeit(1 - winner, Reason.CRASH, "private"), (Timing(0, 0, 0),) * 2
        record = MatchRecord(number, round_, winner, (0, 0), timing, forfeit, pack_deals([deal]))
        matches.append(PlayedMatch(game, bots, record))
    record_matches(db, 1, matches)


def run(db, ladder, until_placed=False):
    ladder.placing_only = until_placed
    while stage := grow(db, ladder):
        play(db, ladder.plan, [stage])
    ladder.placing_only = False


def best(ladder):
    return [entry.name for entry, _ in ladder.best()]


def groups(db):
    table = standings(db, load_plan(db, "L1"))
    return {game: Counter(r.group for r in rows) for game, rows in table.by_game().items()}


def test_it_ranks_the_field_within_its_matches_on_fresh_rounds(db):
    ladder = ladder_of(db, 60)
    ladder.sync(field(20))
    run(db, ladder)
    plan = load_plan(db, "L1")
    assert plan.size == ladder.plan.size <= 2 * 20 * 60 / 2 * 1.1
    assert min(sum(totals(rating)) for rating in standings(db, plan).ratings) == 60
    order = [int(name[1:-3]) for name in best(ladder)]
    assert np.corrcoef(order, range(20))[0, 1] < -0.9
    rounds = [s.first_round + n for s in plan.stages for n in range(s.rounds)]
    assert len(rounds) == len(set(rounds))
    assert len({frozenset(stage.bots) for stage in plan.stages}) == len(plan.stages)
    assert grow(db, Ladder(db, 1, 60)) is None


def test_a_new_version_goes_first_against_three_opponents_even_after_a_restart(db):
    ladder, bots = ladder_of(db, 200), field(24, games=("66",))
    ladder.sync(bots)
    for _ in range(80):
        last = grow(db, ladder)
    ladder = Ladder(db, 1, 200)
    ladder.sync(only(bots, *range(2, 25)) | {25: bot("b0 #2", games=("66",))})
    stages = [grow(db, ladder, busy=[24]) for _ in range(3)]
    assert [stage.focus for stage in stages] == [24] * 3
    assert len({stage.bots[1] for stage in stages} - {0}) == 3
    assert stages[0].first_round == last.first_round + last.rounds


def test_sync_excludes_and_restores_whatever_another_process_did(db):
    ladder, bots = ladder_of(db, 20), field(3)
    ladder.sync(bots)
    ladder.sync(only(bots, 2, 3))
    set_excluded(db, 1, [0], False)
    set_excluded(db, 1, [1], True)
    for wanted, flags in ((2, 3), [True, False, False]), ((1,), [False, True, True]):
        ladder.sync(only(bots, *wanted))
        for plan in ladder.plan, load_plan(db, "L1"):
            assert [entry.excluded for entry in plan.entries] == flags
    assert grow(db, ladder) is None
    assert best(ladder) == ["b0 #1"]


@pytest.mark.parametrize("matches", [2, 6])
def test_placing_links_each_game_as_bots_come_and_go(db, matches):
    ladder, rng = ladder_of(db, matches), random.Random(1)
    kinds = None, ("66",), ("hurricane",)
    bots = {n: bot(f"b{n} #1", n * 20, kinds[n % 3]) for n in range(1, 25)}
    for _ in range(4):
        ladder.sync(chosen := only(bots, *rng.sample(list(bots), 14)))
        run(db, ladder, until_placed=True)
        games = ladder.plan.league.games
        assert groups(db) == {
            g: {1: sum(b.plays(GameSpec.built_in(g)) for b in chosen.values())} for g in games
        }


def test_a_busy_bot_is_avoided_and_cannot_fill_every_worker(db):
    ladder = ladder_of(db, 200)
    ladder.sync(field(12, step=10))
    run(db, ladder, until_placed=True)
    assert not any(0 in grow(db, ladder, busy=[0]).bots for _ in range(10))
    ladder.sync({13: bot("slow #1"), 14: bot("other #1")})
    busy = []
    while stage := grow(db, ladder, busy):
        busy += stage.bots * 2
    assert len(busy) == 2 * 6


def test_a_game_that_a_bot_does_not_play_counts_as_the_lowest_rating(db):
    ladder = ladder_of(db, 60)
    bots = bot("half", 900, ("66",)), bot("both", 600), bot("weak"), bot("z", 0, ("x",))
    ladder.sync(dict(enumerate(bots, 1)))
    run(db, ladder)
    assert best(ladder) == ["both", "half", "weak", "z"]


def test_ratings_follow_a_disqualification_after_the_end(db, tmp_path):
    ladder = ladder_of(db, 30)
    ladder.sync(field(4))
    run(db, ladder, until_placed=True)
    before = finalize(db, ladder.plan)
    plan = load_plan(db, "L1")
    assert list(current_standings(db, plan).rows()) == list(before.rows())

    with Database(db.label) as other:
        set_excluded(other, 1, [1], True)
    leagues.save_ratings(db, 1, before.ratings, before.excluded)
    table = current_standings(db, plan)
    assert {rating.bot for rating in table.ratings} == {0, 2, 3}
    for rating in table.ratings:
        assert {row[0] for row in rating.against} == {0, 2, 3} - {rating.bot}
        assert rating.forfeits == totals(rating)[2]
    assert verify_database(db, "L1").passed

    set_excluded(db, 1, [1], False)
    assert list(current_standings(db, plan).rows()) == list(before.rows())
    assert verify_database(db, "L1").passed
    # Its secret is out, so nothing more is dealt from it.
    ladder.sync(field(5))
    assert grow(db, ladder) is None
    assert load_plan(db, "L1").size == plan.size


@pytest.mark.slow
def test_a_long_ladder_verifies_with_the_matches_of_excluded_entries(db, tmp_path):
    ladder, bots = ladder_of(db, 10, 2105), field(2105, step=0, games=("66",))
    ladder.sync(bots)
    same = {"size": 2, "rounds": 1}
    stages = [
        Stage(first_number=2 * n - 1, first_round=n, bots=[n, n + 1], focus=n, **same)
        for n in range(1, 2104)
    ]
    leagues.extend_league(db, ladder.plan, stages)
    play(db, ladder.plan, stages)
    ladder = Ladder(db, 1, 10)
    ladder.sync(only(bots, *range(2101, 2106)))
    run(db, ladder)
    finalize(db, ladder.plan)
    path = tmp_path / "ladder.jsonl"
    save_export(db, load_plan(db, "L1"), path)
    assert "private" not in path.read_text()
    assert verify_file(path).passed

    header, first, *rest = path.read_text().splitlines()
    header, first = json.loads(header), json.loads(first)
    assert len(header["standings"]) == 5
    header["entries"][2099]["excluded"], first["score"] = False, [7, 0]
    path.write_text("\n".join([json.dumps(header), json.dumps(first), *rest]))
    report = verify_file(path)
    assert report.moves.failures == 1
    assert report.ratings.failures
