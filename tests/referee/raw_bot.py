"""The opening lines of each test bot that speaks the protocol without the SDK."""

import os
import queue
import time

import grpc

from upcard.v1 import referee_pb2 as pb

TOKEN = os.environ["UPCARD_TOKEN"]


class Line:
    """One stream to the referee."""

    def __init__(self, token=TOKEN, tables=64):
        self.requests = queue.SimpleQueue()
        options = [("grpc.enable_http_proxy", 0)]
        self.channel = grpc.insecure_channel(os.environ["UPCARD_ADDRESS"], options)
        play = self.channel.stream_stream(
            "/upcard.v1.RefereeService/Play", response_deserializer=pb.PlayResponse.FromString
        )
        self.responses = play(iter(self.requests.get, None))
        if token:
            self.send(hello=pb.Hello(token=token, max_tables=tables))

    def send(self, **fields):
        self.requests.put(pb.PlayRequest(**fields).SerializeToString())

    def answer(self, turn, move=None):
        move = turn.legal_moves[0] if move is None else move
        self.send(answers=[pb.Answer(turn_id=turn.id, move=move)])

    def turns(self):
        for response in self.responses:
            yield from response.turns

    def play(self):
        for turn in self.turns():
            self.answer(turn)


def first_time():
    """True once, however often the bot is restarted."""
    try:
        os.close(os.open("been-here", os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def hang():
    time.sleep(600)
