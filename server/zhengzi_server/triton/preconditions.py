"""What must hold before Triton starts, each with a message that Triton would not give."""

import ctypes
import ipaddress
import re
import socket
import ssl
from dataclasses import replace
from importlib.metadata import version

from zhengzi.errors import SetupError
from zhengzi_server.triton.installation import Installation, libpython_folder
from zhengzi_server.triton.settings import ServerSettings


def checked(settings: ServerSettings, installation: Installation) -> ServerSettings:
    """`settings` with the host as an address and port 0 as a free port; or a SetupError."""
    if int(version("numpy").partition(".")[0]) >= 2:
        raise SetupError("Triton's Python backend corrupts tensors under numpy 2; install numpy<2")
    libpython_folder()
    for option, folder in (("--dictionaries", settings.dictionaries), ("--latin", settings.latin)):
        if folder and not folder.is_dir():
            raise SetupError(f"{option}: {folder} is not a folder")
    if settings.target == "gpu":
        _check_gpu(installation)
    # Triton's flag has no quoting, and a header carries ASCII only.
    if settings.api_key is not None and not re.fullmatch(r"[!-~]+", settings.api_key):
        raise SetupError("the API key must be printable ASCII, without spaces, and not empty")
    _check_tls(settings)
    return _with_addresses(settings, installation)


def _check_gpu(installation: Installation) -> None:
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise SetupError("--target gpu: no NVIDIA driver was found") from None
    devices = ctypes.c_int()
    if cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(devices)) or not devices.value:
        raise SetupError("--target gpu: the NVIDIA driver shows no GPU")
    if not (installation.backends / "onnxruntime").is_dir():
        raise SetupError(
            "--target gpu needs Triton's ONNX Runtime backend: use NVIDIA's image and "
            "--tritonserver /opt/tritonserver/bin/tritonserver"
        )


def _check_tls(settings: ServerSettings) -> None:
    if not (settings.tls_certificate or settings.tls_key or settings.tls_client_ca):
        return
    if not (settings.tls_certificate and settings.tls_key):
        raise SetupError("TLS needs both --tls-cert and --tls-key")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")
        if settings.tls_client_ca:
            context.load_verify_locations(settings.tls_client_ca)
    except OSError as error:
        raise SetupError(
            f"the TLS files must be readable PEM, with a matching, unencrypted key: {error}"
        ) from None


def _with_addresses(settings: ServerSettings, installation: Installation) -> ServerSettings:
    try:
        # IPv4 sorts first.
        family, *_, address = min(socket.getaddrinfo(settings.host, None, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise SetupError(f"--host: {settings.host!r} is not an address or a known name") from None
    host = str(address[0])
    if installation.is_wheel and not ipaddress.ip_address(host).is_loopback:
        raise SetupError(
            "the Triton on PyPI (release 24.10) has critical vulnerabilities, so it listens on "
            "loopback only; serve a network from a current NVIDIA image with --tritonserver"
        )
    with (
        _listen(host, settings.grpc_port, family) as grpc,
        _listen(host, settings.metrics_port, family) as metrics,
    ):
        ports = grpc.getsockname()[1], metrics.getsockname()[1]
    return replace(settings, host=host, grpc_port=ports[0], metrics_port=ports[1])


def _listen(host: str, port: int, family: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise SetupError(f"cannot listen on port {port}: {error}") from None
