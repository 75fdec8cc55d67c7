"""What `choose_batch` may return, and how it meets a referee that has no shared clock."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from tests.harness import ROOT
from upcard import load_turn, run
from upcard.answering import one_at_a_time
from upcard.v1 import referee_pb2 as pb
from upcard.v1 import referee_pb2_grpc

TURN = load_turn(ROOT / "tests/release/c5bf854/turn-66.json")
MOVE = TURN.legal_moves[0]


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array])
def test_the_moves_may_come_in_any_sequence(kind):
    assert one_at_a_time(lambda turns: kind([str(turns.pop().legal_moves[0])]))(TURN) == str(MOVE)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "returned None. Return a list"),
        (MOVE, "returned a SixtySixMove. Return a list"),
        ("9H", "returned a str. Return a list"),
        ({TURN: MOVE}, "returned a dict. Return a list"),
        ([MOVE, MOVE], "given a list of 1 and returned a list of 2"),
    ],
)
def test_anything_else_is_named(returned, words):
    with pytest.raises((TypeError, ValueError), match=words):
        one_at_a_time(lambda _: returned)(TURN)


@pytest.mark.parametrize("functions", [{}, {"choose": print, "choose_batch": print}])
def test_run_takes_one_of_the_two_functions(functions):
    with pytest.raises(TypeError, match="give one function"):
        run(**functions)


class EarlierReferee(referee_pb2_grpc.RefereeServiceServicer):
    def Play(self, requests, context):
        next(requests)
        turn = pb.Turn.FromString(TURN._message.SerializeToString())
        response, self.answered = pb.PlayResponse(welcome=pb.Welcome(tables=3)), []
        for turn.id in 1, 2, 3:
            response.turns.append(turn)
        yield response
        while len(self.answered) < 3:
            self.answered += [answer.turn_id for answer in next(requests).answers]
        yield pb.PlayResponse(dismissal=pb.Dismissal(reason=pb.DISMISSAL_REASON_FINISHED))


def test_a_referee_that_times_each_move_gets_each_answer_on_its_own(upcard):
    referee, server = EarlierReferee(), grpc.server(ThreadPoolExecutor(1))
    referee_pb2_grpc.add_RefereeServiceServicer_to_server(referee, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    bot = upcard.bot(
        "ada", run="upcard.run(choose_batch=lambda t: print(len(t)) or map(choose, t))"
    )
    env = os.environ | {"UPCARD_ADDRESS": f"127.0.0.1:{port}", "UPCARD_TOKEN": "token"}
    try:
        done = subprocess.run(
            [sys.executable, bot], cwd=upcard.folder, env=env, capture_output=True, text=True
        )
    finally:
        server.stop(0).wait()
    assert (done.returncode, done.stdout.split(), referee.answered) == (0, ["1"] * 3, [1, 2, 3])
    assert "one turn at a time" in done.stderr
