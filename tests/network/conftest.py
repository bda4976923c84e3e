import pytest

from zhengzi_decoder.scoring import Scorer
from zhengzi_export.checkpoint import SHIPPED
from zhengzi_export.network.storage import load_network
from zhengzi_runtime.graphs import Ensemble


@pytest.fixture(scope="session")
def scorer(export_folder):
    return Scorer.load(export_folder / "decoder")


@pytest.fixture(scope="package")
def network():
    return load_network(SHIPPED)


@pytest.fixture(scope="package")
def int8(export_folder):
    return Ensemble(export_folder, threads=2)
