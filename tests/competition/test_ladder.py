"""The ladder on a real database, with results drawn from known strengths."""

import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from upcard.games import GAMES
from upcard_server.audit.export import save_export
from upcard_server.audit.verify import verify_database, verify_file
from upcard_server.bots.bot import Bot
from upcard_server.competition.ladder import Ladder
from upcard_server.league.schedule import scheduled
from upcard_server.records import DealRecord, Forfeit, MatchRecord, Reason, Timing, pack_deals
from upcard_server.referee import decks
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import finalize, standings, totals
from upcard_server.store import leagues
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import Plan, create_league, load_plan, set_excluded
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import League, Stage

SECRET = decks.new_secret("ladder")


@pytest.fixture
def db(tmp_path):
    league = League(
        name="ladder",
        games=["66", "hurricane"],
        move_time_ms=1,
        reserve_ms=1,
        secret=SECRET,
        secret_hash=decks.secret_hash(SECRET),
        options={"competition": "ladder"},
    )
    with Database(str(tmp_path / "ladder.db"), create=True) as db:
        create_league(db, Plan(league, [], []))
        yield db


def bot(name, elo=0, games=None):
    """Its source is its true strength."""
    return Bot(name, "v", str(elo), Path(), "", Path(), games)


def field(size, step=50, games=None):
    return [bot(f"b{n} #1", n * step, games) for n in range(size)]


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
    while not (until_placed and ladder.placed) and (stage := ladder.schedule()):
        play(db, ladder.plan, [stage])


def groups(db):
    table = standings(db, load_plan(db, "L1"))
    return {game: Counter(r.group for r in rows) for game, rows in table.by_game().items()}


def test_it_ranks_the_field_within_its_matches_on_fresh_rounds(db):
    ladder = Ladder(db, 1, 60)
    ladder.sync(field(20))
    assert not ladder.placed
    run(db, ladder)
    plan = load_plan(db, "L1")
    assert ladder.placed
    assert plan.size == ladder.plan.size <= 2 * 20 * 60 / 2 * 1.1
    assert min(sum(totals(rating)) for rating in standings(db, plan).ratings) == 60
    order = [int(name[1:-3]) for name in ladder.best(20)]
    assert np.corrcoef(order, range(20))[0, 1] < -0.9
    rounds = [s.first_round + n for s in plan.stages for n in range(s.rounds)]
    assert len(rounds) == len(set(rounds))
    assert Ladder(db, 1, 60).schedule() is None


def test_a_new_version_goes_first_and_starts_near_the_last_even_after_a_restart(db):
    ladder, bots = Ladder(db, 1, 60), field(24, games=("66",))
    ladder.sync(bots)
    run(db, ladder)
    last = ladder.plan.stages[-1]
    ladder = Ladder(db, 1, 60)
    ladder.sync([bot("b0 #2"), *bots[1:-1], bot("b23 #2")])
    stages = {stage.focus: stage for stage in (ladder.schedule(), ladder.schedule())}
    assert set(stages) == {24, 25}
    assert np.mean(stages[24].bots[1:]) < 11.5 < np.mean(stages[25].bots[1:])
    assert stages[24].first_round == last.first_round + last.rounds


def test_sync_excludes_and_restores_whatever_another_process_did(db):
    ladder, bots = Ladder(db, 1, 20), field(3)
    ladder.sync(bots)
    ladder.sync(bots[1:])
    set_excluded(db, 1, [0], False)
    set_excluded(db, 1, [1], True)
    for wanted, flags in (bots[1:], [True, False, False]), (bots[:1], [False, True, True]):
        ladder.sync(wanted)
        for plan in ladder.plan, load_plan(db, "L1"):
            assert [entry.excluded for entry in plan.entries] == flags
    assert ladder.placed
    assert ladder.schedule() is None
    assert ladder.best(5) == ["b0 #1"]


@pytest.mark.parametrize("matches", [2, 6])
def test_placing_links_each_game_as_bots_come_and_go(db, matches):
    ladder, rng = Ladder(db, 1, matches), random.Random(1)
    kinds = None, ("66",), ("hurricane",)
    bots = [bot(f"b{n} #1", n * 20, kinds[n % 3]) for n in range(24)]
    for _ in range(4):
        ladder.sync(chosen := rng.sample(bots, 14))
        run(db, ladder, until_placed=True)
        games = ladder.plan.league.games
        assert groups(db) == {g: {1: sum(b.plays(g) for b in chosen)} for g in games}


def test_a_busy_bot_is_avoided_and_cannot_fill_every_worker(db):
    ladder = Ladder(db, 1, 200)
    ladder.sync(field(12, step=10))
    run(db, ladder, until_placed=True)
    assert not any(0 in ladder.schedule(busy=[0]).bots for _ in range(10))
    ladder.sync([bot("slow #1"), bot("other #1")])
    assert len(list(iter(lambda: ladder.schedule(busy=[12, 13]), None))) == 3


def test_a_game_that_a_bot_does_not_play_counts_as_the_lowest_rating(db):
    ladder = Ladder(db, 1, 60)
    ladder.sync([bot("half", 900, ("66",)), bot("both", 600), bot("weak"), bot("z", 0, ("x",))])
    run(db, ladder)
    assert ladder.best(4) == ["both", "half", "weak", "z"]


def test_a_write_whose_answer_was_lost_is_not_repeated(db, monkeypatch):
    ladder, extend = Ladder(db, 1, 60), leagues.extend_unfinished
    ladder.sync(field(6))

    def lost(*arguments):
        extend(*arguments)
        raise DatabaseUnavailable("gone")

    with monkeypatch.context() as patch, pytest.raises(DatabaseUnavailable):
        patch.setattr(leagues, "extend_unfinished", lost)
        ladder.schedule()
    assert ladder.schedule().first_number == ladder.plan.stages[0].size + 1


def test_ratings_follow_a_disqualification_after_the_end(db, tmp_path):
    ladder = Ladder(db, 1, 30)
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
    assert ladder.schedule() is None
    assert load_plan(db, "L1").size == plan.size


def test_a_long_ladder_verifies_with_the_matches_of_excluded_entries(db, tmp_path):
    ladder, bots = Ladder(db, 1, 10), field(2105, step=0, games=("66",))
    ladder.sync(bots)
    same = {"size": 2, "rounds": 1}
    stages = [
        Stage(first_number=2 * n - 1, first_round=n, bots=[n, n + 1], focus=n, **same)
        for n in range(1, 2104)
    ]
    play(db, leagues.extend_league(db, ladder.plan, stages), stages)
    ladder = Ladder(db, 1, 10)
    ladder.sync(bots[-5:])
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
