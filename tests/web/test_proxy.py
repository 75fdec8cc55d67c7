"""A competition behind a real nginx, configured as docs/proxy.md says."""

import random
import re
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest

from tests.harness import ROOT, Upcard, require, wait_for
from tests.web.competition_site import API, CODE, competition_site
from tests.web.conftest import serving
from tests.web.hosted import SERVE, hosted
from upcard_server.cli.commands.connect import _remote
from upcard_server.competition import submissions
from upcard_server.errors import InputError
from upcard_server.network import checked_public_url
from upcard_server.store.database import Database
from upcard_server.web.competition.attempts import MAX_FAILURES

NAME = "127.0.0.9"
"""Stands for the public name. It needs no resolver, and the server does not listen on it."""


@contextmanager
def nginx(folder, port, site_port, practice_port):
    recipe = re.search(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/proxy.md").read_text())[1]
    for theirs, ours in {
        "listen 443": f"listen {NAME}:{port}",
        "cup.example.org": NAME,
        ":8066;": f":{site_port};",
        ":8067;": f":{practice_port};",
        "/etc/ssl/cup": str(folder),
    }.items():
        assert theirs in recipe
        recipe = recipe.replace(theirs, ours)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {paths}\n{recipe} }}"
    )

    def listening():
        assert process.poll() is None
        with suppress(ConnectionError), socket.create_connection((NAME, port)):
            return True

    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            wait_for(listening)
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    require("nginx", "openssl")
    upcard = Upcard(tmp_path_factory.mktemp("proxy"))
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        f"-subj /CN=cup -addext subjectAltName=IP:{NAME} -out cert.pem -keyout key.pem"
    )
    subprocess.run(command.split(), cwd=upcard.folder, check=True, capture_output=True)
    with socket.create_server((NAME, 0)) as free:
        port = free.getsockname()[1]
    url, ca = f"https://{NAME}:{port}", upcard.folder / "cert.pem"

    def visitor(address="127.0.0.2"):
        trust = ssl.create_default_context(cafile=ca)
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        return httpx.Client(base_url=url, transport=transport, trust_env=False, timeout=60)

    with hosted(upcard, "--public-url", url, more='house_bots = ["random"]') as server:
        practice_port = re.search(r"is on port (\d+)", server.log())[1]
        with nginx(upcard.folder, port, server.port, practice_port):
            yield SimpleNamespace(upcard=upcard, url=url, port=port, ca=ca, visitor=visitor)


def join(client, name, code=CODE, **options):
    return client.post(f"{API}/join", json={"code": code, "name": name}, **options)


@pytest.mark.slow
def test_a_browser_joins_signs_in_and_uploads_at_the_public_address(cup):
    with cup.visitor() as browser:
        browser.headers["Origin"] = cup.url
        front = browser.get("/competition").text
        assert f"submit mybot --server {cup.url} " in front
        assert f"connect mybot --server {cup.url} " in front
        assert browser.get("/competition/").headers["location"] == f"{cup.url}/competition"
        joined = browser.post("/competition/join", data={"code": CODE, "name": "Ada"})
        assert f"UPCARD_SERVER={cup.url}\n" in joined.text
        browser.cookies.clear()
        token = re.search(r"UPCARD_TOKEN=(\S+)", joined.text)[1]
        signed_in = browser.post("/competition/sign-in", data={"token": token})
        for answer in (joined, signed_in):
            assert "Secure" in answer.headers["set-cookie"].split("; ")
        assert "Ada" in browser.get(signed_in.headers["location"]).text
        data = random.randbytes(9_500_000)
        sent = browser.post("/competition/submissions", files={"bot": data})
        assert sent.status_code == 303
        assert browser.get(f"{sent.headers['location']}/submissions/1/code").content == data
        too_large = browser.post("/competition/submissions", files={"bot": data * 2})
        assert too_large.status_code == 413
        assert "Send at most 10 MB" in too_large.text


