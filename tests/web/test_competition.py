"""Who may use each of a competition's routes, and what the public never sees."""

import gzip
import re
import socket

import pytest
from sqlmodel import select

from tests.web.competition_site import API, CODE, competition_site, pass_the_deadline
from upcard.v1 import referee_pb2 as pb
from upcard_server.check.step import CheckStep
from upcard_server.competition import challenges, entrants, intake, state, submissions
from upcard_server.competition.entrants import Invited
from upcard_server.competition.wheel import wheel_name
from upcard_server.records import Forfeit, MatchRecord, Reason, Timing, pack_deals
from upcard_server.results.standings import standings
from upcard_server.store.leagues import Plan, create_league, extend_league, finish_league, load_plan
from upcard_server.store.matches import PlayedMatch, record_logs, record_matches
from upcard_server.store.models import Competition, Entry, Log, Stage, Submission
from upcard_server.web.competition import attempts
from upcard_server.web.competition.routers import ROUTERS
from upcard_server.web.report import write_report

# "Ada B" starts as "Ada" does, and must not be taken for her.
NAMES = ["Ada", "Ada B", "=<b>Cy</b>"]
ALL, ADA = {"stranger", "revoked", "other", "ada", "host"}, {"ada", "host"}
OWN = "/entrants/{entrant}"
SHARED = {
    ("GET", ""): ALL,
    ("POST", "/join"): ALL,
    ("POST", "/submissions"): {"ada", "other"},
    ("GET", OWN): ADA,
    ("GET", f"{OWN}/submissions/{{number}}/code"): ADA,
    ("GET", f"{OWN}/logs"): ADA,
    ("GET", f"{OWN}/forfeits"): ADA,
    ("POST", f"{OWN}/disqualify"): {"host"},
    ("POST", f"{OWN}/reinstate"): {"host"},
}
# Sent empty, each is refused with this status, and changes nothing.
HOST_FORMS = {
    "/competition/host/invite": 400,
    "/competition/host/invite/tokens": 400,
    "/competition/host/tokens.csv": 400,
    "/competition/host/announcements": 400,
    "/competition/host/announcements/{number}/withdraw": 404,
    f"/competition/host{OWN}/name": 400,
    f"/competition/host{OWN}/token": 400,
    f"/competition/host{OWN}/removal": 400,
}
ALLOWED = {
    **{
        (m, root + path): who for root in (API, "/competition") for (m, path), who in SHARED.items()
    },
    ("GET", f"{API}/results"): ALL,
    ("GET", f"{API}/me"): {"ada", "other"},
    ("GET", f"{API}{OWN}/submissions/{{number}}"): ADA,
    ("GET", f"{API}/entrants"): {"host"},
    ("GET", f"{API}/host/results"): {"host"},
    ("GET", "/competition/results.csv"): ALL,
    ("GET", "/competition/rules"): ALL,
    ("GET", "/competition/challenges"): {"ada", "other", "host"},
    ("POST", "/competition/challenges"): {"ada", "other"},
    ("GET", "/competition/challenges/{challenge}"): ALL,
    ("POST", "/competition/challenges/{challenge}/withdraw"): {"ada"},
    ("GET", f"/competition{OWN}/forfeits/L{{league}}-{{number}}.json"): ADA,
    ("GET", "/competition/join"): ALL,
    ("GET", "/competition/token"): {"ada", "other"},
    ("GET", "/competition/submissions"): {"ada", "other"},
    ("GET", "/competition/sign-in"): ALL,
    ("GET", "/competition/leaderboard"): ALL,
    ("GET", "/competition/guides/{guide}"): ALL,
    ("GET", "/competition/starters/{language}.zip"): ALL,
    ("GET", "/competition/install/{wheel_file}"): ALL,
    ("POST", "/competition/sign-in"): {"ada", "other", "host"},
    ("POST", "/competition/sign-out"): ALL,
    ("GET", "/competition/host"): {"host"},
    ("GET", "/competition/host/results.csv"): {"host"},
    ("GET", "/competition/host/invite"): {"host"},
    ("GET", "/competition/host/announcements"): {"host"},
    ("GET", f"/competition/host{OWN}"): {"host"},
    ("GET", f"/competition/host{OWN}/token"): {"host"},
    ("GET", f"/competition/host{OWN}/removal"): {"host"},
    ("GET", f"/competition/host{OWN}/disqualification"): {"host"},
    **{("POST", route): {"host"} for route in HOST_FORMS},
}


