"""The arguments of `tritonserver`."""

import secrets

from zhengzi import wire
from zhengzi_server.triton.installation import Installation
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.workspace import Workspace

EXIT_SECONDS = 5
"""What Triton gets to close its connections. The supervisor has drained it by then."""

_UNUSED_PROTOCOLS = "shared-memory,model-config,model-repository,statistics,trace,logging"
# gRPC clients look for new replicas only when a connection closes. Calls under way still finish.
_CONNECTION_MILLISECONDS = 60_000


def triton_command(
    settings: ServerSettings, installation: Installation, workspace: Workspace
) -> list[str]:
    on_gpu = settings.target == "gpu"
    command = [
        str(installation.executable),
        f"--model-repository={workspace.repository}",
        f"--backend-directory={workspace.backends}",
        f"--backend-config=python,shm-region-prefix-name={workspace.memory_prefix}",
        "--disable-auto-complete-config",
        "--model-load-thread-count=6",
        f"--exit-timeout-secs={EXIT_SECONDS}",
        "--log-info=false",
        "--allow-http=false",
        f"--grpc-address={settings.bracketed_host}",
        f"--grpc-port={settings.grpc_port}",
        f"--grpc-max-connection-age={_CONNECTION_MILLISECONDS}",
        # Triton cannot switch these off, so they want a key that no one is given.
        f"--grpc-restricted-protocol={_UNUSED_PROTOCOLS}:closed={secrets.token_hex()}",
        f"--metrics-address={settings.bracketed_host}",
        f"--metrics-port={settings.metrics_port}",
        f"--allow-gpu-metrics={str(on_gpu).lower()}",
    ]
    if not on_gpu:
        command.append("--pinned-memory-pool-byte-size=0")
    if settings.api_key:
        command.append(
            f"--grpc-restricted-protocol=inference,metadata:{wire.KEY_NAME}={settings.api_key}"
        )
    if settings.tls_certificate and settings.tls_key:
        command += [
            "--grpc-use-ssl=true",
            f"--grpc-server-cert={settings.tls_certificate.absolute()}",
            f"--grpc-server-key={settings.tls_key.absolute()}",
        ]
    if settings.tls_client_ca:
        command += [
            "--grpc-use-ssl-mutual=true",
            f"--grpc-root-cert={settings.tls_client_ca.absolute()}",
        ]
    return command
