"""The host runs a competition from the site."""

# ruff: noqa: RUF001 (a roster in Cyrillic)

import csv
import html
import io
import re

import pytest

from tests.web.competition_site import API, CODE, competition_site
from tests.web.conftest import assert_accessible, follow
from tests.web.test_competition import enter, play, schedule
from upcard_server.check.step import CheckStep
from upcard_server.competition import announcements, entrants, intake, submissions
from upcard_server.competition.entrants import Invited
from upcard_server.competition.tokens import new_nonce
from upcard_server.store.leagues import plan_by_id

HOST = "/competition/host"
TOKEN = re.compile("up_[0-9a-f]{40}")


@pytest.fixture
def site(tmp_path):
    with competition_site(tmp_path) as site:
        site.get = lambda path: site.ask("GET", HOST + path, site.host)
        site.post = lambda path, files=None, **data: site.ask(
            "POST", HOST + path, site.host, data=data, files=files
        )
        yield site


def hidden(answer):
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', answer.text)
    return {name: html.unescape(value) for name, value in found}


def refusal(answer):
    return html.unescape(re.search(r'class="field-error"[^>]*>(.*?)</p>', answer.text)[1])


def names(site):
    return [entrant.name for entrant in entrants.everyone(site.db)]


def test_a_file_is_kept_while_its_encoding_and_columns_are_chosen(site):
    file = {"file": ("класс.csv", "Имя;Фамилия;Почта\nИван;Петров;i@x.example".encode("cp1251"))}
    answer = site.post("/invite", file, **hidden(site.get("/invite")))
    assert answer.status_code == 400
    assert "Choose the columns below" in refusal(answer)
    answer = site.post("/invite", **hidden(answer), encoding="cp1251")
    assert '<option value="Фамилия">' in answer.text
    columns = {"name_column": "Имя", "last_name_column": "Фамилия", "email_column": "Почта"}
    preview = site.post("/invite", **hidden(answer), encoding="cp1251", **columns)
    assert "Иван Петров" in preview.text
    assert names(site) == []

    first, again = (site.post("/invite/tokens", **hidden(preview)) for _ in range(2))
    assert first.text == again.text
    (token,) = TOKEN.findall(first.text)
    assert entrants.identify(site.db, token).entrant.name == "Иван Петров"
    download = site.post("/tokens.csv", **hidden(first)).content.decode("utf-8-sig")
    assert [*csv.reader(io.StringIO(download))][1] == ["Иван Петров", "i@x.example", token]
    anew = site.post("/invite/tokens", **hidden(preview) | {"nonce": new_nonce()})
    assert "1 had been entered before" in anew.text
    assert not TOKEN.search(anew.text)


def test_a_refused_roster_names_no_flag_and_enters_nobody(site):
    form = hidden(site.get("/invite"))
    entrants.invite(site.db, [Invited(name, f"{name}@old.example") for name in "AB"])
    for roster, words in {
        b"who,where\nC,c@x.example": "no column is known to be names",
        b"name,mail,courriel\nC,c,d": "could both be the email",
        b"name,email\nA,a@new.example\nB,b@new.example": "entered with other emails",
        "name\nПетров".encode("cp1251"): "looks garbled",
        b"name\nC\nC#": "line 3",
        b"PK\x03\x04": "workbook",
        b"name\n" + b"\n".join(b"n%d" % n for n in range(499)): "2 of all 500 places",
    }.items():
        said = refusal(site.post("/invite/tokens", {"file": ("r.csv", roster)}, **form))
        assert words in said
        assert "--" not in said
    assert names(site) == ["A", "B"]
    assert "C#</textarea>" in site.post("/invite", **form | {"pasted": "name\nC#"}).text


def test_a_new_token_survives_a_reload_and_an_old_page_replaces_none(site):
    old, path = enter(site)[0], "/entrants/1/token"
    form = hidden(site.get(path))
    assert entrants.identify(site.db, old)
    first, again = (TOKEN.findall(site.post(path, **form).text) for _ in range(2))
    assert first == again
    assert entrants.identify(site.db, first[0]).entrant.id == 1
    assert entrants.identify(site.db, old) is None
    newer = entrants.reissue(site.db, 1)
    assert "has changed" in refusal(site.post(path, **form))
    assert entrants.identify(site.db, newer)


