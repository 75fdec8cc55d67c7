"""The table's controls and what it teaches, in a real browser, on chosen cards."""

import threading
from contextlib import closing
from itertools import count
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from tests.harness import Upcard, wait_for
from tests.web.competition_site import competition_site
from tests.web.conftest import assert_accessible, follow
from tests.web.test_play import HURRY, MY_TURN
from upcard import Match
from upcard.games.cards import parse_cards, write_cards
from upcard_server.bots.resolve import resolve
from upcard_server.casual import browser_match
from upcard_server.casual.browser_match import BrowserMatch, Snapshot
from upcard_server.casual.browser_tables import BrowserTables
from upcard_server.games.loading import rules_of
from upcard_server.games.naming import named_games
from upcard_server.records import DealRecord
from upcard_server.referee.decks import first_dealer, new_secret

pytestmark = pytest.mark.slow


SHORT = "66:hand_size=1,target=4"
"""Whoever closes fails at the next trick, and the other scores 3."""
CLOSER = 'if "close" in map(str, turn.legal_moves): return "close"'


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """A site in this process, where the person deals first in a game of one-card hands."""
    upcard = Upcard(tmp_path_factory.mktemp("tables"))
    field = ["random", upcard.bot("closer", CLOSER), upcard.bot("edited"), upcard.bot("gone")]
    bots, games = [resolve(typed, upcard.folder) for typed in field], named_games([SHORT])
    secrets = (new_secret(str(seed)) for seed in count())
    secret = next(s for s in secrets if first_dealer(s, rules_of(games[0]), 1) == 0)
    with (
        competition_site(upcard.folder) as site,
        patch.object(browser_match, "new_secret", lambda: secret),
        closing(site.app.state.tables),
    ):
        site.upcard = upcard
        site.app.state.tables = site.tables = BrowserTables(site.db, bots, False, games=games)
        yield site


@pytest.fixture
def page(page):
    page.add_init_script(HURRY)
    page.emulate_media(reduced_motion="reduce")
    return page


def sit_down(club, page, bot):
    page.goto(f"{club.url}/play")
    page.select_option("#game", SHORT)
    page.select_option("#bot", bot)
    follow(page, "text=Deal the cards")


@pytest.fixture
def pose(club, page, monkeypatch):
    """Opens a table at a chosen position, with no bot behind it. Gives the moves that it sends."""
    sent = []
    monkeypatch.setattr(BrowserMatch, "_run", lambda table: table._closed.wait())
    monkeypatch.setattr(BrowserMatch, "move", lambda table, version, text: sent.append(text))
    table_id = club.tables.open("random", "66")

    def at(game, top, moves=(), dealer=1):
        table, [spec] = club.tables.table(table_id), named_games([game])
        table.game, table.rules, first = spec, rules_of(spec), parse_cards(top)
        deck = [*first, *(card for card in table.rules.cards if card not in first)]
        match = Match(table.rules, decks=[deck], dealer=dealer)
        for move in moves:
            match.play(move)
        deal = DealRecord(dealer, write_cards(deck), [], list(moves), (0, 0))
        table.snapshot = Snapshot(table.snapshot.version + 1, [deal], match.legal_moves)
        page.goto(f"{club.url}/play/{table_id}")
        page.wait_for_selector(MY_TURN)
        return sent

    yield at
    club.tables.leave(table_id)


def card(page, name):
    return page.locator(f"#felt button[data-card='{name}']")


def assert_in_reach(page, selector):
    nodes = page.locator(selector).all()
    assert nodes
    for node in nodes:
        expect(node).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_match_keeps_its_score_through_a_slow_referee_and_reloads(club, page, monkeypatch):
    answering, show_turn = threading.Event(), BrowserMatch._show_turn

    def held_up(table, deals, turn):
        assert len(deals) == 1 or answering.wait(60)
        show_turn(table, deals, turn)

    def assert_first_deal_is_scored():
        expect(page.locator(".score-sheet .gains span b")).to_have_text(["+3", "+0"])
        expect(page.locator(".near .match-score")).to_have_text("match 3")

    monkeypatch.setattr(BrowserMatch, "_show_turn", held_up)
    sit_down(club, page, "closer")
    page.locator(".near .hand button").click()
    assert_first_deal_is_scored()
    # The match may be over, for all that the page knows yet.
    assert page.locator("#choices button").count() == 0
    answering.set()
    page.wait_for_selector("text=Continue")
    page.reload()
    assert_first_deal_is_scored()
    page.click("text=Continue")
    page.wait_for_selector("#prompt:has-text('Your turn')")
    page.reload()
    page.wait_for_selector("#prompt:has-text('Your turn')")
    page.click("#scores summary")
    assert "held the closer" in page.inner_text("#scores details")

    page.click("#choices :text('Close the stock')")
    page.click("#answers :text('Close the stock')")
    page.locator(".near .hand button").click()
    page.click("text=Continue")
    page.locator(".near .hand button").click()
    page.wait_for_selector(".score-sheet .ending")
    page.reload()
    expect(page.locator("#scores p").last.locator("span")).to_have_text(["Match", "6", "3"])
    finished, heading = page.url, page.inner_text("h1")
    page.click("text=Play again")
    page.wait_for_url(lambda url: url != finished)
    assert page.inner_text("h1") == heading
    assert "against closer" in heading


