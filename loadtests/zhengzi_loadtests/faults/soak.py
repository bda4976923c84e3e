"""Mixed load for a long time, while the dictionary is updated as Kubernetes would do it."""

import asyncio
import itertools
import shutil
import tempfile
from pathlib import Path

from zhengzi import Client
from zhengzi_loadtests import workload
from zhengzi_loadtests.faults.findings import FaultSettings, Finding, none_allowed
from zhengzi_loadtests.faults.traffic import Traffic
from zhengzi_loadtests.scenarios import schedule
from zhengzi_server.local import local_server

_NAME = "soak"
_TERMS = 10_000
_UPDATE_SECONDS = 10
_WARM_UP_SHARE = 0.1
_MOST_GROWTH = 0.05


async def run(settings: FaultSettings) -> list[Finding]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        publish(folder, 0)
        with local_server(f"--dictionaries={folder}") as server, Client(server.url) as client:
            traffic = Traffic(server.url, _NAME)
            arrivals = schedule("mixed", settings.soak_rate, settings.soak_seconds)
            offering = asyncio.create_task(traffic.offer(arrivals))
            memory, versions = [], set()
            for update in itertools.count(1):
                await asyncio.to_thread(publish, folder, update)
                await asyncio.wait([offering], timeout=_UPDATE_SECONDS)
                memory.append(await asyncio.to_thread(server.memory))
                if offering.done():
                    break
                versions |= {info.version for info in await asyncio.to_thread(client.dictionaries)}
            await offering
            restarts = server.metric("zhengzi_restarts")
    warm, *later = memory[int(len(memory) * _WARM_UP_SHARE) :]
    growth = max(later, default=warm) / warm - 1
    return [
        Finding("offered", f"{settings.soak_rate:g}/s for {settings.soak_seconds:g} s"),
        traffic.no_failures("failed calls"),
        none_allowed("dictionary updates missed", update - 1 - len(versions), update - 1),
        Finding("restarts", f"{restarts:.0f}", "0", not restarts),
        Finding("memory after warm-up", f"{warm / 1e6:,.0f} MB"),
        Finding("its most growth", f"{growth:.1%}", f"{_MOST_GROWTH:.0%}", growth <= _MOST_GROWTH),
    ]


def publish(folder: Path, version: int) -> None:
    """Write a new version beside the old and swap one link, as the kubelet does for a ConfigMap."""
    content = folder / f"..{version}"
    content.mkdir()
    # The term that changes is in no sentence, so the right answers stay the same.
    terms = [*workload.terms(_TERMS), f"词典版本{version}"]
    (content / f"{_NAME}.txt").write_text("\n".join(terms), encoding="utf-8")
    (folder / "..next").symlink_to(content.name)
    (folder / "..next").replace(folder / "..data")
    if version:
        shutil.rmtree(folder / f"..{version - 1}")
    else:
        (folder / f"{_NAME}.txt").symlink_to(f"..data/{_NAME}.txt")
