"""The network's variants: SCOPE's input fusion, and the ablations."""

from dataclasses import replace

import pytest
import torch

from zhengzi import Client
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.cache import CACHE_VARIABLE, exported
from zhengzi_export.checkpoint import ALPHABET, Manifest
from zhengzi_export.network.base_model import load_base_model
from zhengzi_export.network.network import Network
from zhengzi_export.network.storage import save_network
from zhengzi_export.repository_configs import model_configs
from zhengzi_export.repository_plan import plan_repository
from zhengzi_server.local import local_server


@pytest.fixture
def build(tiny_checkpoint):
    def network(**changes):
        settings = replace(Manifest.load(tiny_checkpoint).network, **changes)
        torch.manual_seed(0)
        alphabet = Alphabet.load(tiny_checkpoint / ALPHABET)
        return Network(load_base_model(settings), alphabet, settings).eval()

    return network


def bert_inputs(export):
    configs = {config.name: config for config in model_configs(export, plan_repository("cpu", 2))}
    assert len(configs["encoder"].input) == 4
    return {tensor.name for tensor in configs["bert_encoder"].input}


def test_only_input_fusion_makes_bert_wait_for_the_other_encoders(
    build, export_folder, tmp_path, monkeypatch
):
    assert bert_inputs(export_folder) == {"characters", "asked_positions"}
    network = build(input_fusion=True)
    torch.nn.init.normal_(network.bert_encoder.input_fusion.weight)
    save_network(network, Calibration(), Ngrams(), tmp_path / "fused")
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    assert {"glyphs", "pinyin"} < bert_inputs(exported(tmp_path / "fused"))

    texts, options = ["请登录星澜云书", "好"], {"terms": ["星澜云枢"], "min_confidence": 0}
    with (
        local_server(f"--checkpoint={tmp_path / 'fused'}") as server,
        Client(server.url) as remote,
        Client.embedded(checkpoint=tmp_path / "fused") as embedded,
    ):
        results = remote.correct(texts, **options)
        assert results[0].edits
        assert results == embedded.correct(texts, **options)


def test_an_ablated_encoder_says_nothing(build):
    images = torch.rand(2, 2, 24, 24)
    whole, ablated = build(), build(glyph=False, pinyin=False)
    assert whole.glyph_encoder.embed_images(images).any()
    assert not ablated.glyph_encoder.embed_images(images).any()
    assert not ablated.pinyin_encoder.table().any()


@pytest.mark.parametrize("components", [True, False])
def test_tones_are_heard_only_with_pinyin_components(build, components):
    network = build(pinyin_components=components)
    first, second = (network.alphabet.syllable_ids[syllable] for syllable in ("ma1", "ma3"))
    table = network.pinyin_encoder.table()
    assert torch.equal(table[first], table[second]) != components