def enter(site):
    """Three entrants with a good version each. All that is private to the nth says private-n."""
    people = [Invited(name, f"private-{n}@school.example") for n, name in enumerate(NAMES)]
    tokens = [person.token for person in entrants.invite(site.db, people)]
    for n in range(3):
        sent = intake.submit(site.db, n + 1, f"private-{n}".encode())
        submissions.record_check(site.db, sent.id, [CheckStep("builds", True, f"private-{n}")])
    return tokens


def schedule(db, league, suffix):
    """Two stages of two matches between the first two bots."""
    common = {"version": "v", "games": ["66"], "source": "bundle", "origin": "/"}
    rows = [
        Entry(position=n, name=name + suffix, submission_id=n + 1, **common)
        for n, name in enumerate(NAMES)
    ]
    for n in (0, 1):
        rows.append(Stage(first_number=1 + 2 * n, size=2, first_round=1 + n, rounds=1, bots=[0, 1]))
    extend_league(db, load_plan(db, f"L{league}"), rows)


def play(db, league, *numbers):
    """Store matches that seat 0 forfeits, with a log for each side."""
    for number in numbers:
        bots = (0, 1) if number % 2 else (1, 0)
        words = f"private-{bots[0]}"
        turn = pb.Turn(game=words).SerializeToString() + b"\xf8\x07\x01"
        forfeit = Forfeit(0, Reason.CRASH, f"{words} detail", turn, f"{words} log")
        timing = (Timing(1, 0.1, 0.1),) * 2
        record = MatchRecord(number, (number + 1) // 2, 1, (0, 0), timing, forfeit, pack_deals([]))
        record_matches(db, league, [PlayedMatch("66", bots, record)])
        span = {"league_id": league, "game": "66", "first_number": number, "last_number": number}
        logs = [
            Log(bot=bot, opponent=1 - bot, seat=seat, text=f"private-{bot} <i>", **span)
            for seat, bot in enumerate(bots)
        ]
        record_logs(db, logs)


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    with competition_site(tmp_path_factory.mktemp("cup")) as site:
        ada, other, revoked = enter(site)
        entrants.revoke(site.db, 3)
        site.tokens = {"stranger": None, "revoked": revoked, "other": other, "ada": ada}
        site.tokens["host"] = site.host
        schedule(site.db, 1, " #1")
        play(site.db, 1, 1, 2, 3)
        challenges.withdraw(site.db, challenges.ask(site.db, 1, 2, "66"), 1)
        yield site


@pytest.fixture
def fresh(tmp_path):
    with competition_site(tmp_path) as site:
        yield site


def test_every_route_is_listed(cup):
    routes = [route for router in ROUTERS for route in router.routes]
    assert {(method, r.path) for r in routes for method in r.methods} == set(ALLOWED)
    assert {p for p in cup.app.openapi()["paths"] if "competition" in p} <= {p for _, p in ALLOWED}


@pytest.mark.parametrize(("method", "route"), ALLOWED)
def test_a_route_serves_only_those_it_is_for(cup, method, route):
    for who, token in cup.tokens.items():
        application = {"code": CODE, "name": f"{who} {len(route)}"}
        body = {
            f"{API}/join": {"json": application},
            "/competition/join": {"data": application},
            "/competition/sign-in": {"data": {"token": token or "none"}},
            "/competition/challenges": {"data": {"opponent": 1 + (who == "ada"), "game": "66"}},
            f"{API}/submissions": {"content": b"zip"},
            "/competition/submissions": {"files": {"bot": ("bot.zip", b"zip")}},
        }.get(route, {})
        files = {"guide": "guide", "language": "python", "wheel_file": wheel_name(), "league": 1}
        answer = cup.ask(
            method, route.format(entrant=1, number=1, challenge=2, **files), token, **body
        )
        disqualified = entrants.find(cup.db, "Ada").disqualified
        if disqualified:
            entrants.set_disqualified(cup.db, 1, False)
        assert disqualified == (who == "host" and route.endswith("disqualify"))
        assert answer.headers["cache-control"] == "no-store"
        seen = set(re.findall(r"private-(\d)", answer.text))
        if who not in ALLOWED[method, route]:
            assert answer.status_code == (401 if who in ("stranger", "revoked") else 403), who
            assert not seen
        elif method == "POST" and route in HOST_FORMS:
            assert answer.status_code == HOST_FORMS[route]
        else:
            assert answer.status_code < 400, (who, answer.text)
            if method == "GET" and route.count(OWN):
                assert seen == {"0"}
            elif who != "host" or ALLOWED[method, route] == ALL:
                assert seen <= {"ada": {"0"}, "other": {"1"}}.get(who, set())


def test_code_is_an_attachment_and_text_stays_text(cup):
    code = cup.ask("GET", "/competition/entrants/1/submissions/1/code", cup.host)
    assert code.content == b"private-0"
    assert code.headers["content-disposition"].startswith("attachment")
    assert "&lt;i&gt;" in cup.ask("GET", "/competition/entrants/1/logs", cup.host).text
    assert "<b>" not in cup.ask("GET", "/competition/host", cup.host).text
    assert "\n'=<b>Cy</b>," in cup.ask("GET", "/competition/results.csv").text
    assert "private-2@" in cup.ask("GET", "/competition/host/results.csv", cup.host).text


def test_the_cookie_is_of_no_use_to_scripts_or_other_sites(cup):
    answer = cup.ask("POST", "/competition/sign-in", data={"token": f" {cup.host}\n"})
    assert answer.headers["location"] == "/competition/host"
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))


