"""A competition's anchor, cut and places, on a real database with results from known strengths."""

import csv
import io
import re
from dataclasses import replace

import pytest

from tests.competition.ladders import bot, grow
from tests.release.releases import serving
from upcard_server.bots.bundle import pack
from upcard_server.bots.resolve import resolve
from upcard_server.competition import entrants, state, submissions
from upcard_server.competition.final import finalists, schedule_final
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.results import host_results
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.league.schedule import scheduled
from upcard_server.records import MatchRecord, Timing, pack_deals
from upcard_server.results.cache import current_standings
from upcard_server.results.standings import finalize
from upcard_server.store.bundles import add_bundle
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues, plan_by_id
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import Competition, Entrant, Submission
from upcard_server.web.competition import answers
from upcard_server.web.competition.cookies import COOKIE
from upcard_server.web.links import Links
from upcard_server.web.pages import leagues_page

FILE = "deadline = 2999-01-01T00:00:00Z\nladder_matches = 400\nfinal_matches = 40\n"
GAMES = "66", "hurricane"
LADDER, FINAL = 1, 2


class Cup:
    """Each bot wins exactly the share of a stage's matches that its strength deserves."""

    def __init__(self, upcard, db):
        self.upcard, self.db, self.bots = upcard, db, {}

    def set_up(self, keys=""):
        file = self.upcard.folder / self.upcard.write("cup.toml", FILE + keys)
        state.set_up(self.db, read_competition_file(file))

    def enter(self, name, elo, games=None, house=False):
        with self.db.writing() as session:
            who = entrants.by_name(session, name) or Entrant(name=name, key=name, house=house)
            session.add(who)
            session.flush()
            sent = Submission(
                entrant_id=who.id,
                number=len(submissions.newest_first(session, who.id)) + 1,
                bundle=add_bundle(session, pack(resolve("random", self.upcard.folder))),
                status="passed",
            )
            session.add(sent)
        self.bots[sent.id] = bot(submissions.ladder_name(who, sent), elo, games)

    def play(self, plan, stages):
        matches, due = [], {}
        for number, round_, (game, bots) in scheduled(replace(plan, stages=stages)):
            weak, strong = sorted(bots, key=lambda bot: float(plan.entries[bot].source))
            gap = float(plan.entries[strong].source) - float(plan.entries[weak].source)
            key = game, weak, strong
            upset, due[key] = divmod(due.get(key, 0.5) + 1 / (1 + 10 ** (gap / 400)), 1)
            winner = bots.index(weak if upset else strong) if gap else None
            timing = (Timing(0, 0, 0),) * 2
            record = MatchRecord(number, round_, winner, (0, 0), timing, None, pack_deals([]))
            matches.append(PlayedMatch(game, bots, record))
        record_matches(self.db, plan.league.id, matches)

    def play_ladder(self):
        ladder = Ladder(self.db, LADDER, 400)
        ladder.sync({sent.id: self.bots[sent.id] for _, sent in submissions.in_play(self.db)})
        stages = list(iter(lambda: grow(self.db, ladder), None))
        self.play(ladder.plan, stages)
        return ladder

    def start_final(self):
        ladder = self.play_ladder()
        finalize(self.db, ladder.plan)
        chosen = finalists(self.db, state.required(self.db), ladder.best())
        schedule_final(self.db, {n: replace(self.bots[n], name=b.name) for n, b in chosen.items()})
        plan = plan_by_id(self.db, FINAL)
        self.play(plan, plan.stages)
        return plan

    def elos(self, league=LADDER):
        fitted = current_standings(self.db, plan_by_id(self.db, league))
        return {row.bot: row.elo for row in fitted.rows() if row.game == "66"}

    def places(self, game="66", column="place"):
        return {r.entrant: getattr(r, column) for r in host_results(self.db) if r.game == game}

    def disqualify(self, name, *undo):
        self.upcard.run("host", "disqualify", name, *undo)

    def final_on_the_site(self):
        page = leagues_page(self.db, Links(), list_leagues(self.db)[-1:])
        return re.sub("<[^>]*>", "", re.search("<dd>(.*?)</dd>", page)[1])


@pytest.fixture
def cup(upcard, request, monkeypatch):
    location = str(upcard.folder / "upcard.db")
    if "postgres_url" in request.fixturenames:
        location = request.getfixturevalue("postgres_url")
        monkeypatch.setenv("UPCARD_DB", location)
    with Database(location, create=True) as db:
        yield Cup(upcard, db)


def with_house(cup, keys=""):
    cup.set_up(keys)
    cup.enter("random", -200, house=True)
    cup.enter("greedy", 0, house=True)


def test_an_unchanged_bot_holds_still_as_others_join(cup):
    with_house(cup)
    cup.enter("ada", 150)
    for newcomers in [], [-300, -250], [-400, -350, -280]:
        for elo in newcomers:
            cup.enter(f"weak{elo}", elo)
        ladder = cup.play_ladder()
        assert cup.elos()["greedy #1"] == 1500
        assert cup.elos()["ada #1"] == pytest.approx(1650, abs=20)
    first_opponents = {stage.focus: stage.bots[1] for stage in ladder.plan.stages[::-1]}
    assert {first_opponents[newcomer] for newcomer in range(3, 8)} == {1}


