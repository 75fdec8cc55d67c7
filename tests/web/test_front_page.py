"""A competition's front page: its leaderboard, next step, downloads, guides and podium."""

import csv
import html
import io
import os
import re
import subprocess
import sys
import zipfile
from datetime import timedelta
from urllib.parse import urldefrag, urljoin

import httpx
import pytest

from tests.competition.test_results import FINAL, Cup
from tests.harness import Upcard
from tests.web.competition_site import competition_site, pass_the_deadline
from tests.web.conftest import assert_accessible
from upcard_server.bots.bundle import unpack
from upcard_server.bots.cache import making
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox.toolchains import package_cache
from upcard_server.bots.starters import LANGUAGES, write_starter
from upcard_server.check.step import CheckStep
from upcard_server.competition import entrants, intake, state, submissions
from upcard_server.competition.entrants import Invited
from upcard_server.competition.leaderboard import Counts, leaderboard
from upcard_server.competition.podium import podium
from upcard_server.competition.settings import MAX_DESCRIPTION, read_competition_file
from upcard_server.competition.starter_zips import starter_zip
from upcard_server.errors import InputError
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.models import Competition, now

OFFER_AGAIN = """
import sys
from upcard_server.competition import wheel
print(wheel.__file__, file=sys.stderr)
sys.stdout.buffer.write(wheel.wheel())
"""


def change(db, **settings):
    with db.writing() as session:
        row = session.get_one(Competition, 1)
        row.settings = row.settings | settings


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


@pytest.fixture
def site(tmp_path):
    """With `cup`, whose bots win just the share of matches that their strengths deserve."""
    with competition_site(tmp_path) as site:
        site.cup = Cup(Upcard(tmp_path), site.db)
        site.front = lambda token=None: site.ask("GET", "/competition", token).text
        site.board = lambda stage=None: leaderboard(site.db, state.required(site.db), stage)
        site.token = lambda name: entrants.reissue(site.db, entrants.find(site.db, name).id)
        yield site


def next_step(site, token=None):
    """The step's name, having checked that the page has one main button."""
    page = site.front(token)
    assert len(re.findall(r'class="(?:button )?primary"', page)) == 1
    named = re.search('data-step="(.*?)"', page)
    return named[1] if named else "join" if 'name="code"' in page else "sign in"


def end_final(site):
    pass_the_deadline(site.db)
    finalize(site.db, site.cup.start_final())


def test_the_bare_address_leads_to_the_competition_and_the_leagues_are_a_click_away(site):
    assert site.ask("GET", "/").headers["location"] == "/competition"
    leagues = re.search('href="([^"]*)">Leagues', site.front())[1]
    assert "Spring Cup ladder" in site.ask("GET", leagues).text


def test_the_next_step_follows_the_visitor_and_the_phase(site):
    assert (next_step(site), next_step(site, site.host)) == ("join", "invite")
    ada, bob = (p.token for p in entrants.invite(site.db, [Invited("Ada", ""), Invited("Bob", "")]))
    change(site.db, opens=(now() + timedelta(hours=2, seconds=50)).isoformat())
    assert next_step(site, ada) == "prepare"
    assert "Uploads open in 00 days 02 hours" in words(site.front())
    change(site.db, opens=None)
    assert "Time left 00 days 23 hours" in words(site.front())
    assert (next_step(site, ada), next_step(site, site.host)) == ("first upload", "oversee")
    for passed, step in (False, "mend"), (True, "improve"), (False, "mend"):
        sent = intake.submit(site.db, 1, b"zip")
        assert next_step(site, ada) == "checking"
        submissions.record_check(site.db, sent.id, [CheckStep("builds", passed, "")])
        assert next_step(site, ada) == step
    assert "Version 2 stays in play" in site.front(ada)
    pass_the_deadline(site.db)
    assert [next_step(site, who) for who in (None, ada, bob)] == [
        "watch",
        "await final",
        "no entry",
    ]
    assert 'role="timer"' not in site.front()
    entrants.set_disqualified(site.db, 1, True)
    assert next_step(site, ada) == "disqualified"


