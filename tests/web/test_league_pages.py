"""League pages tell the truth: about a duel, a close result, and whether anything is playing."""

import html
import re
import threading
from collections import Counter
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.competition.test_results import Cup
from tests.harness import Upcard, wait_for
from tests.web.competition_site import competition_site
from tests.web.conftest import assert_accessible, follow
from upcard_server.competition import entrants
from upcard_server.competition.ladder import Ladder
from upcard_server.competition.leaderboard import counts
from upcard_server.competition.submissions import in_play
from upcard_server.competition.tokens import token_hash
from upcard_server.store.database import Database
from upcard_server.store.leagues import extend_league, list_leagues, plan_by_id
from upcard_server.store.playing import COMPETITION, being_played, playing
from upcard_server.store.serve_lock import serve_lock
from upcard_server.web import refresh
from upcard_server.web.competition.cookies import COOKIE
from upcard_server.web.report import write_report

pytestmark = pytest.mark.slow
DB = "--db", "cup.db"
SMALL = "--game", 66, "--matches", 2, "--jobs", 1, "--seed", 1, *DB


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A site whose L1 is a ladder. Each test adds the leagues that it needs."""
    folder = tmp_path_factory.mktemp("leagues")
    with competition_site(folder) as site:
        yield SimpleNamespace(**vars(site), upcard=Upcard(folder))


def newest(served):
    return f"L{list_leagues(served.db)[-1].league.id}"


def text(served, path, token=None):
    page = served.ask("GET", path, token).text
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def refreshed(page, locator):
    """Lets the page's clock run until this is on it."""
    wait_for(lambda: page.clock.fast_forward(2000) or locator.count(), 30)


def test_open_pages_show_a_new_league_and_a_newcomer_to_a_finished_one(served, page):
    served.upcard.run("league", "greedy", "random", "--name", "Early", *SMALL)
    league = newest(served)
    page.clock.install()
    paths = (
        f"/leagues/{league}",
        f"/leagues/{league}/matches",
        f"/leagues/{league}/bots/0",
        "/leagues",
    )
    tabs = [page.context.new_page() for _ in paths[1:]] + [page]
    for tab, path in zip(tabs, paths, strict=True):
        tab.goto(served.url + path)
    card = page.locator(f"#{league}")
    expect(card).to_contain_text("greedy, random")
    # Two matches prove nothing.
    expect(card.locator("dd")).to_have_text("no clear winner; greedy ahead")
    expect(tabs[0].locator(".history figcaption")).to_have_text("greedy random")
    assert not re.search(r"\d{4}", tabs[0].locator(".history").text_content())

    served.upcard.run("resume", league, "--add", "late=random", *DB)
    for tab in tabs:
        refreshed(tab, tab.locator("#content bdi", has_text="late"))


def test_a_page_with_nothing_new_is_not_made_again(served, monkeypatch):
    monkeypatch.setattr(refresh, "STALE_SECONDS", 10**12)

    def ask(path, tag):
        return httpx.get(served.url + path, headers={"If-None-Match": tag}, trust_env=False)

    for path in ("/leagues", "/leagues/L1", "/leagues/L1/matches"):
        assert "ETag" not in served.ask("GET", path).headers
        tag = ask(path, '"none"').headers["ETag"]
        assert ask(path, tag).status_code == ask(path, f"W/{tag}").status_code == 304
        with playing(served.db, COMPETITION):
            assert ask(path, tag).status_code == 200


def test_a_slow_league_is_running_and_a_killed_one_names_the_way_on(served, page):
    upcard, before = served.upcard, newest(served)
    slow = upcard.bot("slow", "while os.path.exists('hold'): time.sleep(0.05)")
    upcard.write("hold", "")
    command = upcard.start("league", slow, "random", "--reserve", "60s", *SMALL)
    try:
        league = wait_for(lambda: newest(served) != before and newest(served))
        page.clock.install()
        page.goto(f"{served.url}/leagues/{league}")
        refreshed(page, page.locator("h1 .running"))
    finally:
        command.kill()
        (upcard.folder / "hold").unlink()
        command.communicate()
    refreshed(page, page.locator("h1 .stopped"))
    expect(page.locator("#activity")).to_contain_text(f"upcard resume {league} ")
    assert f"To go on: upcard resume {league} Stopped" in text(served, "/leagues")
    for private in (upcard.folder.name, "cup.db"):
        assert private not in page.content() + text(served, "/leagues")
    assert_accessible(page)
    upcard.run("abandon", league, *DB)
    refreshed(page, page.locator("h1 .abandoned"))


