"""What changes in a large competition, shown on a small one with the thresholds lowered."""

import html
import re
import threading
from types import SimpleNamespace

import pytest
from in_process_site import visiting
from made_up import made_up_competition

from tests.competition.ladders import bot, grow, new_ladder
from tests.competition.test_ladder import field, only, run
from upcard_server.audit import verify
from upcard_server.competition import field as loading
from upcard_server.competition import last_ratings, state
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.leaderboard import leaderboard
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.results import cache
from upcard_server.results import standings as fitting
from upcard_server.store import rated, stages
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id, set_excluded
from upcard_server.store.matches import read_matches
from upcard_server.web import pages
from upcard_server.web.competition.pages import challenges


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    with Database(str(tmp_path_factory.mktemp("large") / "cup.db"), create=True) as db:
        made = made_up_competition(db, 120, 6)
        with visiting(db) as get:
            rows = leaderboard(db, state.required(db)).rows
            yield SimpleNamespace(db=db, made=made, get=get, rows=rows)


@pytest.fixture
def db(tmp_path):
    with Database(str(tmp_path / "ladder.db"), create=True) as db:
        yield db


def listed(page):
    return re.findall(r'class="name"><a href="[^"]*"><bdi>(.*?)</bdi>', page.text)


def test_the_leaderboard_has_pages_and_the_readers_row_on_each(cup):
    names = [row.name for row in cup.rows]
    line = next(n for n in range(110, 120) if not cup.rows[n].house)
    token = cup.made.tokens[cup.rows[line].entrant_id - 1]
    first, second = (cup.get(f"/competition/leaderboard?page={n}", token) for n in (1, 2))
    assert listed(first) == names[:100] + names[line - 1 : line + 2]
    assert listed(second) == names[100:]
    assert [page.text.count('<tr class="own">') for page in (first, second)] == [1, 1]
    assert [page.text.count("The cut:") for page in (first, second)] == [1, 0]
    assert 'href="?page=2">Next' in first.text
    assert "ends at page 2" in cup.get("/competition/leaderboard?page=3").text
    for page in (1, 2):
        league = cup.get(f"/leagues/L1?page={page}", token)
        assert league.text.count('class="tag you"') == 2
    assert len(listed(cup.get("/leagues/L1?page=2"))) == 2 * 22


def test_the_hosts_pages_keep_the_search_and_copy_every_email(cup):
    first = cup.get("/competition/host?search=example", cup.made.host_token)
    (link, *_) = re.findall(r'href="(\?[^"]*)">Next', first.text)
    second = cup.get(f"/competition/host{html.unescape(link)}", cup.made.host_token)
    assert (len(listed(first)), len(listed(second))) == (100, 20)
    assert len({*listed(first), *listed(second)}) == 120
    assert "Copy these 120 emails" in second.text


def test_a_menu_of_too_many_bots_has_only_the_chosen(cup, monkeypatch):
    for module in pages, challenges:
        monkeypatch.setattr(module, "MOST_CHOICES", 100)
    page = cup.get("/competition/challenges?opponent=7", cup.made.tokens[0]).text
    assert re.findall(r'<option id="[^>]*>([^<]*)', page) == ["Entrant 6", "greedy", "random"]
    page = cup.get("/leagues/L1/matches?bot=3").text
    assert set(re.findall(r"<option[^>]*>(Entrant[^<]*)", page)) == {"Entrant 3 #1"}


def test_the_director_unpacks_no_bot_that_is_on_a_large_ladder(cup, monkeypatch):
    monkeypatch.setattr(loading, "MOST_KEPT_LOADED", 100)
    loader = SimpleNamespace(load=lambda sent, name: bot(name, "loaded"), keep_only=len)
    plan = plan_by_id(cup.db, 1)
    newest = plan.entries.pop()
    bots = loading.VersionsInPlay(cup.db, loader, print).load(plan)
    assert len(bots) == 122
    assert [each.name for each in bots.values() if each.source == "loaded"] == [newest.name]


