import asyncio

import grpc
import pytest
from google.protobuf import descriptor_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from upcard_server.referee.listener import BotListener

SERVICE = "upcard.v1.RefereeService"


@pytest.mark.parametrize("unix", [False, True])
def test_the_referee_serves_health_and_reflection(unix):
    async def ask():
        listener = BotListener(unix)
        await listener.open()
        options = [("grpc.enable_http_proxy", 0)]
        async with grpc.aio.insecure_channel(listener.address, options) as channel:
            check = health_pb2.HealthCheckRequest(service=SERVICE)
            health = await health_pb2_grpc.HealthStub(channel).Check(check)
            request = reflection_pb2.ServerReflectionRequest
            asked = [request(list_services=""), request(file_containing_symbol=SERVICE)]
            call = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(asked)
            answers = [answer async for answer in call]
        await listener.close()
        return health, *answers

    health, listed, found = asyncio.run(ask())
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert SERVICE in [service.name for service in listed.list_services_response.service]
    data = found.file_descriptor_response.file_descriptor_proto[0]
    assert descriptor_pb2.FileDescriptorProto.FromString(data).service[0].method[0].name == "Play"
