from pathlib import Path

import pytest
from hypothesis import settings

from zhengzi import Client
from zhengzi_export.cache import exported

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DICTIONARIES = Path(__file__).parent / "data" / "dictionaries"


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def export_folder():
    return exported()


@pytest.fixture(scope="session")
def embedded(export_folder):
    with Client.embedded(dictionaries=DICTIONARIES) as client:
        yield client


@pytest.fixture(scope="session")
def server_url(export_folder):
    from zhengzi_server.local import local_server

    with local_server("--dictionaries", str(DICTIONARIES)) as server:
        yield server.url
