"""Playing against a real bot process, by clicking cards in a real browser."""

import pytest

from tests.web.conftest import assert_accessible, follow

pytestmark = pytest.mark.slow

# The page's pauses are for people.
HURRY = "{ const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 100); }"
MY_TURN = "#prompt:has-text('Your turn'), #choices :text('Continue'), #again:not([hidden])"


@pytest.fixture
def sit_down(site, page):
    def at(game):
        page.add_init_script(HURRY)
        page.emulate_media(reduced_motion="reduce")
        page.goto(f"{site.url}/play")
        page.select_option("#bot", label="greedy")
        page.select_option("#game", game)
        follow(page, "text=Deal the cards")
        page.wait_for_selector(MY_TURN)

    yield at
    table = page.url
    page.click("text=Leave the table")
    page.click("#answers :text('Leave')")
    page.wait_for_url("**/play?*")
    assert page.request.get(f"{table}/state").status == 404


def play_a_card(page):
    """Plays the first card on offer, capturing if it can. Gives the table cards clicked."""
    page.locator(".near .hand button").first.click()
    clicks = 0
    while page.locator("#choices :text('Cancel')").count():
        takeable = page.locator(".middle button[aria-pressed=false]")
        clicks += bool(takeable.count())
        (takeable if takeable.count() else page.locator("#choices button")).first.click()
    page.wait_for_selector(MY_TURN)
    return clicks


@pytest.mark.parametrize("game", ["66", "hurricane"])
def test_a_whole_deal_is_played_by_clicks(sit_down, page, game):
    sit_down(game)
    assert page.locator(".far .hand .back").count() >= 2
    assert_accessible(page)
    turns = clicks = 0
    while not page.locator(".score-sheet").count():
        clicks += play_a_card(page)
        turns += 1
    if game == "hurricane":
        assert turns == 18
        assert clicks > 0
        assert page.locator(".won-pile [data-card]").count() == 40
    assert "Deal 1" in page.inner_text(".score-sheet")
    assert page.locator(".score-sheet li").count() > 0
    page.click("text=Continue")
    page.wait_for_selector("#prompt:has-text('Your turn')")
    assert page.locator(".score-sheet").count() == 0


def test_the_keyboard_plays_and_a_reload_keeps_the_game(sit_down, page):
    sit_down("hurricane")
    hand = page.locator(".near .hand [data-card]")
    hand.first.press("Enter")
    page.locator("#choices :text('Lay')").press("Enter")
    page.wait_for_selector(".near .hand button:focus")
    held = [card.get_attribute("data-card") for card in hand.all()]
    assert len(held) == 5
    page.reload()
    page.wait_for_selector(MY_TURN)
    assert [card.get_attribute("data-card") for card in hand.all()] == held