def test_the_leaderboard_agrees_with_the_csv_from_the_ladder_to_the_podium(site):
    def agreed():
        rows = csv.DictReader(io.StringIO(site.ask("GET", "/competition/results.csv").text[1:]))
        figures = {
            row["entrant"]: (row["overall_place"], row["status"], float(row["elo"]))
            for row in rows
            if row["elo"]
        }
        board = site.board().rows
        assert figures == {r.name: (str(r.place or ""), r.stage, round(r.elo, 1)) for r in board}
        return [(row.name, row.place, row.in_cut) for row in board if not row.house]

    change(site.db, final_cut=2)
    site.cup.enter("greedy", 100, house=True)
    for name, elo in ("ada", 200), ("bob", 0), ("cy", -200):
        site.cup.enter(name, elo)
    entrants.invite(site.db, [Invited("no show", "")])
    assert [row.elo for row in site.board().rows] == [None] * 4
    site.cup.play_ladder()
    order = [("ada", 1, True), ("bob", 2, True), ("cy", 3, False)]
    assert agreed() == order
    assert site.board().counts == Counts(entrants=4, bots=3, house_bots=1)
    assert site.board() is site.board()
    bob, cy = site.token("bob"), site.token("cy")
    assert "You are 3rd of 3 As things stand, you would miss the final" in words(site.front(cy))
    assert "<bdi>cy</bdi>" in re.search('(?s)<tr class="own">.*?</tr>', site.front(cy))[0]

    pass_the_deadline(site.db)
    plan = site.cup.start_final()
    assert agreed() == order
    assert [row.name for row in site.board("final").rows] == ["ada", "greedy", "bob"]
    assert (next_step(site, bob), next_step(site, cy)) == ("finalist", "missed cut")
    # These decks are mirrored, so no replay is offered until the end.
    assert "300 of 300 matches" in site.front()
    assert "/matches/L2-" not in site.front()
    finalize(site.db, plan)
    assert agreed() == order
    assert "/matches/L2-" in site.front()
    assert (next_step(site, bob), next_step(site, site.host)) == ("placed", "publish")
    assert "ada wins" in words(site.front())
    assert "Clear ada is stronger than bob" in words(site.front())

    entrants.set_disqualified(site.db, entrants.find(site.db, "ada").id, True)
    assert agreed() == [("bob", 1, True), ("cy", 2, False)]
    assert "bob wins" in words(site.front())
    assert "No other entrant was in the final" in site.front()


def test_open_pages_wait_once_they_have_had_their_share_of_a_core(site):
    def refresh():
        return httpx.get(
            f"{site.url}/competition", headers={"If-None-Match": '""'}, trust_env=False
        )

    assert "Spring Cup" in refresh().text
    site.app.state.pacing.charge(600)
    assert refresh().status_code == 304
    assert "Spring Cup" in site.front()


def test_a_running_final_on_fresh_decks_offers_its_replays(site):
    change(site.db, decks="fresh")
    site.cup.enter("ada", 100)
    site.cup.enter("bob", 0)
    pass_the_deadline(site.db)
    site.cup.start_final()
    assert "The final is live" in site.front()
    assert '/matches/L2-100"' in site.front()


def test_the_podiums_chance_is_that_of_the_standings(site):
    for name, elo in ("ada", 260), ("bob", 250), ("cy", 0), ("<i>dee", -80):
        site.cup.enter(name, elo)
    end_final(site)
    board = site.board()
    chances = [lead.chance for lead in podium(site.db, FINAL, board).leads]
    assert chances == pytest.approx([row.ratings["66"].above_next for row in board.rows[:3]])
    assert "Close ada and bob could swap places" in words(site.front())
    assert "<i>" not in site.front()


def test_a_tie_shares_a_step_and_each_game_names_its_best(upcard):
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        cup = Cup(upcard, db)
        cup.set_up()
        for name, elo, games in ("ada", 0, None), ("bob", 0, None), ("cy", 400, ["66"]):
            cup.enter(name, elo, games)
        cup.enter("dee", -400)
        finalize(db, cup.start_final())
        result = podium(db, FINAL, leaderboard(db, state.required(db)))
        overall = cup.places(column="overall_place")
    assert {row.name: row.place for step in result.steps for row in step} == {
        name: place for name, place in overall.items() if place <= 3
    }
    assert ["ada", "bob"] in [[row.name for row in step] for step in result.steps]
    best = {game: [row.name for row in rows] for game, rows in result.game_winners.items()}
    assert best == {"66": ["cy"], "hurricane": ["ada", "bob"]}
    assert result.leads[-1].chance > 0.99


@pytest.mark.parametrize(
    ("names", "headline"),
    [([], "There is no winner"), (["ada"], "ada wins"), (["a", "b"], "a and b share first place")],
)
def test_a_final_of_few_or_equal_bots_says_so(site, names, headline):
    for name in names:
        site.cup.enter(name, 0)
    end_final(site)
    assert headline in words(site.front(site.token(names[0]) if names else None))
    assert site.ask("GET", "/competition/leaderboard").status_code == 200