def test_a_new_name_shows_everywhere(site):
    enter(site)
    schedule(site.db, 1, " #1")
    play(site.db, 1, 1, 2)
    pages = ["/competition", "/competition/results.csv", "/api/v1/leagues/L1/standings"]
    assert all("Ada B" in site.ask("GET", path).text for path in pages)
    for name, words in ("ADA", "is taken"), ("a#b", "no #"):
        answer = site.post("/entrants/2/name", name=name)
        assert words in refusal(answer)
        assert f'value="{name}"' in answer.text
    assert site.post("/entrants/2/name", name=" Zed  Z ").status_code == 303
    assert plan_by_id(site.db, 1).names[:2] == ["Ada #1", "Zed Z #1"]
    for path in pages:
        text = site.ask("GET", path).text
        assert "Zed Z" in text
        assert "Ada B" not in text


def test_a_removed_entrant_leaves_everything_but_their_matches(site):
    token = enter(site)[1]
    schedule(site.db, 1, " #1")
    play(site.db, 1, 1, 2)
    form = hidden(site.get("/entrants/2/removal"))
    assert [site.post("/entrants/2/removal", **form).status_code for _ in range(2)] == [303, 303]
    assert entrants.identify(site.db, token) is None
    for path in "/competition", HOST, f"{HOST}/results.csv", f"{API}/entrants":
        assert not re.search("Ada B|private-1|removed#", site.ask("GET", path, site.host).text)
    assert "2 entrants" in site.get("").text
    assert "upcard_entrants 2\n" in site.ask("GET", "/metrics").text
    assert "removed#2 #1" in site.ask("GET", "/api/v1/leagues/L1/matches").text
    assert site.ask("POST", f"{API}/entrants/2/reinstate", site.host).status_code == 404
    assert entrants.identify(site.db, entrants.join(site.db, CODE, "Ada B")).entrant.id == 4


def test_filters_give_the_emails_of_the_missing_and_the_failing(site):
    enter(site)
    schedule(site.db, 1, " #1")
    play(site.db, 1, 1)
    entrants.invite(site.db, [Invited(n, f"{n}@x.example") for n in ("absent", "typo", "late")])
    failed = intake.submit(site.db, 5, b"typo")
    submissions.record_check(site.db, failed.id, [CheckStep("builds", False, "no such file")])
    intake.submit(site.db, 6, b"late")
    for query, expected in {
        "show=missing": {"absent"},
        "show=failing": {"private-0", "typo"},
        "show=checking": {"late"},
        "show=fine": {"private-1", "private-2"},
        "show=fine&search=ADA": {"private-1"},
    }.items():
        emails = re.search(r'id="emails"[^>]*>(.*?)<', site.get(f"?{query}").text)[1]
        assert {email.partition("@")[0] for email in emails.split(", ")} == expected


def test_an_announcement_is_text_limited_and_withdrawn(site):
    token = enter(site)[0]
    for _ in range(2):
        site.post("/announcements", text="<i>Room 4</i>\r\nhttps://x.example/a javascript:x")
    pages = "/competition", "/competition/entrants/1"
    for path in pages:
        text = site.ask("GET", path, token).text
        assert text.count('&lt;i&gt;Room 4&lt;/i&gt;<br><a href="https://x.example/a"') == 1
        assert 'href="javascript' not in text
    assert "1,000 characters" in refusal(site.post("/announcements", text="x" * 1001))
    for number in range(4):
        announcements.post(site.db, f"more {number}")
    assert "Withdraw one" in refusal(site.post("/announcements", text="a sixth"))
    site.post("/announcements/1/withdraw")
    assert not any("Room 4" in site.ask("GET", path, token).text for path in pages)


@pytest.mark.slow
def test_a_host_invites_with_a_double_click_and_disqualifies_on_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    page.context.add_cookies([{"name": "upcard_token", "value": site.host, "url": site.url}])
    page.goto(f"{site.url}{HOST}/invite")
    page.fill("[name=pasted]", f"Name\tEmail\n{'W' * 56}\tw@x.example\nBo\tbo@x.example")
    follow(page, "text=Check the roster")
    # The first click's answer is never seen.
    page.evaluate("""async () => {
        const form = document.querySelector("form[action$=tokens]");
        await fetch(form.action, {method: "POST", body: new FormData(form)});
    }""")
    follow(page, "text=Invite 2 entrants")
    tokens = page.locator(".sheet code").all_inner_texts()
    assert [entrants.identify(site.db, token).entrant.id for token in tokens] == [1, 2]
    page.reload()
    with page.expect_download() as download:
        page.click("text=Download tokens.csv")
    assert TOKEN.findall(download.value.path().read_text("utf-8")) == tokens

    follow(page, "a:text-is('Done')")
    follow(page, "#entrant-1 >> text=Manage")
    follow(page, "text=Disqualify…")
    assert not entrants.find(site.db, "w@x.example").disqualified
    follow(page, "button:text-is('Disqualify')")
    page.wait_for_selector("#entrant-1 .condition.disqualified")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert_accessible(page)
