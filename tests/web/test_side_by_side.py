"""One deal of a mirrored pair on two tables, and in two columns."""

import re
import shlex

import httpx
import pytest
from fastapi import HTTPException
from playwright.sync_api import expect

from tests.harness import Upcard
from tests.web.conftest import SHARP_NAME, assert_accessible, copied_database, follow
from upcard_server.results.matches import find_match
from upcard_server.store.database import Database
from upcard_server.web.links import Links
from upcard_server.web.side_by_side import side_by_side_page

# The two differ only in seat 1, late in a deal.
LATE = """
    late = len(turn.history) > 4 and turn.seat == 1
    if late: turn.note(f"<i>thought</i> {len(turn.history) + 1}")
    return turn.legal_moves[-late * END]
"""


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("duel"))
    new, old = (upcard.bot(name, LATE, f"END = {end}") for name, end in (("new", 1), ("old", 0)))
    flags = "--game", "hurricane", "--matches", 8, "--seed", 1
    upcard.words = upcard.run("duel", f"{SHARP_NAME}={new}", f"other={old}", *flags).stdout
    upcard.worst = upcard.rows("resume")[0]["worst_deals"][0]
    return upcard


def test_the_move_is_put_down_to_the_bot_that_made_it(duel):
    worst, matches = duel.worst, {m["id"]: m for m in duel.rows("matches", "--deals")}
    assert worst["seat"] == 1 and worst["move"] > 5
    played = {}
    for match in map(matches.get, worst["matches"]):
        moves = match["deals"][worst["deal"] - 1]["moves"][: worst["move"]]
        played[match["bots"][moves[-1]["seat"]]] = [move["move"] for move in moves]
    *alike, new_move = played[SHARP_NAME]
    assert played["other"] == [*alike, worst["old_move"]]
    assert new_move == worst["new_move"] != worst["old_move"]

    choices = f'{SHARP_NAME} chose "{new_move}"'
    assert f"move {worst['move']}: {choices}" in duel.words
    words = duel.run(*shlex.split(re.search(r"upcard (replay .*)", duel.words)[1])).stdout
    assert f"In seat 1, {choices} and other chose" in words
    numbers = re.findall(r"(?m)^ *(\d+)  .*\|", words)
    assert numbers == list(map(str, range(worst["move"], 37)))
    new, old = map(int, re.search(r"at ([-+]\d+) with .* at ([-+]\d+)", words).groups())
    assert old - new == worst["points_lost"]
    assert f"<i>thought</i> {worst['move']}" in words


def test_a_deal_that_cannot_be_compared_is_refused(duel):
    match = duel.worst["matches"][0]
    assert "Deals that differ: 1" in duel.refusal("replay", match, "--mirror", "--deal", 99)
    assert "no --seat" in duel.refusal("replay", match, "--mirror", "--seat", 0)


def test_two_tables_step_together_from_that_move(duel, page):
    move = duel.worst["move"]
    duel.run("report", "--out", "report")
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((duel.folder / "report/index.html").as_uri())
    follow(page, page.locator(".worst a").first)
    left, right = page.locator(".line").all()

    def cards(side):
        return side.locator(".felt [data-card]").evaluate_all("all => all.map(c => c.dataset.card)")

    for side, name, key in ((left, SHARP_NAME, "new_move"), (right, "other", "old_move")):
        expect(side.locator(".near .plate b")).to_have_text(name)
        expect(side.locator(".played")).to_have_attribute("data-card", duel.worst[key][:2])
        expect(side).to_contain_text(f"<i>thought</i> {move}")
    assert cards(left) != cards(right)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_accessible(page)
    page.keyboard.press("ArrowLeft")
    assert cards(left) == cards(right)
    page.get_by_role("button", name="Result").click()
    expect(page.locator(".score-sheet")).to_have_count(2)
    page.locator("#moves tr").nth(move + 2).click()
    expect(page).to_have_url(re.compile(f"#move={move + 2}$"))
    page.reload()
    expect(page.locator("#scrub")).to_have_value(str(move + 2))


def test_the_page_is_withheld_with_the_replays(site, tmp_path):
    assert 'id="views"' in httpx.get(f"{site.url}/matches/L1-1/mirror", trust_env=False).text
    missing = httpx.get(f"{site.url}/matches/L1-1/mirror?deal=99", trust_env=False)
    assert missing.status_code == 404
    with copied_database(site, tmp_path) as db:
        db.execute("UPDATE league SET finished_at = NULL")
    with Database(str(tmp_path / "upcard.db")) as db, pytest.raises(HTTPException) as refusal:
        side_by_side_page(db, Links(), *find_match(db, "L1-1"), 99)
    assert refusal.value.status_code == 403
