"""Bots with real models enter a competition whose workers install the host's packages."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.bots.python.wheels import folder_bot, forfeits
from tests.harness import require, wait_for
from upcard_server.bots.python.host_packages import host_environment
from upcard_server.bots.python.installer import python_in
from upcard_server.competition import state
from upcard_server.store.database import Database

FILE = """
games = ["66"]
deadline = {}-01-01T00:00:00Z
house_bots = []
ladder_matches = 2
final_matches = 4
python_packages = ["scikit-learn", "onnxruntime"]
"""
TRAIN = """
import pickle, numpy
from sklearn.ensemble import RandomForestRegressor
inputs = numpy.random.default_rng(0).random((200, 2))
model = RandomForestRegressor(10, random_state=0).fit(inputs, inputs[:, 0])
pickle.dump(model, open("forest/model.pkl", "wb"))
"""
FOREST = "import pickle; predict = pickle.load(open('model.pkl', 'rb')).predict"
NETWORK = """
import onnxruntime
session = onnxruntime.InferenceSession("model.onnx")
predict = lambda rows: session.run(None, {"x": rows})[0][:, 0]
"""
CHOOSE = """
import numpy
rows = numpy.float32([[turn.rng.random(), 1] for _ in turn.legal_moves])
return turn.legal_moves[predict(rows).argmax()]
"""


def onnx_model():
    """y = Softmax(x), in protobuf's wire format by the field numbers of onnx.proto."""

    def field(number, *parts):
        return bytes([number << 3 | 2, len(b"".join(parts))]) + b"".join(parts)

    floats = field(2, field(1, b"\x08\x01"))
    node = field(1, field(1, b"x"), field(2, b"y"), field(4, b"Softmax"))
    ends = field(11, field(1, b"x"), floats), field(12, field(1, b"y"), floats)
    return b"\x08\x08" + field(7, node, field(2, b"net"), *ends) + field(8, b"\x10\x0d")


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_scikit_learn_and_onnxruntime_bots_play_on_workers(upcard, postgres_url):
    require("bwrap")
    options = "--db", postgres_url

    def start(*args, **settings):
        process = stack.enter_context(upcard.start(*args, *options, **settings))
        stack.callback(process.kill)
        return process

    def serve(year):
        file = upcard.write("cup.toml", FILE.format(year))
        ports = "--port", 0, "--practice-port", 0
        server = start("serve", "--competition", file, "--workers", *ports, stderr=sys.stderr)
        return server, re.search(r"http://\S+", server.stdout.readline())[0]

    def worker(name, **env):
        env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / name), **env}
        with (upcard.folder / f"{name}.log").open("w") as log:
            start("worker", "--jobs", 1, env=env, stderr=log)
        return (upcard.folder / f"{name}.log").read_text

    with Database(postgres_url, create=True) as db, ExitStack() as stack:
        server, url = serve(2999)
        terms = httpx.get(f"{url}/api/v1/competition").json()
        assert terms["python_packages"] == ["scikit-learn", "onnxruntime"]
        [pin] = (pin for pin in terms["python_pins"] if pin.startswith("scikit-learn=="))
        assert pin in httpx.get(f"{url}/competition").text

        freeze = f"jupyter==1.0.0\r\npywin32==306\r\n{pin}\r\nupcard==0.1.0\r\n".encode("utf-16")
        folder_bot(upcard, "forest", FOREST, {"requirements.txt": freeze}, body=CHOOSE)
        python = python_in(host_environment(state.required(db).settings.limits))
        subprocess.run([python, "-c", TRAIN], cwd=upcard.folder, check=True)
        folder_bot(upcard, "network", NETWORK, {"model.onnx": onnx_model()}, body=CHOOSE)
        upcard.write("roster.csv", "name\nforest\nnetwork\n")
        for row in upcard.rows("host", "invite", "roster.csv", *options):
            upcard.run("submit", row["name"], "--server", url, "--token", row["token"], "--no-wait")

        # The first to try has no way to get the packages. That is charged to nobody.
        log = worker("cut off", UV_OFFLINE="1", UV_CACHE_DIR=str(upcard.folder / "empty"))
        wait_for(lambda: "cannot be installed" in log())
        worker("connected")
        server.kill()
        server.wait()
        serve(2001)
        wait_for(lambda: state.current(db).phase == "finished", 400, pause=0.5)
    rows = upcard.rows("host", "results", *options)
    assert {(row["entrant"], row["status"], row["forfeits"]) for row in rows} == {
        ("forest", "final", 0),
        ("network", "final", 0),
    }
    assert not forfeits(upcard.rows("standings", "Competition ladder", *options))
