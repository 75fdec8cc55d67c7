"""What the store promises, on SQLite and on PostgreSQL alike."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.entries import new_plan
from upcard_server.league.settings import Settings
from upcard_server.records import Forfeit, MatchRecord, Reason, Timing
from upcard_server.results.rows import LeagueWithSecret
from upcard_server.results.standings import finalize
from upcard_server.results.visibility import public_secret
from upcard_server.store import browse, leagues, matches, rated
from upcard_server.store.browse import MatchFilter
from upcard_server.store.bundles import load_bundle, save_bundle
from upcard_server.store.database import Database
from upcard_server.store.matches import PlayedMatch
from upcard_server.store.models import Log, now

TIMING = Timing(10, 1.0, 0.25), Timing(20, 5.0, 0.5)


def match(number, winner, forfeit=None):
    record = MatchRecord(number, (number + 1) // 2, winner, (7, 3), TIMING, forfeit, b"\0\xff")
    return PlayedMatch("66", (0, 1) if number % 2 else (1, 0), record)


PLAYED = [
    match(1, 0),
    match(2, None),
    match(3, 0, Forfeit(1, Reason.CRASH, "it's 100% 💥", b"\0turn", "log")),
    match(4, 1, Forfeit(0, Reason.CRASH, "again")),
]


@pytest.fixture
def db(location):
    with Database(location, create=True) as db:
        yield db


def create(db, name=""):
    bots = [resolve(bot, Path.cwd()) for bot in ("greedy", "random")]
    plan = new_plan(bots, Settings(games=("66",), matches=4, name=name))
    leagues.create_league(db, plan)
    return plan


def test_leagues_are_found_listed_extended_and_finished(db):
    first, second = create(db, "spring"), create(db)
    found = [leagues.load_plan(db, typed) for typed in ("spring", "L1", "1", "league-2", None)]
    assert [plan.league.id for plan in found] == [1, 1, 1, 2, 2]
    assert (found[0].league.secret, found[0].names) == (first.league.secret, first.names)
    assert timedelta(0) <= now() - found[0].league.started_at < timedelta(minutes=5)
    for typed in ("L999999999", "autumn", "spring\0"):
        with pytest.raises(InputError, match="has no league"):
            leagues.load_plan(db, typed)

    stale = leagues.plan_by_id(db, 2)
    leagues.extend_league(db, second, [schedule.next_stage(second, [0, 1], range(3, 4))])
    with pytest.raises(InputError, match="extended by another command"):
        leagues.extend_league(db, stale, [schedule.next_stage(stale, [0, 1], range(3, 4))])
    for league_id in (1, 2):
        matches.record_matches(db, league_id, PLAYED)
        leagues.finish_league(db, league_id)
    rows = [
        LeagueWithSecret.of(s, secret=public_secret(db, s.league)) for s in leagues.list_leagues(db)
    ]
    assert [(row.played, row.scheduled, row.secret) for row in rows] == [
        (4, 4, first.league.secret.hex()),
        (4, 6, None),
    ]
    assert rows[0].started.endswith("+00:00")


def test_a_match_comes_back_as_it_was_first_recorded(db):
    create(db)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: matches.record_matches(db, 1, PLAYED[::n]), [1, -1, 1, -1]))
    matches.record_matches(db, 1, [match(1, 1), match(3, 1)])
    assert list(matches.read_matches(db, 1)) == PLAYED
    assert matches.stored_numbers(db, 1, 5) == bytes([0, 1, 1, 1, 1, 0])
    assert matches.stored_among(db, 1, [2, 5, 2**40]) == {2}


def test_matches_are_grouped_filtered_and_summed(db):
    league = create(db).league
    matches.record_matches(db, 1, PLAYED)
    with db.reading() as session:
        assert rated.forfeit_groups(session, 1) == [("66", 1, "crash", 2, 3)]
        assert rated.results(session, league, "66")[:, 2].tolist() == [2, 1, 2, 0]

    def find(page=1, size=50, **wanted):
        found, total = browse.find_matches(db, 1, MatchFilter(**wanted), page, size)
        return [row.number for row in found], total

    assert find(2, 3) == ([4], 4)
    assert find(bot=0, result="win") == ([1, 3, 4], 3)
    assert find(bot=1, result="forfeit") == ([3, 4], 2)
    assert find(result="draw") == ([2], 1)
    assert find(bot=2**40) == find(game="\0") == ([], 0)
    assert json.dumps(browse.move_times(db, 1, 0)) == '[["66", 60, 0.2, 0.5]]'


def test_a_nul_that_a_bot_prints_loses_no_match_and_no_log(db):
    create(db)
    matches.record_matches(db, 1, [match(1, 0, Forfeit(1, Reason.ILLEGAL, "a\0b", b"", "c\0d"))])
    place = {"league_id": 1, "game": "66", "bot": 0, "opponent": 1, "seat": 0, "last_number": 9}
    matches.record_logs(db, [Log(**place, first_number=n, text=f"{n}\0!") for n in (2, 1)])
    (stored,) = matches.read_matches(db, 1)
    assert (stored.record.forfeit.detail[::2], stored.record.forfeit.log[::2]) == ("ab", "cd")
    assert [log.text[::2] for log in matches.read_logs(db, 1, 0)] == ["1!", "2!"]
    assert list(matches.read_logs(db, 1, 1)) == []


def test_saved_ratings_replace_the_earlier_ones(db):
    plan = create(db)
    for played in (PLAYED[:2], PLAYED):
        matches.record_matches(db, 1, played)
        fitted = finalize(db, plan)
    with db.reading() as session:
        stored = sorted(leagues.stored_ratings(session, 1), key=lambda rating: rating.rank)
    assert [(r.bot, r.as_of, r.forfeits) for r in stored] == [(0, 4, 0), (1, 4, 2)]
    assert [r.elo for r in stored] == [r.elo for r in fitted.ratings]


def test_a_reader_sees_one_moment(db):
    create(db)
    with db.reading() as session:
        assert leagues.played(session, 1) == 0
        matches.record_matches(db, 1, PLAYED)
        assert leagues.played(session, 1) == 0


def test_a_bundle_is_stored_once_under_its_hash(db):
    data = bytes(range(256))
    assert save_bundle(db, data) == save_bundle(db, data)
    assert load_bundle(db, save_bundle(db, data)) == data


def test_a_league_is_played_and_verified(upcard, location):
    upcard.bot("noisy", "return 'no\\0move'", setup="print('a\\0b')")
    upcard.run("league", "noisy.py", "random", "--game", "66", "--matches", 2, "--db", location)
    upcard.run("verify", "--db", location)