def test_the_description_is_markdown_with_a_limit_and_no_html(site):
    def described(text):
        path = site.cup.upcard.folder / "described.toml"
        path.write_text(f'deadline = 2999-01-01T00:00:00Z\ndescription = """\n{text}"""', "utf-8")
        return read_competition_file(path).settings.description

    text = "    # Prizes\n    **Cake** <script>x</script> [a](javascript:x) ![b](//a.example/b)\n"
    change(site.db, description=described(text))
    about = re.search('(?s)<div class="prose about">(.*?)</div>', site.front())[1]
    assert "<h2>Prizes</h2>\n<p><strong>Cake</strong> &lt;script&gt;" in about
    assert not re.search('<script|<img|href="javascript', about)
    with pytest.raises(InputError, match="description has 10,001 characters, and may have 10,000"):
        described("x" * (MAX_DESCRIPTION + 1))


def test_only_the_description_can_change_after_the_ladder(upcard):
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        cup = Cup(upcard, db)
        cup.set_up()
        cup.start_final()
        cup.set_up('description = "Thank you all."')
        assert state.required(db).settings.description == "Thank you all."
        with pytest.raises(InputError, match="the ladder has ended"):
            cup.set_up("upload_mb = 3")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_zip_is_the_bot_that_upcard_new_writes(language, tmp_path):
    folder, data = tmp_path / "mybot", starter_zip(language)
    write_starter(folder, language)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert zipped == {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    assert unpack(data, "mybot").version == resolve("mybot", tmp_path).version


def test_a_language_is_offered_once_the_sandbox_is_ready_for_it(site, monkeypatch, tmp_path):
    def offered():
        return re.findall(r"/competition/starters/(\w+).zip", site.front())

    monkeypatch.setenv("UPCARD_CACHE", str(tmp_path / "cache"))
    assert offered() == ["python"]
    assert site.ask("GET", "/competition/starters/cpp.zip").status_code == 404
    with making(package_cache("cpp")):
        pass
    assert offered() == ["python", "cpp"]
    assert site.ask("GET", "/competition/starters/cpp.zip").content == starter_zip("cpp")


def test_every_link_among_the_guides_leads_to_a_page_and_a_heading(site):
    pages, wanted, waiting = {}, set(), ["/competition"]
    while waiting:
        if (path := waiting.pop()) in pages:
            continue
        answer = site.ask("GET", path)
        assert answer.status_code == 200, path
        pages[path] = answer.text
        links = {
            urldefrag(urljoin(path, to)) for to in re.findall('<a [^>]*?href="(.*?)"', answer.text)
        }
        wanted |= {link for link in links if link.url.startswith("/competition/guides/")}
        waiting += [link.url for link in wanted]
    assert len(pages) > 20
    assert [link for link in wanted if link[1] and f'id="{link[1]}"' not in pages[link[0]]] == []
    assert site.ask("GET", "/competition/guides/..%2FREADME").status_code == 404


def test_the_address_of_a_merged_guide_leads_to_its_section(site):
    answer = site.ask("GET", "/competition/guides/ladder")
    assert answer.status_code == 308
    assert answer.headers["location"] == "/competition/guides/hosting#the-ladder"


@pytest.mark.slow
def test_an_open_page_ticks_and_goes_on_to_the_podium(page, site):
    for name, elo in ("The Extraordinarily Long Team Name Club", 200), ("bob", 0):
        site.cup.enter(name, elo)
    page.set_viewport_size({"width": 390, "height": 800})
    page.clock.install(time="2001-01-01")
    page.goto(site.url)
    assert page.inner_text("[data-size='3600']") == "23"
    page.clock.fast_forward("02:00:00")
    page.wait_for_selector("[data-size='3600']:text-is('21')")
    assert_accessible(page)
    end_final(site)
    page.wait_for_selector(".podium")
    assert page.locator(".countdown").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)


@pytest.mark.slow
def test_the_install_lines_wheel_installs_and_offers_itself_again(site, tmp_path):
    """Without its dependencies, which it borrows from this Python, so as to need no network."""
    line = re.search("<code>(uv tool install .*?)</code>", site.front())[1]
    url, target = line.split()[-1], tmp_path / "installed"
    assert re.fullmatch(r"[\w ./:-]+", line), "a shell would need quotes"
    options = ["--no-deps", "--no-index", "--no-cache", "--python", sys.executable]
    install = [sys.executable, "-m", "uv", "pip", "install", *options, "--target", target, url]
    subprocess.run(install, check=True, env=os.environ | {"NO_PROXY": "127.0.0.1"})
    assert (target / "bin/upcard").is_file()
    again = subprocess.run(
        [sys.executable, "-c", OFFER_AGAIN],
        env=os.environ | {"PYTHONPATH": str(target)},
        capture_output=True,
        check=True,
    )
    assert again.stderr.decode().startswith(str(target))
    assert again.stdout == site.ask("GET", url).content
