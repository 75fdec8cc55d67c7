import html
import json
import re
from contextlib import suppress

import httpx
import pytest

from tests.harness import Upcard, wait_for
from tests.web.competition_site import competition_site
from tests.web.conftest import copied_database, public, serving
from upcard_server.web.api import router as api_router
from upcard_server.web.routes import router as page_router


@pytest.fixture(scope="module")
def api(site):
    with httpx.Client(base_url=f"{site.url}/api/v1", trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture(scope="module")
def matches(site):
    return site.rows("matches", "--deals")


def test_a_finished_league_shows_its_deals_and_details_but_no_local_path(site, api, matches):
    assert [api.get(f"/matches/{match['id']}").json() for match in matches] == matches
    assert api.get("/leagues/L1/standings").json() == public(site.rows("standings"))


@pytest.mark.parametrize("result", [None, "win", "draw", "loss", "forfeit"])
@pytest.mark.parametrize("others", [{}, {"opponent": 3}, {"game": "66", "opponent": 1}])
@pytest.mark.parametrize("bot", [0, 3])
def test_filters_agree_with_a_plain_search(api, matches, bot, others, result):
    names = [entry["name"] for entry in api.get("/leagues/L1").json()["entries"]]

    def passes(match):
        if names[bot] not in match["bots"] or match["game"] != others.get("game", match["game"]):
            return False
        (other,) = set(match["bots"]) - {names[bot]}
        if "opponent" in others and other != names[others["opponent"]]:
            return False
        if result == "forfeit":
            return match["forfeit"] and match["forfeit"]["bot"] == names[bot]
        return result in (None, {names[bot]: "win", other: "loss", None: "draw"}[match["winner"]])

    query = {"bot": bot, **others} | ({"result": result} if result else {})
    found = api.get("/leagues/L1/matches", params=query).json()
    assert [row["id"] for row in found["matches"]] == [m["id"] for m in matches if passes(m)]
    assert found["total"] == len(found["matches"])


def test_pages_cover_every_match_once(api, matches):
    pages = [api.get(f"/leagues/L1/matches?size=20&page={n}").json() for n in (1, 2, 3, 10**30)]
    assert [row["id"] for page in pages for row in page["matches"]] == [m["id"] for m in matches]
    assert {page["total"] for page in pages} == {48}
    assert api.get("/leagues/L1/matches?size=501").status_code == 400


def test_bots_records_add_up(api, matches):
    bots = [api.get(f"/leagues/L1/bots/{position}").json() for position in range(4)]
    moves = sum(times["moves"] for bot in bots for times in bot["move_times"])
    assert moves == sum(match["moves"] for match in matches)
    for bot in bots:
        wins = sum(row["wins"] for game in bot["standings"] for row in game["against"])
        assert [game["history"][-1]["matches"] for game in bot["standings"]] == [12, 12]
        assert wins == sum(match["winner"] == bot["name"] for match in matches)
        assert all(0 < times["mean_ms"] <= times["slowest_ms"] for times in bot["move_times"])
    lost = sum(group["matches"] for group in bots[3]["forfeits"])
    assert lost == sum(bool(match["forfeit"]) for match in matches) > 0


def test_the_export_verifies(site, api):
    for _ in range(3):
        answer = api.get("/leagues/L1/export").raise_for_status()
    (site.folder / "served.jsonl.gz").write_bytes(answer.content)
    site.run("verify", "served.jsonl.gz")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/leagues/L9", 404),
        ("/leagues/%00", 404),
        ("/leagues/Spring", 404),
        ("/leagues/L" + "9" * 30, 404),
        ("/leagues/L1/bots/4", 404),
        ("/matches/17", 404),
        ("/matches/L9-1", 404),
        ("/leagues/L1/matches?game=go", 400),
        ("/leagues/L1/matches?bot=x", 400),
        (f"/leagues/L1/matches?opponent={10**30}", 400),
        ("/leagues/L1/bots/-1", 404),
        ("/leagues/L1/bots/x", 404),
        ("/matches/L1-999", 404),
        ("/matches/what", 404),
        ("/nothing", 404),
        ("/leagues/L1/matches?page=0", 400),
        ("/leagues/L1/matches?result=rout", 400),
    ],
)
def test_the_api_and_the_pages_refuse_alike_with_a_short_reason(site, api, path, status):
    answer, page = api.get(path), api.get(site.url + path)
    assert answer.status_code == page.status_code == status
    assert answer.json()["detail"] in html.unescape(page.text)
    assert 10 < len(answer.json()["detail"]) < 200
    assert "upcard" not in answer.text


def test_every_route_is_described(api):
    paths = api.get("/openapi.json").json()["paths"]
    paths = {path: methods for path, methods in paths.items() if "/competition" not in path}
    assert len(paths) == 7
    for path, methods in paths.items():
        content = methods["get"]["responses"]["200"]["content"]
        assert path.endswith("export") or "$ref" in json.dumps(content["application/json"])


