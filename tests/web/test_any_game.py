"""House rules and plug-in games on the site, in a report and in a terminal."""

import re
import shutil

import httpx
import pytest

from tests.harness import ROOT, Upcard, wait_for
from tests.web.competition_site import competition_site
from tests.web.conftest import assert_accessible, follow, serving
from tests.web.test_play import HURRY, MY_TURN
from upcard import load_turn
from upcard_server.games.naming import named_games

pytestmark = pytest.mark.slow

GAMES = ROOT / "tests/plugins/games"
HOUSE = "66:target=2,exchange=while_open"
QUITTER = """
if turn.game == "lurk":
    if "sneak" in turn.legal_moves:
        return "sneak" if len(turn.history) < 3 else "hide attic"
    if turn.deal == 2: return "give up"
"""


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """A server over L1, of lurk and a house rule. In one match, the second deal is forfeited."""
    upcard = Upcard(tmp_path_factory.mktemp("club"))
    shutil.copy(GAMES / "lurk.py", upcard.folder)
    upcard.bot("quits", QUITTER)
    games = ["--game", "lurk.py", "--game", HOUSE]
    upcard.run("league", "quits.py", "twin=quits.py", *games, "--matches", 2, "--seed", 1)
    upcard.ids = {match["game"]: match["id"] for match in upcard.rows("matches")}
    with serving(upcard, "--game", GAMES / "heap.py") as upcard.url:
        yield upcard


def get(url):
    reply = httpx.get(url, trust_env=False)
    assert reply.status_code == 200, reply.text
    return reply.text


def test_a_replay_tells_a_seat_only_what_it_knew(club):
    match = club.ids["lurk"]
    whole = club.run("replay", match).stdout
    assert "chose hide attic" in whole and "(deal 2, move 5;" in whole
    assert "\x1b" not in whole and "\\x1b[2J" in whole
    loser = re.search(r"(\w+) forfeits", whole)[1]
    own = club.run("replay", match, "--seat", loser, "--deal", 2).stdout
    assert "plays “hide”" in own and "(deal 2, move 2;" in own
    assert "sneak" not in own and "attic" not in own
    assert "deal 2, move 5." in club.run("reproduce", match, "--save", "turn.json").stdout
    assert [played.move for played in load_turn(club.folder / "turn.json").history] == ["hide"]
    assert "The answer is the same." in club.run("reproduce", match).stdout


def test_pages_link_to_the_rules_in_force(club):
    for match in club.ids.values():
        link = re.search(r'href="(/leagues/L1/rules)#([\w-]+)"', get(f"{club.url}/matches/{match}"))
        assert f'id="{link[2]}"' in (rules := get(club.url + link[1]))
    assert "in place of 7" in rules and "<strong>hides</strong>" in rules
    assert "<script>alert" not in rules and 'href="javascript' not in rules
    assert "LurkState" not in rules
    assert "Two packs" in get(f"{club.url}/play/rules")


def test_entrants_get_the_rules_of_a_plugin_but_not_its_source(tmp_path):
    with competition_site(tmp_path, *named_games([str(GAMES / "kuhn.py")])) as site:
        assert 'href="/competition/rules"' in site.ask("GET", "/competition").text
        rules = site.ask("GET", "/competition/rules").text
    assert "antes a chip" in rules and "10 deals" in rules and "KuhnState" not in rules


@pytest.mark.parametrize("trouble", ["UPCARD_CACHE", "LURK_BREAKS"])
def test_a_report_stands_without_its_game(club, tmp_path, trouble):
    club.fresh.run("report", "--out", tmp_path / "out", env={trouble: str(tmp_path / "empty")})
    pages = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").glob("*.html")}
    page = pages[f"match-{club.ids['lurk'][3:]}.html"]
    assert ("Get its file" if trouble == "UPCARD_CACHE" else "has a fault") in page
    assert "wins by forfeit" in page and "den is in" not in page and str(tmp_path) not in page
    assert 'id="views"' in pages[f"match-{club.ids[HOUSE][3:]}.html"]
    assert all(re.fullmatch(r"[\w.-]+", name) for name in pages)
    for text in pages.values():
        assert set(re.findall(r'href="([^"#]+\.html)', text)) <= set(pages)


def test_a_table_sends_nothing_of_the_bots_secret_moves(club):
    with httpx.Client(base_url=club.url, trust_env=False) as client:
        assert client.post("/play", data={"bot": "greedy", "game": "lurk"}).status_code == 400
        table = client.post("/play", data={"bot": "random", "game": "lurk"}).headers["location"]

        def ready():
            state = client.get(f"{table}/state").json()
            return (state["legal"] or state["result"] or state["error"]) and state

        while (state := wait_for(ready))["legal"]:
            move = {"version": state["version"], "move": state["legal"][-1]["move"]}
            assert client.post(f"{table}/move", json=move).status_code == 204
        assert state["result"] == "A draw, 0 to 0."
        [hidden] = [deal for deal in state["frames"]["deals"] if deal["dealer"] == 1]
        assert len(hidden["frames"]) == 4
        assert not re.search("sneak|attic|cellar", str(hidden))
        assert "Hiding" in client.get(f"{table}/rules").text


def test_views_and_large_hands_are_replayed_and_played_in_a_browser(club, page):
    def sit_down(game):
        page.goto(f"{club.url}/play")
        page.select_option("#game", game)
        assert "greedy" not in page.locator("#bot option:enabled").all_text_contents()
        follow(page, "text=Deal the cards")
        page.wait_for_selector(MY_TURN)

    page.add_init_script(HURRY)
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"{club.url}/matches/{club.ids['lurk']}#deal=1&move=4")
    assert page.locator(".view-sheet mark").all_text_contents() == ["hide attic"]
    assert "<img src=x" in page.inner_text("#felt")
    assert_accessible(page)

    sit_down("lurk")
    if page.locator("[data-move='hide attic']").count():
        page.click("[data-move='hide attic']")
        page.click("text=Continue")
    page.fill(".move-filter", "look 19 3")
    page.press(".move-filter", "Enter")
    page.wait_for_selector("#moves :text('Guest looks at 19 3.')")
    assert page.locator(".view-sheet pre mark").all_text_contents() == ["x"]

    sit_down("heap")
    assert page.locator(".near .hand button").count() == 24
    assert page.evaluate("felt.scrollWidth <= felt.clientWidth")
    page.locator(".near .hand button").first.click()
    page.click("#choices :text('face down')")
    page.wait_for_selector(".near .hand button:nth-child(23):last-child")
