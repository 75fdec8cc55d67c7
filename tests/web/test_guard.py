import asyncio
import re
import signal

import httpx
import pytest

from tests.harness import Upcard
from upcard_server.store.database import Database
from upcard_server.web.app import create_app

LEAVE = "/play/nowhere/leave"


@pytest.fixture(scope="module")
def client(site):
    with httpx.Client(base_url=site.url, trust_env=False, timeout=30) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/static/site.css", "/api/v1/leagues", "/docs", "/redoc"])
def test_every_answer_carries_the_policy(client, path):
    answer = client.head(path)
    assert answer.status_code == (404 if "doc" in path else 200)
    policy = answer.headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert answer.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8066", 200),
        ("LOCALHOST", 200),
        ("[::1]:80", 200),
        ("cards.localhost.:8066", 200),
        ("cards.example", 400),
        ("localhost.example:8066", 400),
        ("127.0.0.1.example", 400),
        ("cards.example@localhost", 400),
    ],
)
def test_loopback_answers_only_to_its_own_names(client, host, status):
    assert client.get("/api/v1/leagues", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 303),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_can_link_but_change_nothing(client, headers, status):
    assert client.post(LEAVE, headers=headers).status_code == status
    assert client.get("/", headers=headers).status_code == 200


def test_a_large_body_is_refused_with_or_without_its_length(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = b"game=66&bot=" + b"x" * 64_000
    for content in (body, iter([body])):
        assert client.post("/play", content=content, headers=form).status_code == 413
    assert client.post("/play", content=body[:64_000], headers=form).status_code == 400


def test_added_routes_are_guarded_and_can_raise_the_body_limit(tmp_path):
    def ask(method, path, size=0):
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        client = httpx.AsyncClient(transport=transport, base_url="http://localhost")
        return asyncio.run(client.request(method, path, content=b"x" * size))

    with Database(str(tmp_path / "new.db"), create=True) as db:
        app = create_app(db)
        app.state.body_limits["/api/v1/big"] = 100_000
        app.post("/api/v1/big")(lambda: "taken")
        app.get("/api/v1/broken")(lambda: tmp_path.joinpath("absent").read_text())
        assert ask("POST", "/api/v1/big", 100_000).status_code == 200
        assert ask("POST", "/api/v1/big", 100_001).status_code == 413
        broken = ask("GET", "/api/v1/broken")
        assert broken.status_code == 500
        assert "absent" not in broken.text
        assert "content-security-policy" in broken.headers


def test_a_busy_port_is_explained(site):
    assert "is in use" in site.refusal("serve", "--port", site.url.rpartition(":")[2])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_serves_a_new_database_and_stops_quietly(tmp_path, number):
    with Upcard(tmp_path).start("serve", "--port", 0) as server:
        try:
            url = re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0]
            assert httpx.get(f"{url}/api/v1/leagues", trust_env=False, timeout=30).json() == []
            server.send_signal(number)
            assert server.communicate(timeout=30) == ("", "")
            assert server.returncode == 128 + number
        finally:
            server.kill()