def test_a_database_that_fails_is_a_503_that_names_no_path(site, tmp_path):
    with copied_database(site, tmp_path) as db:
        db.execute("DROP TABLE league")
    with (
        serving(Upcard(tmp_path), "--db", tmp_path / "upcard.db") as url,
        httpx.Client(base_url=url, trust_env=False, timeout=30) as client,
    ):
        answers = [client.get(path) for path in ("/", "/api/v1/leagues", "/healthz")]
    assert [answer.status_code for answer in answers] == [503] * 3
    assert not any("upcard.db" in answer.text for answer in answers)
    assert len({answer.extensions["network_stream"] for answer in answers}) == 1


def test_a_fault_of_our_own_says_that_the_connection_closes(tmp_path):
    with competition_site(tmp_path) as site:
        site.app.add_api_route("/broken", lambda: 1 / 0)
        answer = site.ask("GET", "/broken")
        assert (answer.status_code, answer.headers["Connection"]) == (500, "close")
        assert "A fault in Upcard itself" in answer.text
        assert "Content-Security-Policy" in answer.headers
        assert site.ask("GET", "/healthz").is_success


def copy_league(db, league, **changes):
    for table in ("league", "entry", "stage", "match", "record", "log", "rating"):
        key = "id" if table == "league" else "league_id"
        values = {"id": None, key: league} | (changes if table == "league" else {})
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
        picked = ", ".join(f":{name}" if name in values else f'"{name}"' for name in columns)
        db.execute(f"INSERT INTO {table} SELECT {picked} FROM {table} WHERE {key} = 1", values)


def crawl(client, routes, league, matches):
    """All that every route, and every link from there, says about one league."""
    fillings = [{"position": str(n)} for n in range(4)]
    forfeited = next(match for match in matches if match["forfeit"])
    numbers = ["1", "48", forfeited["id"].partition("-")[2]]
    fillings += [{"match": f"L{league}-{number}"} for number in numbers]
    waiting = set()
    for route in routes:
        filled = set()
        for filling in fillings:
            with suppress(KeyError):
                filled.add(route.format(league=f"L{league}", **filling))
        assert filled, f"the crawl cannot fill in {route}"
        waiting |= filled
    said = {}
    while waiting:
        path = waiting.pop()
        answer = client.get(path)
        mirror = path.endswith("/mirror")  # Not found, if no move of the pair differs.
        assert answer.status_code in ((200, 403, 404) if mirror else (200, 403)), path
        said[path] = answer.text + ("THE PAIR" if mirror and answer.is_success else "")
        if path.endswith("/export") and answer.is_success:
            said[path] = "THE EXPORT"
        links = re.findall(rf'="(/[^"#?]*\bL{league}\b[^"#?-]*)["#?]', answer.text)
        waiting |= set(links) - set(said)
    return "\n".join(said.values())


def test_nothing_is_given_away_while_its_decks_may_be_played(site, matches, tmp_path):
    routes = [route.path for router in (api_router, page_router) for route in router.routes]
    with copied_database(site, tmp_path) as db:
        db.execute("UPDATE record SET forfeit_detail = 'THE DETAIL' WHERE forfeit_detail != ''")
        db.execute("UPDATE record SET forfeit_log = 'THE LOG' WHERE forfeit_detail != ''")
        db.execute("UPDATE log SET text = 'THE LOG'")
        (secret,) = db.execute("SELECT secret FROM league").fetchone()
        signs = [secret.hex(), "THE DETAIL", "THE LOG", "THE EXPORT", "THE PAIR"]
        signs.append(r"\b(?:10|[AKQJT])[CDHS]\b")

        with (
            serving(Upcard(tmp_path)) as url,
            httpx.Client(base_url=url, trust_env=False, timeout=30) as client,
        ):

            def shown(league):
                text = crawl(client, routes, league, matches)
                return [sign for sign in signs if re.search(sign, text)]

            assert shown(1) == signs
            db.execute("UPDATE record SET deals = x'00' WHERE number = 2")
            damaged = client.get("/matches/L1-2")
            assert (damaged.status_code, "is damaged" in damaged.text) == (500, True)
            for page in ("/rules", "/how-to-play"):  # Their examples name cards.
                routes.remove(page)
            copy_league(db, 2, finished_at=None)
            assert shown(2) == []
            assert shown(1) == []

            before = client.get("/api/v1/leagues/L2/standings").json()
            db.execute(
                "INSERT INTO match SELECT 2, 49, game, 9, 0, 1, 0, 7, 0, 1, 1, 1, 1, 1, 1,"
                " NULL, NULL FROM match WHERE league_id = 2 AND number = 1"
            )
            wait_for(lambda: client.get("/api/v1/leagues/L2/standings").json() != before, 10)
