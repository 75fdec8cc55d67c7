"""Practice over gRPC: a real server, real bots, TLS, and a proxy that breaks the connection."""

import json
import queue
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from itertools import count

import grpc
import psutil
import pytest

from tests.harness import require, unavailable, wait_for
from upcard.v1 import referee_pb2 as pb
from upcard.wire import raw_messages
from upcard_server.bots.resolve import resolve
from upcard_server.casual import practice_terms
from upcard_server.competition import entrants, intake, state, submissions
from upcard_server.competition.practice import admission
from upcard_server.competition.practice import server as practice
from upcard_server.competition.practice.server import PracticeServer
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.network import checked_tls
from upcard_server.store.database import Database

Code = grpc.StatusCode
NUMBERS = count()


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    require("bwrap")
    folder = tmp_path_factory.mktemp("practice")
    file = folder / "competition.toml"
    file.write_text(
        'name = "Club"\ngames = ["66", "hurricane"]\nmove_time = "60s"\n'
        'deadline = "2999-01-01T00:00:00+00:00"\n'
    )
    with Database(str(folder / "upcard.db"), create=True) as db:
        state.set_up(db, read_competition_file(file))
        intake.enter_house_bots(db, [resolve("random", folder)])
        for _, submission in submissions.waiting(db):
            submissions.record_check(db, submission.id, [])
        try:
            submissions.house_bots(db)
        except InputError as error:
            unavailable(str(error))
        yield db


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    require("openssl")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        "-subj /CN=practice -addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return checked_tls(folder / "cert.pem", folder / "key.pem")


@pytest.fixture
def server(db):
    with PracticeServer(db, "127.0.0.1", 0, None) as server:
        yield server


@pytest.fixture
def token(db):
    return enter(db)


def enter(db):
    return entrants.invite(db, [entrants.Invited(f"ada {next(NUMBERS)}", "")])[0].token


def id_of(db, token):
    return entrants.identify(db, token).entrant.id


@contextmanager
def dialled(port, token, first=None, **asked):
    """A bare stream, as any gRPC client would open it. With no token it sends `first`, if any."""
    requests = queue.SimpleQueue()
    if token or first:
        requests.put(first or pb.PlayRequest(hello=pb.Hello(token=token)).SerializeToString())
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        play = channel.stream_stream(raw_messages.METHOD, None, pb.PlayResponse.FromString)
        metadata = [(f"upcard-{key}", str(value)) for key, value in asked.items()]
        try:
            yield play(iter(requests.get, None), metadata=metadata, timeout=100)
        finally:
            requests.put(None)


def first_turn(call):
    return next(response.turns[0] for response in call if response.turns)


def ending(call):
    with suppress(grpc.RpcError):
        list(call)
    return call.code()


def status(port, token, **asked):
    with dialled(port, token, **asked) as call:
        return ending(call)


class Proxy:
    """Passes TCP on to a port until it is told to cut its connections, or to fall silent."""

    def __init__(self, target):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.silent, self._sockets = self._listener.getsockname()[1], False, []
        threading.Thread(target=self._accept, args=[target], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, target):
        with suppress(OSError):
            while True:
                pair = self._listener.accept()[0], socket.create_connection(("127.0.0.1", target))
                self._sockets += pair
                for ends in (pair, pair[::-1]):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65_536):
                if not self.silent:
                    sink.sendall(data)


def test_a_batch_bot_has_its_shared_clock_from_afar(server, token, upcard):
    run = "upcard.run(choose_batch=lambda t: print(len(t), file=sizes) or map(choose, t))"
    bot = upcard.bot("mine", "turn.note('why')", 'sizes = open("sizes", "a", buffering=1)', run)
    words = ["--server", f"127.0.0.1:{server.port}", "--game", "66", "--matches", 6]
    [row] = upcard.rows("connect", bot, *words, "--token", token)
    assert (row["wins"] + row["draws"] + row["losses"], row["forfeits"]) == (6, 0)
    assert max(map(int, (upcard.folder / "sizes").read_text().split())) > 1


