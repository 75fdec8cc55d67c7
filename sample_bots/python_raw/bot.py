"""The whole protocol, with the generated stubs and no SDK. It plays the first legal move."""

import os
import queue

import grpc

from upcard.v1 import referee_pb2 as pb
from upcard.v1.referee_pb2_grpc import RefereeServiceStub

requests: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()
requests.put(pb.PlayRequest(hello=pb.Hello(token=os.environ["UPCARD_TOKEN"])))

with grpc.insecure_channel(os.environ["UPCARD_ADDRESS"]) as channel:
    referee = RefereeServiceStub(channel)  # type: ignore[no-untyped-call]
    for response in referee.Play(iter(requests.get, None)):
        for turn in response.turns:
            # In a plug-in game, the view is json.loads(turn.generic.json).
            answer = pb.Answer(turn_id=turn.id, move=turn.legal_moves[0])
            requests.put(pb.PlayRequest(answers=[answer]))
    requests.put(None)