def test_leaving_asks_first_and_remembers_the_opponent(club, page, pose):
    pose("scopa", "")
    table = page.url
    page.click("text=Leave the table")
    page.click("text=Keep playing")
    assert page.url == table
    assert page.request.get(f"{table}/state").ok
    page.click("text=Leave the table")
    page.click("#answers :text('Leave')")
    page.wait_for_url("**/play?*")
    assert (page.input_value("#game"), page.input_value("#bot")) == ("scopa", "random")
    assert page.request.get(f"{table}/state").status == 404


def test_leaving_by_a_link_closes_the_table(club, page, pose):
    pose("66", "")
    table_id = page.url.rpartition("/")[2]
    page.click(".masthead nav :text('Play')")
    page.click("#answers :text('Leave')")
    page.wait_for_url("**/play")
    wait_for(lambda: club.tables.table(table_id) is None)


def test_an_edited_bot_plays_and_a_missing_one_says_why(club, page, caplog):
    club.upcard.bot("edited", CLOSER)
    sit_down(club, page, "edited")
    page.wait_for_selector("#moves :text('edited closes the stock')")
    club.tables.leave(page.url.rpartition("/")[2])
    assert "with edited has closed: its player left" in caplog.text
    page.wait_for_selector("#again")

    (club.upcard.folder / "gone.py").unlink()
    sit_down(club, page, "gone")
    assert "gone's files are gone" in page.inner_text("form .field-error")
    assert (page.input_value("#game"), page.input_value("#bot")) == (SHORT, "gone")
    assert "gone.py: no such bot" in caplog.text


@pytest.mark.parametrize("size", [(320, 568), (390, 664)], ids=["320", "390"])
def test_every_button_of_a_hand_of_marriages_is_in_reach_on_a_phone(page, pose, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    # With 65 points, two marriages that stop, the exchange and the close.
    deck = "AC JC AD JD KH 9C QH 9D KS JS QS 9S KC TC QC TD 9H JH TH AH"
    opening = ["KH marriage", "9S", "AC", "TC"]
    game = "66:hand_size=9,exchange=while_open"
    sent = pose(game, deck, opening)
    assert "Announce marriage and stop with" in page.inner_text("#prompt")
    assert_in_reach(page, "#choices button, .near .hand button")
    card(page, "KS").click()
    assert page.locator("#choices button").count() == 4
    assert_in_reach(page, "#choices button, .near .hand button")
    # Another card is now selected like the first, and not played.
    card(page, "AD").click()
    card(page, "QS").click()
    page.click("[data-move='QS marriage stop']")
    assert wait_for(lambda: sent) == ["QS marriage stop"]


def test_a_tap_only_selects_where_cards_capture(page, pose):
    sent = pose("hurricane", "AC 7C KC 2D 5S 6H JH")
    assert card(page, "KC").get_attribute("data-value") == "10"
    for name, question in (("AC", "captures nothing"), ("7C", "How will you play")):
        card(page, name).click()
        assert card(page, name).get_attribute("aria-pressed") == "true"
        assert question in page.inner_text("#prompt")
    card(page, "2D").click()
    card(page, "5S").click()
    page.click("#choices :text('Capture')")
    assert wait_for(lambda: sent) == ["7C takes 2D 5S"]


def test_closing_says_what_it_risks_before_it_is_sent(page, pose):
    page.set_viewport_size({"width": 320, "height": 568})
    sent = pose("schnapsen", "AC JC TC", ["AC", "JC"])
    assert page.locator("#guide td").all_inner_texts() == ["11", "10", "4", "3", "2"]
    page.click("text=Close the stock")
    assert "You have 13 points, and need 53 more from 5 tricks" in page.inner_text("#stakes")
    assert_in_reach(page, "#stakes, #answers button")
    assert_accessible(page)
    page.click("text=Not now")
    card(page, "TC").click()
    assert wait_for(lambda: sent) == ["TC"]