@pytest.mark.slow
def test_the_command_line_submits_and_practises_with_the_sites_url(cup):
    with cup.visitor() as client:
        token = join(client, "Bob").json()["token"]
        assert client.get(API).json()["practice_port"] == cup.port
    options = "--server", cup.url, "--token", token, "--ca", cup.ca
    assert "Sent version 1" in cup.upcard.run("submit", "random", *options, "--no-wait").stdout
    with Database(str(cup.upcard.folder / "upcard.db")) as db:
        wait_for(lambda: submissions.house_bots(db))
    [row] = cup.upcard.rows("connect", "greedy", *options, "--matches", 4)
    assert (row["wins"] + row["draws"] + row["losses"], row["forfeits"]) == (4, 0)
    refusal = cup.upcard.refusal("connect", "greedy", *options, "--token", "up_0")
    assert "that token is wrong" in refusal


@pytest.mark.slow
def test_no_other_name_or_origin_is_accepted(cup):
    with cup.visitor() as client:
        for host in ("localhost", "127.0.0.1", "other.example"):
            refused = client.get(API, headers={"Host": host})
            assert refused.status_code == 400
            assert cup.url in refused.text
        for origin in (f"https://{NAME}", f"http://{NAME}:{cup.port}", "http://localhost", "null"):
            assert join(client, "Eve", headers={"Origin": origin}).status_code == 403
        assert join(client, "Eve", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403


@pytest.mark.slow
def test_wrong_codes_count_against_the_real_client_whatever_it_claims(cup):
    with cup.visitor("127.0.0.3") as guesser, cup.visitor("127.0.0.4") as other:
        claims = [{"X-Forwarded-For": f"127.0.1.{n % 250}"} for n in range(MAX_FAILURES + 5)]
        statuses = [join(guesser, "Cyd", "wrong", headers=claim).status_code for claim in claims]
        assert statuses[:MAX_FAILURES] == [403] * MAX_FAILURES
        assert 429 in statuses
        assert join(other, "Cyd").status_code == 201


@pytest.mark.slow
def test_the_public_cannot_run_the_bots_of_stored_leagues(site):
    assert "cheat" in httpx.get(f"{site.url}/play", trust_env=False).text
    with serving(site, "--public-url", "https://cup.example.org") as url:
        lobby = httpx.get(f"{url}/play", headers={"Host": "cup.example.org"}, trust_env=False)
    assert "greedy" in lobby.text
    assert "cheat" not in lobby.text


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://cup.example.org", "in the clear"),
        ("cup.example.org", "not an address"),
        ("https://ada:secret@cup.example.org", "not an address"),
        ("https://cup.example.org:99999", "not an address"),
        ("https://a b", "not an address"),
        ("", "not an address"),
    ],
)
def test_a_public_url_that_cannot_work_is_refused(url, words):
    with pytest.raises(InputError, match=words):
        checked_public_url(url, takes_tokens=True)


def test_a_public_url_with_a_path_is_refused(upcard):
    refusal = upcard.refusal(*SERVE, "--public-url", "https://example.org/cup")
    assert "under a path. Give https://example.org," in refusal


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Cup.Example.org:443/", "https://cup.example.org"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://[0::1]", "http://[::1]"),
    ],
)
def test_a_public_url_is_written_as_a_browser_writes_its_origin(typed, origin):
    assert str(checked_public_url(typed, takes_tokens=True)) == origin


def test_connect_takes_the_sites_word_for_the_port_or_else_the_usual_one(tmp_path):
    with competition_site(tmp_path) as site:
        assert _remote(site.url, "up_0", None).port == 8067
        site.app.state.practice_port = 9000
        assert _remote(site.url, "up_0", None).port == 9000
        unanswered = _remote(f"{site.url}/elsewhere", "up_0", None)
    assert unanswered.port == 8067
    assert "404" in unanswered.site_problem