def test_a_bot_plays_every_game_over_tls_and_never_gets_the_token(db, tls, token, upcard):
    bot = upcard.bot(
        "mine",
        'if turn.game == "66" and turn.match_id == 1: return "nonsense"',
        setup='open("seen", "a").write(repr(os.environ))',
    )
    with PracticeServer(db, "127.0.0.1", 0, tls) as server:
        words = ["connect", bot, "--server", f"127.0.0.1:{server.port}", "--matches", 3]
        rows = upcard.fresh.rows(*words, "--ca", tls.certificate, env={"UPCARD_TOKEN": token})
        assert "refused: that token is wrong" in upcard.refusal(
            *words, "--ca", tls.certificate, "--token", "up_0"
        )
        assert "--ca FILE if it uses TLS" in upcard.refusal(*words, "--token", token)
    assert [(r["game"], r["opponent"], r["forfeits"]) for r in rows] == [
        ("66", "random", 1),
        ("hurricane", "random", 0),
    ]
    assert [r["wins"] + r["draws"] + r["losses"] for r in rows] == [3, 3]
    assert rows[0]["reasons"][0]["reason"] == "illegal"
    seen = (upcard.folder / "seen").read_text()
    assert "UPCARD_TOKEN" in seen
    assert token not in seen


@pytest.mark.slow
def test_a_cut_and_a_crash_cost_only_the_open_matches(server, token, upcard):
    body = """
        if life == 1 and turn.match_id == 3:
            open("stuck", "w").close()
            time.sleep(100)
        if life == 2 and turn.match_id == 2:
            print("goodbye")
            os._exit(7)
    """
    setup = 'open("lives", "a").write("x"); life = os.path.getsize("lives")'
    bot = upcard.bot("mine", body, setup, run="upcard.run(choose, tables=1)")
    with Proxy(server.port) as proxy:
        words = f"--server 127.0.0.1:{proxy.port} --game 66 --matches 7 --format json"
        client = upcard.start("connect", bot, "--token", token, *words.split())
        try:
            wait_for(lambda: (upcard.folder / "stuck").exists() or client.poll() is not None)
            proxy.cut()
            out, err = client.communicate(timeout=100)
        finally:
            client.terminate()
    assert client.returncode == 0, err
    [row] = json.loads(out)
    assert (row["wins"] + row["draws"] + row["losses"], row["dropped"]) == (6, 1)
    assert row["reasons"] == [
        {"reason": "crash", "matches": 1, "detail": "exited with status 7 (goodbye)"}
    ]
    assert "the connection dropped; 1 open match dropped, 4 to go" in err
    assert (upcard.folder / "lives").read_text() == "xxx"


def test_an_error_that_the_bot_reports_is_not_taken_for_its_exit(server, token, upcard):
    bot = upcard.bot("mine", "raise KeyError('lost')")
    words = "--server", f"127.0.0.1:{server.port}", "--token", token, "--game", 66, "--matches", 1
    [row] = upcard.rows("connect", bot, *words)
    assert [reason["reason"] for reason in row["reasons"]] == ["crash"]
    assert row["reasons"][0]["detail"].startswith("KeyError")


def test_a_bot_that_does_not_start_is_quoted(server, token, upcard):
    bot = upcard.bot("mine", setup="sys.exit('no luck')")
    words = "--server", f"127.0.0.1:{server.port}", "--token", token
    done = upcard.run("connect", bot, *words, status=2)
    assert "mine did not start: exited with status 1 at start-up (no luck)." in done.stderr


@pytest.mark.slow
def test_a_signal_ends_the_bot_and_prints_the_results_so_far(server, token, upcard):
    body = 'if turn.match_id == 2: open("stuck", "w").write(str(os.getpid())); time.sleep(100)'
    bot = upcard.bot("mine", body, run="upcard.run(choose, tables=1)")
    words = f"--server 127.0.0.1:{server.port} --game 66 --format json"
    stuck = upcard.folder / "stuck"
    with upcard.start("connect", bot, "--token", token, *words.split()) as client:
        try:
            pid = int(wait_for(lambda: stuck.exists() and stuck.read_text()))
            client.send_signal(signal.SIGTERM)
            out, _ = client.communicate(timeout=30)
        finally:
            client.terminate()
    assert client.returncode == 128 + signal.SIGTERM
    [row] = json.loads(out)
    assert (row["wins"] + row["draws"] + row["losses"], row["dropped"]) == (1, 1)
    assert not psutil.pid_exists(pid)