def test_a_duel_shows_the_commands_answer_and_is_won_by_nobody(served, page, tmp_path):
    # The new bot is ahead, but not by as much as was asked.
    test = "--elo0", 380, "--elo1", 400, "--alpha", 0.4, "--beta", 0.4, "--game", 66, "--seed", 2
    half = served.upcard.bot("half", "if turn.rng.random() < 0.5: return turn.legal_moves[0]")
    printed = served.upcard.run("duel", half, "random", *test, *DB).stdout.splitlines()
    league = newest(served)
    verdict, difference = printed[:2]
    assert "half is not better than random" in verdict
    page.goto(served.url + "/leagues")
    card = page.locator(f"#{league}")
    expect(card).to_contain_text(verdict)
    expect(card).to_contain_text(difference.removeprefix("Difference: ").partition(", ")[0])
    expect(card).not_to_contain_text("won by")

    worst = re.findall(r"at move (\d+).*\n.*replay (L\d+-\d+) --deal (\d+)", "\n".join(printed))
    links = [f"{match}, deal\xa0{deal}, move\xa0{move}" for move, match, deal in worst]
    write_report(served.db, plan_by_id(served.db, int(league[1:])), tmp_path)
    for address in ((tmp_path / "index.html").as_uri(), f"{served.url}/leagues/{league}"):
        page.goto(address)
        expect(page.locator("#verdict")).to_have_text(verdict)
        expect(page.locator(".verdict")).to_contain_text(difference)
        assert page.locator(".worst a").all_inner_texts() == links
    assert_accessible(page)
    assert page.locator(".worst a").first.get_attribute("href").endswith(f"?deal={worst[0][2]}")

    with served.db.writing() as session:
        session.connection().exec_driver_sql(
            f"UPDATE league SET finished_at = NULL WHERE id = {league[1:]}"
        )
    assert ", deal" not in text(served, f"/leagues/{league}")


def test_losses_need_a_bot(site, page):
    page.goto(site.url + "/leagues/L1/matches")
    page.get_by_label("Result").select_option(label="The bot lost")
    follow(page, page.get_by_role("button", name="Filter"))
    expect(page.locator(".lede")).to_have_text(re.compile(r"^\d+ matches had a winner\.$"))
    bot = page.get_by_label("Bot", exact=True)
    expect(bot).to_have_accessible_description("Choose a bot to see the matches that it lost.")
    bot.select_option(label="cheat")
    follow(page, page.get_by_role("button", name="Filter"))
    expect(page.locator(".lede")).to_have_text("24 matches lost by cheat.")
    expect(page.locator(".field-error")).to_have_count(0)


def test_a_ladder_rests_counts_as_the_competition_does_and_marks_my_row(served, page):
    db, cup = served.db, Cup(served.upcard, served.db)
    for name, elo in ("ada", 100), ("bob", 0), ("cy", -50):
        cup.enter(name, elo)
    cup.enter("greedy", 0, house=True)
    cup.play_ladder()
    cup.enter("bob", 50)
    cup.play_ladder()
    with db.writing() as session:
        entrants.by_name(session, "bob").token_hash = token_hash("up_bob")
    assert counts(db) == (3, 3, 1)
    assert "upcard serve --competition FILE" in text(served, "/leagues/L1")
    assert "You" not in text(served, "/leagues/L1")

    with serve_lock(db, threading.Event()):
        page.context.add_cookies([{"name": COOKIE, "value": "up_bob", "url": served.url}])
        page.goto(served.url + "/leagues/L1")
        expect(page.locator("h1 .tag")).to_have_text("Resting")
        expect(page.locator(".lede")).to_contain_text("3 bots and 1 house bot")
        expect(page.locator(".standings tr.own th")).to_have_text(re.compile("^bob.* You$"))
        assert "3 bots and 1 house bot: ada #1, cy #1, bob #2, greedy #1" in text(
            served, "/leagues"
        )
        assert_accessible(page)

        cup.enter("dee", 0)
        ladder = Ladder(db, 1, 400)
        ladder.sync({sent.id: cup.bots[sent.id] for _, sent in in_play(db)})
        extend_league(db, ladder.plan, [ladder.next_stage(Counter())])
        assert "ladder Running" in text(served, "/leagues/L1")
        served.upcard.run("host", "disqualify", "dee", *DB)
        assert "ladder Resting" in text(served, "/leagues/L1")


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_lock_lasts_while_any_of_its_holders_does(kind, tmp_path, request):
    location = request.getfixturevalue("postgres_url") if kind != "sqlite" else tmp_path / "[a].db"
    with Database(str(location), create=True) as db:
        with playing(db, 3), serve_lock(db, threading.Event()):
            with playing(db, 3), playing(db, 4):
                wait_for(lambda: being_played(db) == {COMPETITION, 3, 4})
            wait_for(lambda: being_played(db) == {COMPETITION, 3})
        wait_for(lambda: not being_played(db))
    assert not list(tmp_path.glob("*-playing-*"))
