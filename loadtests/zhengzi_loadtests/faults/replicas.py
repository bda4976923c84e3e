"""Under Locust load on two replicas, one is killed and then the other is restarted gracefully."""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from zhengzi_loadtests.faults.findings import FaultSettings, Finding
from zhengzi_server.local import LocalServer, local_server

_CALLS_BEFORE_A_FAULT = 10


async def run(settings: FaultSettings) -> list[Finding]:
    with ExitStack() as stack:
        killed, drained = (stack.enter_context(local_server()) for _ in range(2))
        command = [sys.executable, "-m", "zhengzi_loadtests.load", "--retries=8", "--p99-ms=60000"]
        command += [f"--url={killed.url}", f"--url={drained.url}", f"--rate={settings.rate}"]
        command += [f"--seconds={settings.replica_seconds}"]
        command += [f"--report={stack.enter_context(tempfile.TemporaryDirectory())}/report.html"]
        locust = stack.enter_context(subprocess.Popen(command, stdout=sys.stderr))

        async def takes_load(server: LocalServer) -> bool:
            while locust.poll() is None:
                calls = server.metric("zhengzi_request_seconds_count", size="short")
                if calls >= _CALLS_BEFORE_A_FAULT:
                    return True
                await asyncio.sleep(0.25)
            return False

        def replace(server: LocalServer) -> LocalServer:
            server.process.wait()
            port = server.url.rpartition(":")[2]
            return stack.enter_context(local_server(f"--grpc-port={port}"))

        await takes_load(killed)
        killed.process.kill()
        await takes_load(replace(killed))
        drained.process.terminate()
        in_time = await takes_load(replace(drained))
        passed = locust.wait() == 0
    calls = f"{settings.rate * settings.replica_seconds:,.0f}"
    return [
        Finding("both replaced while under load", "yes" if in_time else "no", "yes", in_time),
        Finding("failed SDK calls", f"0 of {calls}" if passed else "some", "0", passed),
    ]