def test_streams_get_their_own_decks_and_places_and_leave_nothing(db, server, token, monkeypatch):
    monkeypatch.setattr(practice, "MAX_STREAMS", 2)
    monkeypatch.setattr(practice, "RECHECK_SECONDS", 0.2)
    before = set(psutil.Process().children(recursive=True))
    with dialled(server.port, token, seat=1) as one, dialled(server.port, token, seat=1) as two:
        turns = first_turn(one), first_turn(two)
        assert [(turn.game, turn.seat) for turn in turns] == [("66", 1)] * 2
        assert turns[0].sixty_six.hand != turns[1].sixty_six.hand
        started = set(psutil.Process().children(recursive=True)) - before
        for who, why in ((token, "End one"), (enter(db), "places are taken")):
            with dialled(server.port, who) as third:
                assert ending(third) is Code.RESOURCE_EXHAUSTED
                assert why in third.details()
        one.cancel()
        wait_for(lambda: server.streams == 1)
        entrants.revoke(db, id_of(db, token))
        assert ending(two) is Code.UNAUTHENTICATED
    wait_for(lambda: server.streams == 0)
    assert started
    assert not [process for process in started if process.is_running()]


def test_a_silent_connection_frees_its_place(db, token, monkeypatch):
    monkeypatch.setattr(practice_terms, "KEEPALIVE_MS", 1000)
    with (
        PracticeServer(db, "127.0.0.1", 0, None) as server,
        Proxy(server.port) as proxy,
        dialled(proxy.port, token) as call,
    ):
        first_turn(call)
        assert server.streams == 1
        proxy.silent = True
        # Well short of the move time, which would end the stream too.
        wait_for(lambda: server.streams == 0, 30)


def test_bad_calls_are_refused(db, server, token, monkeypatch):
    port = server.port
    assert status(port, token, matches=0) is Code.OK
    assert status(port, "up_0") is Code.UNAUTHENTICATED
    for asked in ({"game": "scopa"}, {"opponent": "x"}, {"seat": 2}, {"matches": 1001}):
        assert status(port, token, **asked) is Code.INVALID_ARGUMENT
    assert status(port, None, first=b"\xff") is Code.INVALID_ARGUMENT
    assert status(port, None, first=bytes(1_000_001)) is Code.RESOURCE_EXHAUSTED
    entrants.set_disqualified(db, id_of(db, token), True)
    assert status(port, token) is Code.PERMISSION_DENIED
    monkeypatch.setattr(admission, "HELLO_SECONDS", 0.1)
    with dialled(port, None) as call:
        assert ending(call) is Code.DEADLINE_EXCEEDED
        assert "no hello" in call.details()


def test_a_server_that_cannot_listen_safely_says_why(db, server, tls):
    with pytest.raises(InputError, match="in the clear"):
        PracticeServer(db, "0.0.0.0", 0, None)
    with pytest.raises(InputError, match="not a certificate and its key"):
        checked_tls(tls.key, tls.certificate)
    with pytest.raises(InputError, match=f"{server.port}: Address already in use"):
        PracticeServer(db, "127.0.0.1", server.port, None).__enter__()


@pytest.mark.parametrize(
    ("typed", "address", "secure"),
    [
        ("localhost:9", "localhost:9", False),
        ("[::1]", "[::1]:8067", False),
        ("http://127.0.0.1:8066/", "127.0.0.1:8067", False),
        ("https://localhost/ladder", "localhost:8067", True),
        ("http://club.example", "club.example:8067", True),
    ],
)
def test_tls_is_used_off_loopback_or_when_asked_for(typed, address, secure):
    remote = practice_terms.Remote.named(typed, None)
    assert (str(remote), remote.tls) == (address, secure)
