"""The plot of rating against value, in a browser, over leagues whose results are drawn by lot."""

import random
from itertools import pairwise

import pytest

from tests.harness import Upcard
from tests.web.conftest import assert_accessible, follow, serving
from upcard_server.league.entries import new_league
from upcard_server.league.schedule import scheduled
from upcard_server.league.settings import read_settings
from upcard_server.store.database import Database
from upcard_server.store.leagues import create_league
from upcard_server.store.models import Match

SHARP = "<img src=x onerror=alert(1)> and a few more words"
LEAGUES = {
    "numbers": ["mine.depth=100,1,10,1000"],
    "two": ["mine.style=a,b", "mine.depth=-1,0,10"],
    "words": [f"mine.style=a,{SHARP},b"],
    "many": ["mine.depth=" + ",".join(str(1000 + n) for n in range(12)), "mine.style=a,b,c,d,e"],
    "idle": ["mine.depth=1,2"],
}


def store_league(db, folder, name):
    """A gauntlet in which only depth=10 and style=b help, and both do."""
    bots = [str(folder / "mine.py"), "random"]
    settings = read_settings(
        bots=bots, games=["66"], params=LEAGUES[name], gauntlet="random", name=name, matches=80
    )
    plan, rng = new_league(settings, "")[0], random.Random(1)
    create_league(db, plan)
    luck = [rng.random() for _ in range(82)]
    rest = dict.fromkeys(["score0", "score1", "moves0", "moves1", "seconds0", "seconds1"], 0)
    rest |= {"slowest0": 0, "slowest1": 0, "league_id": plan.league.id, "game": "66"}
    rows = []
    for number, round_, (_, (first, second)) in scheduled(plan):
        seat, values = int(first > second), plan.entries[min(first, second)].params
        chance = 0.2 + 0.35 * (values.get("depth") == "10") + 0.35 * (values.get("style") == "b")
        winner = seat if luck[2 * round_ + seat] < chance else 1 - seat
        own = {"number": number, "round": round_, "bot0": first, "bot1": second, "winner": winner}
        rows.append(rest | own)
    with db.writing() as session:
        session.connection().execute(Match.__table__.insert(), rows)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("sweeps"))
    upcard.bot("mine", setup='upcard.param("depth", 1), upcard.param("style", "")')
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        for name in LEAGUES:
            store_league(db, upcard.folder, name)
    with serving(upcard) as address:
        yield lambda name: f"{address}/leagues/L{[*LEAGUES].index(name) + 1}"


def boxes(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().toJSON()).filter(box => box.width)"
    )


def test_numbers_are_plotted_in_order_with_the_best_highest(page, url):
    page.goto(url("numbers"))
    assert page.inner_text(".sweep h3") == "depth=10 did best, by more than noise."
    assert page.locator(".sweep .value").all_text_contents() == ["1", "10", "100", "1000"]
    assert "depth (log scale)" in page.locator(".sweep .axis").all_text_contents()
    marks, spans = boxes(page, ".dot .mark"), boxes(page, ".dot")
    assert min(marks, key=lambda box: box["y"]) == marks[1] == boxes(page, ".best .mark")[0]
    for mark, span in zip(marks, spans, strict=True):
        assert span["top"] < mark["top"] - 10
        assert span["bottom"] > mark["bottom"] + 10
    follow(page, ".best .mark")
    assert "depth=10" in page.inner_text(".lede")


def test_a_second_key_has_a_line_for_each_value(page, url):
    page.goto(url("two"))
    assert page.inner_text(".sweep h3").startswith("style=b,depth=10 did best")
    assert page.locator(".legend bdi").all_inner_texts() == ["style=a", "style=b"]
    assert page.locator(".curves polyline").count() == 2
    assert_accessible(page)


def test_a_key_that_changes_nothing_is_pointed_out(page, url):
    page.goto(url("idle"))
    assert "Every value of depth had exactly the same results" in page.inner_text(".sweep")


def test_words_and_crowded_numbers_fit_a_phone_in_the_dark(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    overflow = "document.documentElement.scrollWidth - innerWidth"
    page.goto(url("words"))
    assert page.locator(".sweep tbody th").all_inner_texts() == ["a", SHARP, "b"]
    assert page.inner_text(".sweep .best th") == "b"
    assert page.evaluate(overflow) == 0
    assert_accessible(page)

    page.goto(url("many"))
    assert page.locator(".curves").count() == 5
    labels = boxes(page, ".plots > :first-child .value")
    assert len(labels) >= 3
    assert all(a["right"] < b["left"] for a, b in pairwise(labels))
    assert page.evaluate(overflow) == 0
