"""What an operator chooses for one server."""

from dataclasses import dataclass, field
from pathlib import Path

from zhengzi_export.cache import Target


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerSettings:
    host: str = "127.0.0.1"
    grpc_port: int = 8001
    metrics_port: int = 8002
    dictionaries: Path | None = None
    latin: Path | None = None
    checkpoint: Path | None = None
    tritonserver: Path | None = None
    target: Target = "cpu"
    tensorrt: bool = False
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    api_key: str | None = field(default=None, repr=False)
    drain_timeout: float = 60
    stall_timeout: float = 20

    @property
    def url(self) -> str:
        return f"{self.bracketed_host}:{self.grpc_port}"

    @property
    def metrics_url(self) -> str:
        return f"http://{self.bracketed_host}:{self.metrics_port}/metrics"

    @property
    def bracketed_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host
