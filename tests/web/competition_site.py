"""A competition on a real server in this process, with no director: tests set its state."""

import socket
import threading
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import httpx
import uvicorn

from tests.harness import wait_for
from upcard_server.competition import state
from upcard_server.competition.settings import CompetitionFile, CompetitionSettings
from upcard_server.store.database import Database
from upcard_server.store.models import Competition, now
from upcard_server.web.app import create_app

CODE = "open sesame"
API = "/api/v1/competition"


@contextmanager
def competition_site(folder, game=None, **tls):
    deadline = now() + timedelta(days=1)
    settings = CompetitionSettings(
        name="Spring Cup",
        games=(game.name if game else "66",),
        rules=(game,) if game else (),
        deadline=deadline,
        time_zone="Europe/Vienna",
        upload_mb=1,
        decks="mirrored",
    )
    with (
        Database(str(folder / "cup.db"), create=True) as db,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        host = state.set_up(db, CompetitionFile(settings, [], folder, CODE))
        app = create_app(db, hosting=True)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, loop="asyncio", ws="none", log_config=None, **tls)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started)
        url = f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:

                def ask(method, path, token=None, **options):
                    client.cookies.clear()
                    bearer = {"Authorization": f"Bearer {token}"}
                    headers = bearer if "/api/" in path else {"Cookie": f"upcard_token={token}"}
                    return client.request(method, path, headers=headers if token else {}, **options)

                yield SimpleNamespace(db=db, app=app, url=url, host=host, ask=ask)
        finally:
            server.should_exit = True
            thread.join(30)


def pass_the_deadline(db):
    with db.writing() as session:
        row = session.get_one(Competition, 1)
        row.settings = row.settings | {"deadline": (now() - timedelta(seconds=1)).isoformat()}
