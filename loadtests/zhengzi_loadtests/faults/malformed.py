"""Generated malformed requests, sent among good ones."""

import asyncio
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import grpc
from tritonclient.grpc import service_pb2, service_pb2_grpc

from zhengzi_loadtests.faults.bad_requests import SECRET, bad_requests
from zhengzi_loadtests.faults.findings import FaultSettings, Finding, none_allowed
from zhengzi_loadtests.faults.traffic import Traffic
from zhengzi_runtime.graphs import STAGES
from zhengzi_server.local import local_server

LEAK = re.compile(rf"{SECRET}|Traceback|\.py\b|\.cc:\d+ \w+::|/(tmp|home|root|usr|opt)/")
_SENDERS = 16
_HANG_SECONDS = 10


async def run(settings: FaultSettings) -> list[Finding]:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log, local_server(log=log) as server:
        traffic = Traffic(server.url)
        async with traffic.in_background(settings.rate):
            replies = await send_bad_requests(server.url, settings.malformed_requests)
        log.seek(0)
        lines = log.readlines()
    total = replies.total()
    statuses = Counter(status for status, _ in replies.elements())
    refused = statuses["INVALID_ARGUMENT"] + statuses["NOT_FOUND"]
    leaks = sum(count for (_, message), count in replies.items() if LEAK.search(message))
    leaks += sum(bool(LEAK.search(line)) for line in lines)
    return [
        Finding("refused as invalid", f"{refused:,} of {total:,}"),
        none_allowed("crashes", sum("restarting" in line for line in lines), total),
        none_allowed("hangs or other errors", total - refused - statuses["OK"], total),
        none_allowed("errors or log lines with text, a path or a traceback", leaks, total),
        traffic.no_failures("good calls that failed meanwhile"),
    ]


async def send_bad_requests(url: str, count: int) -> Counter[tuple[str, str]]:
    """How often each status and message came back. Some nonsense is valid to an inner model."""
    replies: Counter[tuple[str, str]] = Counter()

    async def send(requests: Iterator[Any]) -> None:
        for request in requests:
            try:
                await stub.ModelInfer(request, timeout=_HANG_SECONDS)
                replies["OK", ""] += 1
            except grpc.RpcError as error:
                replies[error.code().name, error.details()] += 1

    options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
    async with grpc.aio.insecure_channel(url, options) as channel:
        stub = service_pb2_grpc.GRPCInferenceServiceStub(channel)
        inner_models = [
            await stub.ModelMetadata(service_pb2.ModelMetadataRequest(name=name))
            for name in ("encoder", *STAGES)
        ]
        requests = bad_requests(count, inner_models)
        await asyncio.gather(*(send(requests) for _ in range(_SENDERS)))
    return replies
