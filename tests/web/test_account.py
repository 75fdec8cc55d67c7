"""Joining, signing in and uploading through the site's forms."""

import io
import re
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from html import unescape
from types import SimpleNamespace

import httpx
import pytest
from fastapi import HTTPException

from tests.web.competition_site import API, CODE, competition_site, pass_the_deadline
from tests.web.conftest import assert_accessible, follow
from upcard_server.bots.bundle import packed, unpack
from upcard_server.bots.resolve import resolve
from upcard_server.check.step import CheckStep
from upcard_server.competition import entrants, intake, submissions
from upcard_server.competition.tokens import new_nonce
from upcard_server.web.competition import attempts, uploads

SCRIPT = b"import upcard\r\n\r\nupcard.run(lambda turn: turn.legal_moves[0])\r\n"
MESSY = {
    "My Bot/bot.py": b"import helper\n" + SCRIPT,
    "My Bot/helper.py": b"",
    "My Bot/data/wéights.json": b"[1]",
    "My Bot/.DS_Store": b"x",
    "My Bot/__pycache__/bot.pyc": b"x",
    "My Bot/venv/pyvenv.cfg": b"x",
    "My Bot/venv/lib/big.py": b"x",
}


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    with competition_site(tmp_path_factory.mktemp("account")) as site:
        yield site


@pytest.fixture
def me(cup):
    token = entrants.join(cup.db, CODE, f"entrant {len(entrants.everyone(cup.db))}")
    id_ = entrants.identify(cup.db, token).entrant.id

    def upload(files, seen=None):
        parts = [("bot", pair) for pair in files.items()]
        params = {} if seen is None else {"seen": seen}
        return cup.ask("POST", "/competition/submissions", token, files=parts, params=params)

    def versions():
        return submissions.of_entrant(cup.db, id_)

    return SimpleNamespace(token=token, id=id_, upload=upload, versions=versions)


def join(site, name, nonce, code=CODE):
    form = {"code": code, "name": name, "nonce": nonce}
    return httpx.post(f"{site.url}/competition/join", data=form, trust_env=False, timeout=30)


def token_in(answer):
    found = re.search(r"up_[0-9a-f]{40}", answer.text)
    return found and found[0]


def error_at(answer, field):
    return unescape(re.search(rf'(?s)id="{field}-error"[^>]*>(.*?)</p>', answer.text)[1])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_only_the_sender_of_a_form_gets_its_token_again(cup, monkeypatch):
    nonce = new_nonce()
    with ThreadPoolExecutor(3) as pool:
        [token] = set(pool.map(lambda _: token_in(join(cup, "Ada", nonce)), range(3)))
    ada = entrants.identify(cup.db, token).entrant
    assert [e.name for e in entrants.everyone(cup.db)].count("Ada") == 1

    for other in (new_nonce(), ""):
        assert "is taken" in error_at(join(cup, "Ada", other), "join-name")
    assert join(cup, "Ada", nonce, "wrong").status_code == 403
    assert [join(cup, "Short", "x").status_code for _ in range(2)] == [200, 409]
    with monkeypatch.context() as later:
        later.setattr(entrants, "REPEAT_JOIN", timedelta())
        assert join(cup, "Ada", nonce).status_code == 409
    assert token_in(join(cup, "ada", nonce)) == token

    entrants.reissue(cup.db, ada.id)
    assert join(cup, "Ada", nonce).status_code == 409
    assert token_in(join(cup, "Ada II", nonce)) not in (None, token)
    assert entrants.identify(cup.db, token) is None


def test_the_cookie_lasts_belongs_to_one_port_and_replaces_the_former_one(cup, me):
    with httpx.Client(base_url=cup.url, trust_env=False) as browser:

        def hold_former_cookie():
            browser.cookies.set("upcard_token", me.token, "127.0.0.1", "/competition")

        hold_former_cookie()
        assert browser.get("/competition/token").status_code == 200
        browser.post("/competition/sign-out")
        assert browser.get("/competition/token").status_code == 401

        hold_former_cookie()
        browser.post("/competition/sign-in", data={"token": cup.host})
        [cookie] = browser.cookies.jar
        assert (cookie.name, cookie.path) == (f"upcard_token_{browser.base_url.port}", "/")
        assert cookie.expires
        assert browser.get("/competition/host").status_code == 200
        league = browser.get("/leagues/L1").headers
        assert "private" in league["cache-control"]
        assert "Cookie" in league["vary"]
        for site in ("cross-site", "same-site"):
            sent = browser.post("/competition/sign-out", headers={"Sec-Fetch-Site": site})
            assert sent.status_code == 403
        assert browser.get("/competition/sign-out").status_code == 405
        browser.post("/competition/sign-out")
        assert not browser.cookies


