import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

from zhengzi import AsyncClient, Client

INFER = "/inference.GRPCInferenceService/ModelInfer"


class Gate(grpc.GenericRpcHandler):
    """A replica of the real server that records its calls and fails the ones it is told to."""

    def __init__(self, channel):
        self._forward = channel.unary_unary(INFER)
        self.requests = []
        self.refusal = lambda call_number: None
        self.server = grpc.server(ThreadPoolExecutor(4), handlers=[self])
        self.url = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def service(self, details):
        return grpc.unary_unary_rpc_method_handler(self._infer)

    def _infer(self, request, context):
        self.requests.append(request)
        if refusal := self.refusal(len(self.requests)):
            status, message = refusal
            context.abort(grpc.StatusCode[status], message)
        return self._forward(request, timeout=60)


@pytest.fixture
def new_gate(server_url):
    with ExitStack() as stack:
        channel = stack.enter_context(grpc.insecure_channel(server_url))

        def new_gate():
            gate = Gate(channel)
            stack.callback(gate.server.stop, None)
            return gate

        yield new_gate


class Blocking:
    """An AsyncClient behind Client's interface, so that one test covers both."""

    def __init__(self, client, loop):
        self._client, self._loop = client, loop

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *args, **keywords: self._loop.run_until_complete(method(*args, **keywords))


@pytest.fixture(scope="session")
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


@pytest.fixture(params=["blocking", "async"])
def connect(request, loop):
    with ExitStack() as stack:

        def connect(*args, **keywords):
            if request.param == "blocking":
                client = Client(*args, **keywords)
            else:
                client = Blocking(AsyncClient(*args, **keywords), loop)
            stack.callback(client.close)
            return client

        yield connect


@pytest.fixture
def small_requests(monkeypatch):
    """One text to a request, so that a few sentences make a long call."""
    monkeypatch.setattr("zhengzi.job.REQUEST_TEXTS", 1)