def test_the_anchor_follows_a_new_version_and_passes_on_at_a_disqualification(cup):
    with_house(cup, 'anchor = "Greedy=1000"')
    cup.enter("ada", 150)
    cup.play_ladder()
    cup.enter("greedy", 50)
    finalize(cup.db, cup.start_final())
    assert cup.elos()["greedy #2"] == cup.elos(FINAL)["greedy"] == 1000
    cup.disqualify("greedy")
    assert cup.elos()["random #1"] == cup.elos(FINAL)["random"] == 1500
    cup.disqualify("greedy", "--undo")
    assert cup.elos()["greedy #2"] == cup.elos(FINAL)["greedy"] == 1000


def test_anchors_last_ratings_and_a_new_winner_on_postgresql(postgres_url, cup):
    with_house(cup)
    cup.enter("ada", 150)
    cup.play_ladder()
    before = cup.elos()["ada #1"]
    cup.enter("ada", 300)
    cup.enter("bob", 200)
    finalize(cup.db, cup.start_final())
    _, replaced = answers.entrant(cup.db, entrants.find(cup.db, "ada")).submissions
    assert [rating.elo for rating in replaced.last_ratings] == [before, before]
    cup.disqualify("ada")
    assert cup.elos(FINAL)["greedy"] == 1500
    assert (cup.places()["bob"], cup.final_on_the_site()) == (1, "won by bob")


def test_a_competition_under_way_keeps_its_mean_until_the_host_sets_the_key(cup):
    with_house(cup)
    with cup.db.writing() as session:
        row = session.get_one(Competition, 1)
        row.settings = {key: value for key, value in row.settings.items() if key != "anchor"}
    cup.set_up()
    cup.play_ladder()
    assert sum(cup.elos().values()) == pytest.approx(3000)
    cup.set_up('anchor = "random=0"')
    cup.play_ladder()
    assert cup.elos()["random #1"] == 0
    with pytest.raises(InputError, match="no house bot 'ada' to anchor on"):
        cup.set_up('anchor = "ada=0"')


@pytest.mark.slow
def test_a_replaced_version_keeps_its_last_rating(cup):
    with_house(cup)
    cup.enter("ada", 150)
    cup.play_ladder()
    before = cup.elos()["ada #1"]
    cup.enter("ada", 300)
    cup.play_ladder()
    ada = answers.entrant(cup.db, entrants.find(cup.db, "ada"))
    in_play, kept = (submission.last_ratings for submission in ada.submissions)
    assert in_play == []
    assert [(r.game, r.elo) for r in kept] == [(game, before) for game in GAMES]
    assert kept[0].low < before < kept[0].high < cup.elos()["ada #2"]
    token = cup.upcard.run("host", "token", "ada").stdout.strip()
    with serving(cup.upcard) as site:
        own = site.get(f"/competition/entrants/{ada.id}", headers={"Cookie": f"{COOKIE}={token}"})
        public = site.get("/leagues/L1/bots/2")
    assert re.search(f'frozen</small></th>\\s*<td class="num elo">{round(before)} ', own.text)
    assert "Better than version 1" in own.text
    assert re.search(f"Last Elo in 66.*>{round(before)}[ <]", public.text)


def test_all_who_tie_at_the_cut_go_through_and_share_a_place(cup):
    cup.set_up("final_cut = 2")
    for name in "ada", "bob", "cy":
        cup.enter(name, 0)
    final = cup.start_final()
    assert final.names == ["ada", "bob", "cy"]
    finalize(cup.db, final)
    assert cup.places() == cup.places(column="overall_place") == {"ada": 1, "bob": 1, "cy": 1}
    assert cup.final_on_the_site() == "a tie between ada, bob and cy"


@pytest.mark.slow
def test_finalists_come_first_house_bots_have_no_place_and_a_skipped_game_counts_lowest(cup):
    with_house(cup, "final_cut = 3")
    cup.enter("search", 500, house=True)
    for entry in ("ada", 300), ("bob", 200), ("half", 400, ("66",)), ("weak", -100):
        cup.enter(*entry)
    final = cup.start_final()
    assert set(cup.places(column="status").values()) == {"ladder"}
    assert "Not final" in cup.upcard.run("host", "results").stdout
    finalize(cup.db, final)
    house = dict.fromkeys(["random", "greedy", "search"])
    assert cup.places() == {"half": 1, "ada": 2, "bob": 3, "weak": 4} | house
    assert cup.places("hurricane") == {"ada": 1, "bob": 2, "weak": 3, "half": None} | house
    assert cup.places(column="overall_place") == {"ada": 1, "bob": 2, "half": 3, "weak": 4} | house
    assert cup.final_on_the_site() == "won by half"
    table = cup.upcard.run("host", "results").stdout
    assert re.search(r"\n +3 +half +1 +-\n", table) and re.search("house +search +final", table)
    text = cup.upcard.run("host", "results", "--format", "csv").stdout
    assert next(csv.reader(io.StringIO(text)))[-5:] == (
        ["forfeits", "email", "problem", "place", "overall_place"]
    )


@pytest.mark.parametrize("house", [True, False], ids=["with house bots", "alone"])
def test_disqualifying_the_winner_afterwards_gives_a_new_one_until_it_is_undone(cup, house):
    with_house(cup, "final_cut = 2") if house else cup.set_up("final_cut = 2")
    for entry in ("ada", 300), ("bob", 200), ("cy", 100):
        cup.enter(*entry)
    finalize(cup.db, cup.start_final())
    before = host_results(cup.db)
    cup.disqualify("ada")
    for column in "place", "overall_place":
        assert cup.places(column=column).items() >= {"ada": None, "bob": 1, "cy": 2}.items()
    assert cup.final_on_the_site() == "won by bob"
    cup.disqualify("ada", "--undo")
    assert (host_results(cup.db), cup.final_on_the_site()) == (before, "won by ada")