def test_health_and_metrics(cup):
    assert cup.ask("GET", "/healthz").text == "ok\n"
    cup.app.state.alive = lambda: False
    assert cup.ask("GET", "/healthz").status_code == 503
    metrics = cup.ask("GET", "/metrics").text
    assert 'upcard_submissions{status="passed"} 3\n' in metrics
    assert 'upcard_matches_played{league="L1"} 3\n' in metrics
    assert 'upcard_matches_scheduled{league="L1"} 4\n' in metrics
    assert "Ada" not in metrics
    assert "Spring" not in metrics


@pytest.mark.parametrize("path", ["/play/gone/state", "/play/gone/move"])
def test_a_table_refuses_in_json(cup, path):
    answer = cup.ask("POST" if "move" in path else "GET", path, json={"version": 1, "move": "AS"})
    assert "closed" in answer.json()["detail"]


def status_without_a_body(site, path, token, length):
    with socket.create_connection(("127.0.0.1", int(site.url.rpartition(":")[2])), 10) as line:
        who = f"Authorization: Bearer {token}\r\nCookie: upcard_token={token}"
        what = f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {length}"
        line.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{who}\r\n{what}\r\n\r\n".encode())
        return int(line.recv(100).split()[1])


def test_uploads_are_refused_unread_and_only_guessing_the_join_code_is_limited(fresh, monkeypatch):
    ada, other, _ = enter(fresh)
    paths = (f"{API}/submissions", "/competition/submissions")
    assert fresh.ask("POST", paths[0], ada, content=b"").status_code == 400
    assert fresh.ask("POST", paths[0], ada, content=iter([bytes(10**6 + 1)])).status_code == 413
    assert fresh.ask("POST", paths[1], ada, data={"bot": "words"}).status_code == 400
    assert fresh.ask("POST", paths[0], ada, content=bytes(10**6)).status_code == 201
    for _ in range(2):
        assert fresh.ask("POST", paths[1], ada, files={"bot": bytes(10**6)}).status_code == 303
    for path in paths:
        assert status_without_a_body(fresh, path, "wrong", 1000) == 401
        assert status_without_a_body(fresh, path, ada, 1000) == 429
        assert status_without_a_body(fresh, path, other, 2 * 10**6) == 413

    def join(code):
        return fresh.ask("POST", f"{API}/join", json={"code": code, "name": "Dee"}).status_code

    monkeypatch.setattr(attempts, "MAX_FAILURES", 5)
    assert {join("a guess") for _ in range(5)} == {403}
    assert join(CODE) == 429
    guesses = [fresh.ask("GET", f"{API}/me", "wrong").status_code for _ in range(10)]
    assert set(guesses) == {401}
    assert fresh.ask("GET", f"{API}/me", ada).status_code == 200
    pass_the_deadline(fresh.db)
    assert [status_without_a_body(fresh, path, other, 1000) for path in paths] == [403, 403]
    with fresh.db.reading() as session:
        assert len(session.exec(select(Submission)).all()) == 6