def test_results_are_read_whole_across_blocks(cup, monkeypatch):
    monkeypatch.setattr(rated, "_BLOCK", 101)
    wanted = [
        [*match.bots, 2 - 2 * match.record.winner, (match.record.number + 1) // 2]
        for match in read_matches(cup.db, 1)
        if match.game == "hurricane"
    ]
    with cup.db.reading() as session:
        assert rated.results(session, cup.made.plan.league, "hurricane").tolist() == wanted


def test_stages_that_are_read_later_are_those_of_the_plans_moment(db, monkeypatch):
    monkeypatch.setattr(stages, "READ_AT_ONCE", 1)
    ladder = new_ladder(db, ["66"], 20, 4)
    ladder.sync(field(4))
    first = [grow(db, ladder) for _ in range(2)]
    plan, again = plan_by_id(db, 1), Ladder(db, 1, 20)
    assert plan.stages.unread_size == plan.size == ladder.plan.size
    third = grow(db, again)
    rounds = range(third.first_round + 1)
    unread = [[s.first_number for s in plan.stages_with_round(n)] for n in rounds]
    assert [stage.first_number for stage in plan.stages] == [s.first_number for s in first]
    assert unread == [[s.first_number for s in plan.stages_with_round(n)] for n in rounds]
    assert again.plan.size == plan_by_id(db, 1).size == plan.size + third.size


def test_a_large_ladder_plays_on_while_a_replaced_version_is_rated(db, monkeypatch):
    ladder, bots, may_fit = new_ladder(db, ["66"], 20, 5), field(5), threading.Event()
    ladder.sync(only(bots, 1, 2, 3, 4))
    run(db, ladder)
    before = {
        r.bot: {"66": [r.elo, r.low, r.high]} for r in fitting.standings(db, ladder.plan).ratings
    }
    monkeypatch.setattr(last_ratings, "QUICK_MATCHES", 0)
    monkeypatch.setattr(
        last_ratings, "ratings_of", lambda *given: may_fit.wait(30) and fitting.ratings_of(*given)
    )
    ladder.sync(only(bots, 2, 3, 4, 5))
    assert grow(db, ladder).focus == 4
    assert plan_by_id(db, 1).entries[0].last_ratings is None
    may_fit.set()
    ladder.best()
    assert plan_by_id(db, 1).entries[0].last_ratings == before[0]

    # As if the server had stopped before the fit.
    set_excluded(db, 1, [1], True)
    Ladder(db, 1, 20).best()
    assert list(plan_by_id(db, 1).entries[1].last_ratings) == ["66"]


def test_viewers_of_a_large_ladder_wait_for_a_disqualification_but_not_a_new_version(
    db, monkeypatch
):
    ladder, bots = new_ladder(db, ["66"], 20, 5), field(5)
    ladder.sync(only(bots, 1, 2, 3, 4))
    run(db, ladder)
    # Every fit is then slow, and the rest after it long.
    for name, value in ("QUICK_MATCHES", 0), ("PATIENCE", 0), ("REST", 1e6):
        monkeypatch.setattr(cache, name, value)
    first = cache.current_standings(db, plan_by_id(db, 1))
    ladder.sync(only(bots, 2, 3, 4, 5))
    assert cache.current_standings(db, plan_by_id(db, 1)) is first
    set_excluded(db, 1, [1], True)
    assert cache.current_standings(db, plan_by_id(db, 1)).excluded == {0, 1}


def test_verify_takes_estimated_intervals_and_those_of_the_first_release(db, monkeypatch):
    ladder = new_ladder(db, ["66"], 6, 24)
    ladder.sync(field(24, step=10))
    run(db, ladder)
    exact = list(fitting.finalize(db, ladder.plan).rows())
    whole_fit = fitting.fit
    monkeypatch.setattr(verify, "EXACT_UP_TO", 10)
    monkeypatch.setattr(
        fitting, "fit", lambda results, anchor, most: whole_fit(results, anchor, most // 60)
    )
    assert verify.verify_database(db, "L1").passed
    for excluded in True, False:
        set_excluded(db, 1, [0], excluded)
    assert list(fitting.finalize(db, ladder.plan).rows()) != exact
    monkeypatch.setattr(verify, "MAX_BOTS", 0)
    assert verify.verify_database(db, "L1").passed


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("max_entrants = 10001\nfinal_cut = 32", "from 1 to 10,000"),
        ("max_entrants = 1981", "Add a line such as final_cut"),
    ],
)
def test_a_field_that_could_not_be_played_is_refused(tmp_path, lines, words):
    file, start = tmp_path / "cup.toml", "deadline = 2999-01-01T00:00:00Z\n"
    file.write_text(start + lines)
    with pytest.raises(InputError, match=words):
        read_competition_file(file)
    file.write_text(f"{start}max_entrants = 10000\nfinal_cut = 32")
    assert read_competition_file(file).settings.max_entrants == 10_000