def test_signing_in_leads_only_to_our_own_pages(cup, me):
    def after(then):
        form = {"token": me.token, "then": then}
        return cup.ask("POST", "/competition/sign-in", data=form).headers["location"]

    own = f"/competition/entrants/{me.id}"
    assert after(f"{own}/logs?page=2") == f"{own}/logs?page=2"
    strays = ["//a.example", "https://a.example", "/\\a.example", "/competition/..//a.example"]
    assert {after(then) for then in (*strays, "/competition\n", "/competition@a.example")} == {own}


def test_a_class_joins_through_its_typos_and_a_guesser_gets_one_try_a_minute():
    clock = SimpleNamespace(now=0.0)
    tries = attempts.Attempts(lambda: clock.now)

    def guesses(host):
        request = SimpleNamespace(client=SimpleNamespace(host=host))
        for made in range(1000):
            try:
                tries.check(request)
            except HTTPException:
                return made
            tries.failed(request)

    assert guesses("192.0.2.1") == guesses("2001:db8::1") == 300
    assert guesses("2001:db8::2") == 0
    clock.now += 3600
    assert guesses("192.0.2.1") == 60
    clock.now += 10**6
    assert guesses("192.0.2.1") == 300


def test_a_form_sent_twice_makes_one_version_but_a_return_to_an_old_one_counts(cup, me):
    first, second = {"bot.py": SCRIPT}, {"bot.py": SCRIPT + b"# 2"}
    bearer = {"Cookie": f"upcard_token={me.token}"}

    def click(_):
        url, files = f"{cup.url}/competition/submissions?seen=0", {"bot": ("bot.py", SCRIPT)}
        return httpx.post(url, files=files, headers=bearer, trust_env=False).status_code

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(click, range(2))) == [303, 303]
    assert len(me.versions()) == 1
    me.upload(second, seen=1)
    # The third fills the queue, and its second click is no mistake.
    assert [me.upload(first, seen=2).status_code for _ in range(2)] == [303, 303]
    assert len(me.versions()) == intake.MAX_WAITING
    assert "still being checked" in error_at(me.upload(second, seen=2), "upload-bot")

    for sent in me.versions():
        submissions.record_check(cup.db, sent.id, [CheckStep("server", False, "our fault")])
    me.upload(first, seen=3)
    data = submissions.archive(cup.db, me.versions()[0])
    assert cup.ask("POST", f"{API}/submissions", me.token, content=data).json()["number"] == 5


@pytest.mark.parametrize("name", ["bot.py", "My Bot (1).PY", "-v2.py", "zoë's.py", "random.py"])
def test_a_lone_script_is_stored_as_submit_would_send_it(cup, me, tmp_path, name):
    write(tmp_path, {name: SCRIPT})
    me.upload({name: SCRIPT})
    data, _ = packed(resolve(f"./{name}", tmp_path))
    assert submissions.archive(cup.db, me.versions()[0]) == data


@pytest.mark.parametrize("kind", ["folder", "files", "Bot.ZIP", "bot.tar (1).gz"])
def test_a_messy_bot_gets_the_version_that_submit_gives_it(cup, me, tmp_path, kind):
    files, data = MESSY, io.BytesIO()
    if kind == "files":
        files = {name: MESSY[f"My Bot/{name}"] for name in ("bot.py", "helper.py")}
    write(tmp_path, files)
    typed = {"folder": "My Bot", "files": "."}.get(kind, kind)
    if kind == "Bot.ZIP":
        with zipfile.ZipFile(data, "w") as archive:
            for name, content in (MESSY | {"__MACOSX/My Bot/._bot.py": b"x"}).items():
                archive.writestr(name, content)
    elif kind.endswith("gz"):
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            archive.add(tmp_path / "My Bot", "My Bot")
    if data.getvalue():
        write(tmp_path, files := {kind: data.getvalue()})
    assert me.upload(files).status_code == 303
    stored = unpack(submissions.archive(cup.db, me.versions()[0]), "bot")
    assert stored.version == packed(resolve(typed, tmp_path))[1].version


