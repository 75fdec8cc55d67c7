"""A forfeit on its entrant's page: drawn as that seat saw it, and reproduced from a download."""

import json
import re

import pytest

from tests.harness import ROOT
from tests.web.competition_site import CODE, competition_site
from tests.web.conftest import assert_accessible
from tests.web.test_competition import enter, play, schedule
from upcard.wire.games import MOVE_BYTES
from upcard_server.bots.bundle import pack, unpack
from upcard_server.bots.resolve import resolve
from upcard_server.competition import entrants, evidence, state, submissions
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.overview import entrant_by_id
from upcard_server.games.loading import GameMissing
from upcard_server.games.naming import named_games
from upcard_server.league.terms import terms_of
from upcard_server.records import Forfeit, Reason
from upcard_server.referee.table import Table
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.web.competition import failing_turn
from upcard_server.web.competition.cookies import COOKIE

ADA = "/competition/entrants/1"


@pytest.fixture
def site(tmp_path):
    with competition_site(tmp_path) as site:
        site.ada, site.other, _ = enter(site)
        schedule(site.db, 1, " #1")
        yield site


def forfeit(site, game="66"):
    """Ada crashes in match 1, on a real turn. Gives her view and her opponent's."""
    table = Table(terms_of(plan_by_id(site.db, 1), game, 1, (0, 1)), 1, 1, 1, lambda *_: None)
    while table.state.to_move != 0:
        table.turn()
        table.answer(MOVE_BYTES[table.state.legal_moves()[0]])
    lost = Forfeit(0, Reason.CRASH, "KeyError: <b>", table.turn(), "thinking\n" * 30 + "last words")
    table.forfeit(lost)
    record_matches(site.db, 1, [PlayedMatch(game, (0, 1), table.record())])
    return [table.state.view(seat) for seat in (0, 1)]


@pytest.mark.slow
def test_a_new_forfeit_appears_drawn_with_only_its_own_cards(page, site):
    page.context.add_cookies([{"name": COOKIE, "value": site.ada, "url": site.url}])
    page.goto(site.url + ADA)
    assert not page.query_selector("#forfeits")
    own, hidden = (set(map(str, view.hand)) for view in forfeit(site))
    page.wait_for_selector("#forfeits .felt")
    cards = page.eval_on_selector_all(".hand [data-card]", "all => all.map(n => n.dataset.card)")
    assert set(cards) == own
    assert not hidden & set(re.findall(r"\b[ATKQJ9][CDHS]\b", site.ask("GET", ADA, site.ada).text))
    for words in "KeyError: <b>", "last words", "upcard reproduce L1-1.json --bot":
        assert words in page.inner_text("#forfeits")
    # The other match with these decks is still to be played.
    assert page.inner_text("#recent ol") == "F"
    assert not page.query_selector("#recent ol a")
    assert_accessible(page)
    page.goto(f"{site.url}{ADA}/forfeits")
    page.wait_for_selector(".felt")
    assert_accessible(page)


def test_a_downloaded_turn_is_reproduced_with_no_database(site, upcard):
    forfeit(site)
    turn = site.ask("GET", f"{ADA}/forfeits/L1-1.json", site.ada)
    assert json.loads(turn.text)["game"] == "66"
    theirs = site.ask("GET", "/competition/entrants/2/forfeits/L1-1.json", site.other)
    assert theirs.status_code == 404
    file = upcard.write("L1-1.json", turn.text)
    assert "legal, and in time" in upcard.run("reproduce", file, "--bot", upcard.bot("good")).stdout
    wrong = upcard.run("reproduce", file, "--bot", upcard.bot("bad", "return 'stop'")).stdout
    assert "stop is not a legal move" in wrong
    assert "--bot" in upcard.refusal("reproduce", file)
    assert "no file" in upcard.refusal("reproduce", "gone.json", "--bot", "good.py")
    assert "not a saved turn" in upcard.refusal("reproduce", upcard.write("no.json", "[]"))


def test_a_plug_ins_turn_is_its_view_even_without_the_games_file(tmp_path, monkeypatch, upcard):
    (kuhn,) = named_games([str(ROOT / "tests/plugins/games/kuhn.py")])
    with competition_site(tmp_path, kuhn) as site:
        ada, *_ = enter(site)
        schedule(site.db, 1, " #1")
        own, _ = forfeit(site, kuhn.name)
        (lost,) = evidence.forfeited(site.db, entrant_by_id(site.db, 1), 1)
        assert "data-table=" in site.ask("GET", ADA, ada).text
        file = upcard.write("turn.json", site.ask("GET", f"{ADA}/forfeits/L1-1.json", ada).text)
    assert "legal, and in time" in upcard.run("reproduce", file, "--bot", "random").stdout

    def missing(game):
        raise GameMissing(game.name)

    monkeypatch.setattr(failing_turn, "rules_of", missing)
    turn = failing_turn.failing_turn(lost)
    assert (turn.table, json.loads(turn.view)) == (None, own)


def test_forfeits_are_paged_and_link_to_replays_once_their_cards_are_out_of_play(site, monkeypatch):
    play(site.db, 1, 1, 2, 3)
    links = re.findall(r'<a href="/matches/(L1-\d)" title', site.ask("GET", ADA, site.ada).text)
    assert links == ["L1-1", "L1-2"]
    monkeypatch.setattr(evidence, "PAGE_SIZE", 1)
    pages = [evidence.forfeited(site.db, entrant_by_id(site.db, 1), page) for page in (1, 2, 3)]
    assert [[lost.id for lost in page] for page in pages] == [["L1-3"], ["L1-1"], []]


def test_submit_and_the_pages_show_one_hash(tmp_path, upcard):
    with competition_site(tmp_path) as site:
        token = entrants.join(site.db, CODE, "Ada")
        options = "--server", site.url, "--token", token
        said = upcard.run("submit", upcard.bot("mine"), *options, "--no-wait").stdout
        (short,) = re.findall(r"the hash (\w{12})", said)
        submissions.record_check(site.db, 1, [])
        ((_, sent),) = submissions.in_play(site.db)
        bot = submissions.bot_of(site.db, state.required(site.db), sent.bundle, "Ada #1")
        Ladder(site.db, 1, 10).sync({sent.id: bot})
        for page in ADA, "/leagues/L1/bots/0":
            assert f"<code>{short}</code>" in site.ask("GET", page, token).text
        assert short in upcard.run("submit", *options).stdout
    broken = upcard.write("broken.py", "import upcard\nraise SystemExit\nupcard.run(None)")
    checked = upcard.run("check", broken, "--game", 66, status=1).stdout
    assert unpack(pack(resolve(broken, upcard.folder)), "broken").version[:12] in checked
