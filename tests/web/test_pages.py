"""The league pages, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.harness import Upcard
from tests.web.conftest import SHARP_NAME, assert_accessible, copied_database, follow, serving

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "scheme"),
    [
        ("/", "light"),
        ("/leagues/L1", "light"),
        ("/leagues/L1", "dark"),
        ("/leagues/L1/bots/3", "dark"),
        ("/leagues/L1/matches?bot=2", "light"),
        ("/rules", "dark"),
        ("/api", "light"),
    ],
)
def test_page_is_accessible_and_fits_a_phone(site, page, path, scheme):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme=scheme)
    assert page.goto(site.url + path).status == 200
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(page)


def test_standings_agree_with_the_command_and_a_cell_leads_to_its_matches(site, page):
    rows = [row for row in site.rows("standings") if row["game"] == "66"]
    page.goto(site.url)
    expect(page.locator(".leagues dd").first).to_have_text(
        f"won by {rows[0]['bot']}"
        if rows[0]["above_next"] >= 0.95
        else f"no clear winner; {rows[0]['bot']} ahead"
    )
    follow(page, page.get_by_role("link", name="Spring"))
    game = page.get_by_role("region", name="66", exact=True)
    expect(game.locator(".standings tbody th")).to_have_text([row["bot"] for row in rows])
    for shown, row in zip(game.locator(".elo").all_inner_texts(), rows, strict=True):
        assert float(shown.rstrip("?")) == pytest.approx(row["elo"], abs=0.6)
        assert shown.endswith("?") == row["provisional"]
    with page.expect_event("load"):
        game.locator(".cross a").first.press("Enter")
    expect(page.locator(".matches tbody tr")).to_have_count(4)
    assert set(page.locator(".side").all_inner_texts()) == {rows[0]["bot"], rows[1]["bot"]}


def test_form_filters_the_matches_and_names_and_logs_stay_text(site, page):
    page.goto(site.url + "/leagues/L1/matches")
    expect(page.locator(".matches tbody tr")).to_have_count(48)
    page.get_by_label("Opponent").select_option(label=SHARP_NAME)
    page.get_by_label("Result").select_option("forfeit")
    follow(page, page.get_by_role("button", name="Filter"))
    expect(page.locator(".lede")).to_contain_text(f"8 matches forfeited against {SHARP_NAME}")
    page.get_by_role("link", name="cheat").first.click()
    expect(page.locator(".log")).to_contain_text("<b>bold</b>")


def test_a_list_says_what_it_holds_and_where_it_ends(site, page):
    page.goto(site.url + "/leagues/L1/matches?game=&bot=0&opponent=3&result=win")
    expect(page.locator(".lede")).to_have_text("8 matches won by greedy against cheat.")
    expect(page.locator(".result").first).to_have_text("cheat forfeited: illegal")
    assert page.goto(page.url + "&page=2").status == 404
    expect(page.get_by_text("this list ends at page 1")).to_be_visible()


def test_unfinished_league_hides_its_secret_and_updates_in_place(site, page, tmp_path):
    with copied_database(site, tmp_path) as db:
        secret, finished = db.execute(
            "SELECT lower(hex(secret)), finished_at FROM league"
        ).fetchone()
        db.execute("UPDATE league SET finished_at = NULL")
        db.execute("CREATE TEMP TABLE later AS SELECT * FROM match WHERE number > 40")
        db.execute("DELETE FROM match WHERE number > 40")
        with serving(Upcard(tmp_path)) as url:
            page.goto(url)
            assert "won by" not in page.content()
            page.goto(url + "/leagues/L1/bots/3")
            assert "bold" not in page.content()
            page.goto(url + "/leagues/L1")
            expect(page.locator("#played")).to_have_text("40")
            assert secret not in page.content()
            assert "/export" not in page.content()
            cell = page.locator('.cross a[href$="game=hurricane&bot=0&opponent=1"]')
            cell.focus()
            scrolled = page.evaluate("scrollY")

            db.execute("INSERT INTO match SELECT * FROM later")
            expect(page.locator("#played")).to_have_text("48")
            expect(cell).to_be_focused()
            assert page.evaluate("scrollY") == scrolled > 0

            db.execute("UPDATE league SET finished_at = ?", [finished])
            expect(page.get_by_text(secret)).to_be_visible()
