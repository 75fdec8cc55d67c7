"""Challenges are limited, private and unrated, and use only the room that other work leaves."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.bots.hostile import BOT, zipped
from tests.harness import require, wait_for
from upcard_server.competition import (
    challenge_scores,
    challenge_sittings,
    challenges,
    entrants,
    intake,
    state,
    submissions,
)
from upcard_server.competition.director import Director
from upcard_server.competition.field import Loader, VersionsInPlay
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.refusal import Refused
from upcard_server.competition.settings import read_competition_file
from upcard_server.results.standings import standings
from upcard_server.store.browse import latest_entries
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues, load_plan, plan_by_id
from upcard_server.store.matches import read_matches
from upcard_server.store.models import Bundle, Submission, now
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.local_pool import LocalPool

FILE = """
games = ["66", "hurricane"]
deadline = 2999-01-01T00:00:00Z
decks = "mirrored"
ladder_matches = 2
final_matches = 2
move_time = "5m"
"""
ADA, BOB, CY = 1, 2, 3
# In a sitting's third match, which here only a challenge has.
STALLS = """
import time, upcard
def choose(turn):
    if turn.match_id >= 3:
        time.sleep(250)
    return turn.legal_moves[0]
upcard.run(choose)
"""


class Cup:
    def __init__(self, upcard, db):
        self.upcard, self.db, self.log = upcard, db, []
        self.configure()

    def configure(self, more=""):
        path = self.upcard.folder / self.upcard.write("cup.toml", FILE + more)
        state.set_up(self.db, read_competition_file(path))

    def submit(self, name, code=BOT, games='["66"]', passed=True):
        manifest = f"run = 'python bot.py'\ngames = {games}"
        data = zipped([("bot.toml", manifest), ("bot.py", f"# {name}\n{code}")])
        entrants.invite(self.db, [entrants.Invited(name, "")])
        sent = intake.submit(self.db, entrants.find(self.db, name).id, data)
        if passed:
            submissions.record_check(self.db, sent.id, [])

    def enter(self, *names):
        """Put them on the ladder, as the director would."""
        for name in names:
            self.submit(name)
        competition = state.required(self.db)
        ladder = Ladder(self.db, competition.ladder_id, 2)
        ladder.sync(VersionsInPlay(self.db, Loader(self.db, competition), print).load(ladder.plan))

    def ask(self, challenger=ADA, opponent=BOB, game="66"):
        return challenges.ask(self.db, challenger, opponent, game)

    def card(self, challenge):
        return challenge_scores.find(self.db, challenge)

    def directed(self, remote=False):
        require("bwrap")
        return Director(self.db, 1, remote, self.log.append)


@pytest.fixture
def cup(upcard):
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        yield Cup(upcard, db)


def test_only_those_with_a_bot_in_play_take_part(cup):
    cup.submit("Ada", games='["66", "hurricane"]')
    cup.enter("Bob", "Cy")
    cup.submit("Di", passed=False)
    entrants.set_disqualified(cup.db, CY, True)
    for asked, words in [
        ((ADA, ADA), "choose another entrant"),
        ((ADA, CY), "choose another entrant"),
        ((ADA, 4), "choose another entrant"),
        ((ADA, 99), "choose another entrant"),
        ((CY, ADA), "disqualified"),
        ((4, ADA), "no bot in play"),
        ((ADA, BOB, "hurricane"), "Bob does not play"),
        ((BOB, ADA, "hurricane"), "games that your bot plays"),
    ]:
        with pytest.raises(Refused, match=words):
            cup.ask(*asked)
    offer = challenges.offer(cup.db, state.required(cup.db), ADA)
    assert [other.name for other in offer.opponents] == ["Bob"]
    assert not challenges.unfinished(cup.db)


def test_each_limit_refuses_and_says_what_to_do(cup, monkeypatch):
    cup.enter("Ada", "Bob")
    cup.configure("challenges_per_hour = 2")
    first = cup.ask()
    with pytest.raises(Refused, match="last challenge is not over"):
        cup.ask()
    monkeypatch.setattr(challenges, "MAX_QUEUE", 1)
    with pytest.raises(Refused, match="queue is full"):
        cup.ask(BOB, ADA)
    with pytest.raises(Refused, match="only the entrant who asked"):
        challenges.withdraw(cup.db, first, BOB)
    challenges.withdraw(cup.db, first, ADA)
    challenges.withdraw(cup.db, cup.ask(), ADA)
    with pytest.raises(Refused, match=r"2 challenges an hour\. Try again in 60 minutes"):
        cup.ask()
    monkeypatch.setattr(challenges, "now", lambda: now() + timedelta(minutes=61))
    challenges.withdraw(cup.db, cup.ask(), ADA)
    cup.configure("challenges_per_hour = 0")
    with pytest.raises(Refused, match="turned challenges off"):
        cup.ask()
    cup.configure()
    monkeypatch.setattr(state, "now", lambda: now() + timedelta(days=365_000))
    with pytest.raises(Refused, match="to the deadline"):
        cup.ask()


def test_of_many_requests_at_once_one_is_taken(upcard, location):
    with Database(location, create=True) as db:
        cup, together = Cup(upcard, db), threading.Barrier(4)
        cup.enter("Ada", "Bob")

        def ask(_):
            together.wait()
            try:
                return cup.ask()
            except Refused:
                return None

        with ThreadPoolExecutor(4) as threads:
            [taken] = filter(None, threads.map(ask, range(4)))
        assert [card.league.id for card in challenge_scores.newest(db, BOB)] == [taken]
        challenges.mark(db, {taken: challenges.Status.BEHIND_LADDER})
        assert cup.card(taken).waiting
        assert [queued.league_id for queued in challenges.unfinished(db)] == [taken]


def test_a_challenge_has_cards_of_its_own_and_is_not_listed_as_a_league(cup):
    cup.enter("Ada", "Bob")
    ladder, one, two = (plan_by_id(cup.db, n).league for n in (1, cup.ask(), cup.ask(BOB, ADA)))
    assert (ladder.options.decks, one.options.decks) == ("mirrored", "fresh")
    assert len({ladder.secret, one.secret, two.secret}) == 3
    assert one.options.sandbox == ladder.options.sandbox
    assert load_plan(cup.db, None).league.id == ladder.id
    assert [summary.league.id for summary in list_leagues(cup.db)] == [ladder.id]
    assert {league.id for _, league in latest_entries(cup.db, 2)} == {ladder.id}
    assert cup.card(two.id).ahead == 1


@pytest.mark.slow
def test_a_challenge_makes_way_for_all_other_work_and_survives_a_restart(cup, monkeypatch):
    started, submit = [], LocalPool.submit

    def note(pool, job):
        started.append((getattr(job, "league_id", "check"), pool.busy))
        submit(pool, job)

    monkeypatch.setattr(LocalPool, "submit", note)
    monkeypatch.setattr(challenges, "MATCHES", 40)
    cup.submit("Ada")
    cup.submit("Bob", STALLS)
    cup.enter()
    stuck = cup.ask()

    def ladder_matches():
        return list(read_matches(cup.db, 1))

    with cup.directed():
        wait_for(lambda: cup.card(stuck).status == "playing" and len(cup.card(stuck).outcomes) == 2)
        # It was asked for first, and yet the ladder went first.
        assert started == [(1, 0), (1, 0), (stuck, 0)]
        # Bob now keeps the only core for minutes, unless he is made to give it up.
        cup.submit("Cy", "raise SystemExit(1)", passed=False)
        wait_for(lambda: submissions.of_entrant(cup.db, CY)[0].status == "failed")
        wait_for(lambda: started[3:] == [("check", 0), (stuck, 0)])
        cup.submit("Di")
        wait_for(lambda: len(ladder_matches()) == 4)
    assert started[5:7] == [(1, 0), (1, 0)]
    assert cup.card(stuck).status == "queued"
    kept = cup.card(stuck).outcomes
    with cup.directed():
        wait_for(lambda: len(cup.card(stuck).outcomes) > len(kept))
        monkeypatch.setattr(state, "now", lambda: now() + timedelta(days=365_000))
        wait_for(lambda: state.required(cup.db).phase == "finished")
    assert cup.card(stuck).status == "too_late"
    assert kept.items() <= cup.card(stuck).outcomes.items()
    assert not any(match.record.forfeit for match in ladder_matches())
    assert all(line.startswith("The final") for line in cup.log)


@pytest.mark.slow
def test_every_way_of_ending_frees_the_queue_and_leaves_the_ratings_alone(cup, monkeypatch):
    cup.submit("Ada")
    cup.submit("Bob", STALLS)
    cup.enter("Cy")
    slow, played, out = cup.ask(BOB, ADA), cup.ask(ADA, CY), cup.ask(CY, BOB)
    with cup.directed():
        wait_for(lambda: cup.card(slow).outcomes and cup.card(out).status == "behind_challenges")
        before = standings(cup.db, plan_by_id(cup.db, 1))
        with monkeypatch.context() as patch:
            patch.setattr(challenge_sittings, "LONGEST_SITTING_SECONDS", 0)
            wait_for(lambda: cup.card(slow).status == "too_slow")
        wait_for(lambda: cup.card(played).status == "played")
        assert standings(cup.db, plan_by_id(cup.db, 1)).ratings == before.ratings
        entrants.set_disqualified(cup.db, BOB, True)
        wait_for(lambda: cup.card(out).status == "entrant_out")
    card = cup.card(played)
    assert card.wins(0) + card.wins(1) == challenges.MATCHES
    for outcome in card.outcomes.values():
        assert outcome.score[outcome.winner] > outcome.score[1 - outcome.winner]
    assert not cup.log
    cup.upcard.run("export", f"L{played}", "--out", "challenge.jsonl")
    for checked in ("challenge.jsonl", f"L{played}", f"L{slow}"):
        cup.upcard.run("verify", checked)
    assert "part of a competition" in cup.upcard.refusal("resume", f"L{slow}")


def test_a_challenge_that_cannot_be_played_is_given_up_and_blames_nobody(cup):
    cup.enter("Ada", "Bob")
    broken = cup.ask()
    with cup.db.writing() as session:
        session.get_one(Bundle, session.get_one(Submission, ADA).bundle).data = b"rotten"
    dispatcher = Dispatcher(cup.db, LocalPool(1), threading.Event(), cup.log.append)
    loader = Loader(cup.db, state.required(cup.db))
    source = challenge_sittings.ChallengeSittings(cup.db, loader, dispatcher, cup.log.append)
    source.room = 1
    source.refresh(source, source, closed=False)
    dispatcher.run(source)
    assert (cup.card(broken).status, cup.card(broken).outcomes) == ("broke_off", {})
    [said] = cup.log
    assert said.startswith(f"Challenge {broken} broke off, and is given up: Ada #1")
