"""Asking for a challenge on the site, and what its pages show to whom."""

import pytest
from playwright.sync_api import expect

from tests.web.competition_site import competition_site
from tests.web.conftest import assert_accessible, follow
from tests.web.test_competition import enter, play, schedule
from upcard_server.competition import challenges, entrants, evidence, overview
from upcard_server.competition.challenges import Status
from upcard_server.store.models import Challenge

LIST, FIRST = "/competition/challenges", "/competition/challenges/2"


@pytest.fixture
def cup(tmp_path):
    with competition_site(tmp_path) as site:
        site.ada, site.other, site.cy = enter(site)
        schedule(site.db, 1, " #1")
        yield site


def test_a_mistake_is_answered_beside_its_field(cup):
    for opponent in ("", "1", "x", "9" * 30, "²"):
        answer = cup.ask("POST", LIST, cup.ada, data={"opponent": opponent, "game": "66"})
        assert 400 <= answer.status_code < 500
        assert 'id="challenge-opponent-error"' in answer.text
    answer = cup.ask("POST", LIST, cup.ada, data={"opponent": "3", "game": "\0"})
    assert 'id="challenge-game-error"' in answer.text
    assert 'value="3" selected' in answer.text
    assert "<b>" not in answer.text
    first, second = (
        cup.ask("POST", LIST, cup.ada, data={"opponent": "3", "game": "66"}) for _ in range(2)
    )
    assert first.headers["location"] == FIRST
    assert second.status_code == 429
    assert "your last challenge is not over" in second.text
    assert cup.ask("GET", f"{LIST}/1").status_code == 404


def test_the_page_has_other_words_for_every_status(cup):
    said, challenge = set(), challenges.ask(cup.db, 1, 2, "66")
    for status in Status:
        with cup.db.writing() as session:
            session.get_one(Challenge, challenge).status = status.value
        said.add(cup.ask("GET", FIRST).text.partition('id="state"')[2].partition("</p>")[0])
    assert len(said) == len(Status)


def test_an_opponents_logs_stay_private_and_names_follow_the_host(cup):
    challenges.ask(cup.db, 1, 2, "66")
    play(cup.db, 2, *range(1, 7))
    challenges.end(cup.db, 2, Status.PLAYED)
    public = [FIRST, "/matches/L2-2", "/leagues/L2/matches", "/api/v1/matches/L2-2"]
    for path in [LIST, *public]:
        answer = cup.ask("GET", path, cup.ada)
        assert answer.status_code == 200
        assert "private-1" not in answer.text
    logs = cup.ask("GET", "/competition/entrants/1/logs", cup.ada).text
    assert "private-0" in logs
    assert "private-1" not in logs
    for path in ("/leagues/L2", "/leagues/L2/bots/1"):
        assert cup.ask("GET", path).headers["location"] == FIRST
    assert "Challenge 2" not in cup.ask("GET", "/leagues").text
    entrants.rename(cup.db, 1, "Grace")
    entrants.remove(cup.db, 2)
    for path in public:
        text = cup.ask("GET", path).text
        assert "Grace" in text
        assert "Ada" not in text


def test_old_challenges_drop_out_of_the_logs_and_the_ladder_never_does(cup, monkeypatch):
    monkeypatch.setattr(overview, "RECENT_CHALLENGES", 1)
    play(cup.db, 1, 1)
    for _ in range(2):
        challenge = challenges.ask(cup.db, 2, 1, "66")
        play(cup.db, challenge, 1)
        challenges.withdraw(cup.db, challenge, 2)
    logs = evidence.logs(cup.db, entrants.find(cup.db, "Ada"), 1)
    assert [log.match for log in logs] == ["L3-1", "L1-1"]


@pytest.mark.slow
def test_an_entrant_challenges_from_the_leaderboard_and_watches(cup, page):
    page.context.add_cookies([{"name": "upcard_token", "value": cup.ada, "url": cup.url}])
    page.goto(f"{cup.url}/competition")
    follow(page, page.get_by_role("link", name="Challenge Ada B"))
    expect(page.get_by_label("Opponent")).to_have_value("2")
    assert_accessible(page)
    follow(page, page.get_by_role("button", name="Challenge"))
    expect(page.locator("#state")).to_contain_text("Waiting")
    play(cup.db, 2, 1, 2, 3)
    challenges.mark(cup.db, {2: Status.PLAYING})
    expect(page.locator("#score")).to_have_text("1\N{EN DASH}2")
    assert_accessible(page)
    page.get_by_role("link", name="Watch match 3").click()
    expect(page).to_have_url(f"{cup.url}/matches/L2-3")
