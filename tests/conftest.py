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


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """An untrained checkpoint with the shipped alphabet, on a one-layer BERT of random weights."""
    import torch
    from transformers import BertConfig, BertForMaskedLM

    from zhengzi_decoder.alphabet import Alphabet
    from zhengzi_decoder.calibration import Calibration
    from zhengzi_decoder.ngrams import Ngrams
    from zhengzi_export.checkpoint import ALPHABET, SHIPPED
    from zhengzi_export.network.base_model import load_base_model
    from zhengzi_export.network.network import Network
    from zhengzi_export.network.settings import NetworkSettings
    from zhengzi_export.network.storage import save_network

    torch.manual_seed(0)
    base, checkpoint = tmp_path_factory.mktemp("base"), tmp_path_factory.mktemp("checkpoint")
    alphabet = Alphabet.load(SHIPPED / ALPHABET)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(alphabet.tokens), num_hidden_layers=1, **sizes)
    BertForMaskedLM(config).save_pretrained(base)
    (base / "vocab.txt").write_text("\n".join(alphabet.tokens), encoding="utf-8")
    settings = NetworkSettings(base=str(base), revision=None, adapter_rank=4, fusion_width=32)
    network = Network(load_base_model(settings), alphabet, settings)
    save_network(network, Calibration(), Ngrams(), checkpoint)
    return checkpoint
