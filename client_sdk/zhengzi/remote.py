"""Calling Triton over gRPC. Only this module imports gRPC, and only remote clients import it."""

import asyncio
import itertools
import random
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import grpc
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import deserialize_bytes_tensor

from zhengzi import errors, wire
from zhengzi.deadline import Deadline
from zhengzi.options import Options
from zhengzi.results import DictionaryInfo, Edit
from zhengzi.retries import Attempts
from zhengzi.tls import File, Tls

_CHANNEL_OPTIONS = (
    # Balance each call over all the addresses that a name resolves to.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 2_000),
    ("grpc.service_config_disable_resolution", 1),
    # By default gRPC takes up to two minutes to notice that a server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    # Despite its name, this is how long an attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 5_000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 << 20),
)
_LOOPBACK = re.compile(r"(localhost|127\.[\d.]+|\[::1\]):\d+")


class _Replicas:
    """What the blocking and the asyncio connection share: everything but the call itself."""

    def __init__(self, url: str | Sequence[str], api_key: str | None, tls: Tls | bool) -> None:
        self._addresses = _addresses(url)
        self._credentials = _credentials(Tls() if tls is True else tls) if tls else None
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise errors.InvalidInputError("api_key must be printable ASCII")
        self._metadata = ((wire.KEY_HEADER, api_key),) if api_key else ()
        self._turns = itertools.count(random.randrange(len(self._addresses)))
        self._channels: list[Any] = []
        self._calls: list[Any] = []
        self._closed = False

    def _connect(self, library: Any) -> None:
        """Open a channel to each address with `grpc` or `grpc.aio`."""
        for address in self._addresses:
            # A proxy from the environment cannot reach our loopback, and should not see the text.
            use_proxy = not _LOOPBACK.fullmatch(address)
            options = (*_CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(use_proxy)))
            channel = (
                library.secure_channel(address, self._credentials, options)
                if self._credentials
                else library.insecure_channel(address, options)
            )
            self._channels.append(channel)
            self._calls.append(service_pb2_grpc.GRPCInferenceServiceStub(channel).ModelInfer)

    def _attempts(self, deadline: Deadline, retries: float) -> Attempts:
        return Attempts(
            first=next(self._turns),
            addresses=len(self._addresses),
            retries=retries,
            end=deadline.start_request(),
        )

    def _send(self, request: Any, attempts: Attempts) -> Any:
        if self._closed:
            raise errors.closed_client_error()
        call = self._calls[attempts.address]
        return call(request, timeout=attempts.seconds_left, metadata=self._metadata)

    def _pause_after(self, failure: Any, attempts: Attempts) -> float:
        error = wire.decode_error(failure.code().name, failure.details() or "")
        if not isinstance(error, errors.InvalidInputError):
            error.args = (f"{self._addresses[attempts.address]}: {error}",)
        return attempts.pause_after(error)


class Remote(_Replicas):
    def __init__(self, url: str | Sequence[str], api_key: str | None, tls: Tls | bool) -> None:
        super().__init__(url, api_key, tls)
        self._connect(grpc)

    def correct(
        self, texts: list[str], options: Options, deadline: Deadline, retries: float
    ) -> list[list[Edit]]:
        request = infer_request(texts, options)
        return wire.decode_results(self._infer(request, self._attempts(deadline, retries)))

    def dictionaries(self, deadline: Deadline, retries: float) -> list[DictionaryInfo]:
        request = infer_request([], Options(), wire.DICTIONARIES)
        return wire.decode_dictionaries(self._infer(request, self._attempts(deadline, retries)))

    def close(self) -> None:
        self._closed = True
        for channel in self._channels:
            channel.close()

    def _infer(self, request: Any, attempts: Attempts) -> Sequence[bytes]:
        while True:
            try:
                return output_elements(self._send(request, attempts))
            except grpc.RpcError as failure:
                time.sleep(self._pause_after(failure, attempts))


class AsyncRemote(_Replicas):
    async def correct(
        self, texts: list[str], options: Options, deadline: Deadline, retries: float
    ) -> list[list[Edit]]:
        request = infer_request(texts, options)
        return wire.decode_results(await self._infer(request, self._attempts(deadline, retries)))

    async def dictionaries(self, deadline: Deadline, retries: float) -> list[DictionaryInfo]:
        request = infer_request([], Options(), wire.DICTIONARIES)
        return wire.decode_dictionaries(
            await self._infer(request, self._attempts(deadline, retries))
        )

    async def close(self) -> None:
        self._closed = True
        for channel in self._channels:
            await channel.close()

    async def _infer(self, request: Any, attempts: Attempts) -> Sequence[bytes]:
        # A channel belongs to the loop it is made in, which need not run yet when the client is.
        if not (self._channels or self._closed):
            self._connect(grpc.aio)
        while True:
            try:
                return output_elements(await self._send(request, attempts))
            except grpc.RpcError as failure:
                await asyncio.sleep(self._pause_after(failure, attempts))


def infer_request(texts: Sequence[str], options: Options, output: str = wire.RESULTS) -> Any:
    """A `ModelInferRequest` for one output of the corrector."""
    request = service_pb2.ModelInferRequest(model_name=wire.MODEL)
    for name, elements in (
        (wire.TEXTS, [text.encode() for text in texts]),
        (wire.OPTIONS, [wire.encode_options(options)]),
    ):
        tensor = request.inputs.add(name=name, datatype="BYTES", shape=(1, len(elements)))
        tensor.contents.bytes_contents.extend(elements)
    request.outputs.add(name=output)
    return request


def output_elements(response: Any) -> Sequence[bytes]:
    """The elements of a `ModelInferResponse`'s one output."""
    return list(deserialize_bytes_tensor(b"".join(response.raw_output_contents)))


def _addresses(url: str | Sequence[str]) -> list[str]:
    addresses = [url] if isinstance(url, str) else list(url)
    if not (addresses and all(addresses)):
        raise errors.InvalidInputError("the server's address is empty; give HOST:PORT")
    for address in addresses:
        if address.startswith(("http://", "https://", "grpc://", "grpcs://")):
            raise errors.InvalidInputError(f"give the address as HOST:PORT, not {address!r}")
    return addresses


def _credentials(tls: Tls) -> Any:
    if (tls.certificate is None) != (tls.key is None):
        raise errors.InvalidInputError("mutual TLS needs both a certificate and its key")
    return grpc.ssl_channel_credentials(*map(_read_pem, (tls.ca, tls.key, tls.certificate)))


def _read_pem(path: File | None) -> bytes | None:
    if path is None:
        return None
    try:
        pem = Path(path).read_bytes()
    except OSError as error:
        raise errors.InvalidFileError(f"{path}: {error.strerror}") from None
    if b"-----BEGIN " not in pem:
        raise errors.InvalidFileError(f"{path}: not a PEM file")
    return pem