def test_a_refused_upload_is_explained_beside_the_field(me, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILES", 2)
    for files, words in [
        ({}, "No file was chosen"),
        ({"": b""}, "No file was chosen"),
        ({"bot.py": b""}, '"bot.py" is empty'),
        ({"<b>.rar": b"Rar!"}, '"<b>.rar" is not a bot'),
        ({"bot.ipynb": b"{}"}, "Export the notebook"),
        ({"bot.zip": bytes(1_000_001)}, "at most 1 MB"),
        ({"bot.zip": bytes(3_000_000)}, "at most 1 MB"),
        ({"x" * 1000 + ".py": SCRIPT}, "Shorten it"),
        (MESSY, "up to 2 files"),
    ]:
        answer = me.upload(files)
        assert words in error_at(answer, "upload-bot")
        assert "<b>" not in answer.text
    assert me.versions() == []


def test_after_the_deadline_the_forms_say_so(tmp_path):
    with competition_site(tmp_path) as site:
        token = entrants.join(site.db, CODE, "Ada")
        pass_the_deadline(site.db)
        late = site.ask("POST", "/competition/submissions?seen=0", token, files={"bot": b"zip"})
        assert "The deadline was" in error_at(late, "upload-bot")
        closed = join(site, "Bob", new_nonce())
        assert "Sign-up is not open" in error_at(closed, "join-")
        assert 'value="Bob"' in closed.text


@pytest.mark.slow
def test_a_classmate_joins_after_typos_and_a_double_click(cup, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for _ in range(30):
        cup.ask("POST", f"{API}/join", json={"code": "a typo", "name": "Eve"})
    page.goto(f"{cup.url}/competition")
    page.fill("[name=code]", "open sesam")
    page.fill("[name=name]", "Grace")
    follow(page, "button:text-is('Join')")
    assert "not the join code" in page.inner_text("label:has([name=code]) + .field-error")
    assert page.input_value("[name=name]") == "Grace"
    assert_accessible(page)

    page.fill("[name=code]", CODE)
    # The first click reaches the server, and the second abandons its answer.
    page.eval_on_selector(
        "form.entry",
        """form => fetch(form.action, {
            method: "POST", body: new FormData(form), credentials: "omit",
        }).then(() => null)""",
    )
    follow(page, "button:text-is('Join')")
    token = page.inner_text("#token")
    assert entrants.identify(cup.db, token).entrant.name == "Grace"
    page.wait_for_url("**/competition/token")
    page.reload()
    page.click("#token + button")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()") == token
    assert_accessible(page)

    follow(page, "text=Sign out")
    page.wait_for_url("**/competition")
    page.go_back()
    page.wait_for_selector("[name=token]")
    assert token not in page.content()


@pytest.mark.slow
def test_a_link_from_another_site_asks_for_the_token_only_once(cup, me, page):
    logs = f"{cup.url}/competition/entrants/{me.id}/logs?page=1"
    other = cup.url.replace("127.0.0.1", "localhost") + "/mail"
    page.route(
        other, lambda r: r.fulfill(body=f'<a href="{logs}">go</a>', content_type="text/html")
    )
    page.goto(other)
    follow(page, "text=go")
    page.fill("[name=token]", CODE)
    follow(page, "button:text-is('Sign in')")
    assert "not the join code" in page.inner_text("label:has([name=token]) + .field-error")
    page.fill("[name=token]", me.token)
    follow(page, "button:text-is('Sign in')")
    page.wait_for_url(logs)

    page.goto(other)
    with page.expect_response(logs) as answer:
        page.click("text=go")
    assert answer.value.status == 200


@pytest.mark.slow
def test_a_refusal_keeps_the_files_and_two_clicks_upload_a_folder_once(cup, me, page, tmp_path):
    write(tmp_path, MESSY | {"My Bot/.git/pack": bytes(2 * 10**6), "big.zip": bytes(2 * 10**6)})
    write(tmp_path, {"bot.docx": b"PK"})
    page.context.add_cookies([{"name": "upcard_token", "value": me.token, "url": cup.url}])
    page.goto(f"{cup.url}/competition/entrants/{me.id}")
    for name, words in (("big.zip", "the limit is 1 MB"), ("bot.docx", "is not a bot")):
        page.set_input_files("[name=bot]", tmp_path / name)
        page.click("button:text-is('Upload')")
        assert words in page.inner_text("label.drop + .field-error")
        assert page.input_value("[name=bot]").endswith(name)
    assert_accessible(page)

    with page.expect_file_chooser() as chooser:
        page.click("text=Choose a folder")
    chooser.value.set_files(tmp_path / "My Bot")
    page.wait_for_selector(".field-error", state="detached")
    with page.expect_event("load"):
        page.eval_on_selector(".upload .primary", "button => (button.click(), button.click())")
    page.wait_for_selector("#version-1")
    page.reload()
    [sent] = me.versions()
    stored = unpack(submissions.archive(cup.db, sent), "bot")
    assert stored.version == resolve("My Bot", tmp_path).version