def public_text(site, league, numbers):
    root = f"/leagues/L{league}"
    paths = ["/leagues", root, f"{root}/matches", *(f"/matches/L{league}-{n}" for n in numbers)]
    paths += [f"{root}/bots/{n}" for n in range(3) if numbers]
    both = [
        *paths,
        "/competition",
        "/competition/leaderboard",
        "/play",
        "/api",
        *(f"/api/v1{path}" for path in paths),
    ]
    answers = [site.ask("GET", path) for path in both]
    assert [answer.url.path for answer in answers if answer.status_code != 200] == []
    return "".join(answer.text for answer in answers)


def test_the_public_gets_cards_when_they_are_spent_and_logs_never(fresh, tmp_path):
    db, _ = fresh.db, enter(fresh)

    def dealt(league, *numbers):
        rows = [fresh.ask("GET", f"/api/v1/matches/L{league}-{n}").json() for n in numbers]
        pages = [fresh.ask("GET", f"/matches/L{league}-{n}").text for n in numbers]
        assert [row["deals"] is None for row in rows] == ['"withheld"' in page for page in pages]
        return [row["deals"] is not None for row in rows]

    def export(league):
        return fresh.ask("GET", f"/api/v1/leagues/L{league}/export")

    assert "No match has finished" in public_text(fresh, 1, [])
    schedule(db, 1, " #1")
    play(db, 1, 1, 2, 3)
    assert dealt(1, 1, 2, 3) == [True, True, False]
    play(db, 1, 4)
    finish_league(db, 1)
    assert load_plan(db, "L1").league.secret.hex() not in public_text(fresh, 1, [1])
    assert export(1).status_code == 403
    assert "Ada" not in fresh.ask("GET", "/play").text

    pass_the_deadline(db)
    create_league(db, Plan(state.new_league(state.required(db).settings, "final"), [], []))
    with db.writing() as session:
        session.get_one(Competition, 1).final_id = 2
    schedule(db, 2, "")
    play(db, 2, 1, 2, 3)
    assert dealt(2, 1, 2) == [False, False]
    play(db, 2, 4)
    finish_league(db, 2)
    assert dealt(2, 1, 4) == [True, True]
    own = fresh.ask("GET", f"{API}/entrants/1/forfeits", fresh.host).json()
    assert [row["match"] for row in own] == ["L2-3", "L2-1", "L1-3", "L1-1"]

    for league in (1, 2):
        plan, out = load_plan(db, f"L{league}"), tmp_path / f"report{league}"
        write_report(db, plan, out)
        text = public_text(fresh, league, [1, 2]) + gzip.decompress(export(league).content).decode()
        text += "".join(page.read_text() for page in out.glob("*.html"))
        assert plan.league.secret.hex() in text
        assert "private-" not in text

    assert fresh.ask("POST", f"{API}/entrants/1/disqualify", fresh.host).status_code == 204
    assert 0 not in [rating.bot for rating in standings(db, load_plan(db, "L2")).ratings]
    assert "replaced by a newer version or disqualified" in public_text(fresh, 2, [1])
