"""Every form of the network gives the answers that torch does."""

import math
from functools import partial
from statistics import fmean

import onnx
import pytest
import torch
from transformers import BertForMaskedLM, BertTokenizer

from zhengzi_decoder.alphabet import FIRST_HAN
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.encoding import Question
from zhengzi_decoder.scoring import Scorer
from zhengzi_export.checkpoint import SHIPPED
from zhengzi_export.network.base_model import load_base_model
from zhengzi_export.network.network import Network
from zhengzi_export.network.stages import stages_of, torch_encode
from zhengzi_export.network.storage import load_network
from zhengzi_export.precision import to_float16
from zhengzi_export.tracing import trace_stages
from zhengzi_runtime.batching import run_together
from zhengzi_runtime.graphs import STAGES, Ensemble, Graph

QUESTIONS = [
    Question("会议改到下周三举行，请各部门提前做好准被。", {}),
    Question("医生建议她按时服要，多喝水。", {8: "药钥", 0: "依"}),
    Question("好", {}),
    Question("Wi-Fi 密马是 12345678", {7: "码"}),
    Question("河边的柳树发芽了，孩子们在草地上放风争，老人们坐在长椅上晒太阳、聊家常。" * 3, {}),
    Question("……", {}),
]


def lattices_of(scorer, encode, budget=1000):
    found = {}
    for batch in scorer.batches(QUESTIONS, budget):
        found.update(zip(batch.indices, scorer.lattices(batch, encode(batch.tensors)), strict=True))
    return [found[index] for index in range(len(QUESTIONS))]


def probability_gaps(actual, expected):
    """At each offset that either scored, the most that a candidate's probability differs."""
    assert any(expected)
    gaps = []
    for question, ours, theirs in zip(QUESTIONS, actual, expected, strict=True):
        for offset in ours.keys() | theirs.keys():
            kept = {question.text[offset]: 0.0}
            first, second = ours.get(offset, kept), theirs.get(offset, kept)
            gaps.append(
                max(
                    abs(math.exp(first.get(character, -99)) - math.exp(second.get(character, -99)))
                    for character in first.keys() | second.keys()
                )
            )
    return gaps


@pytest.fixture(scope="module")
def reference(scorer, network):
    return lattices_of(scorer, partial(torch_encode, stages_of(network)))


@pytest.fixture(scope="module")
def traced():
    return dict(trace_stages(load_network(SHIPPED)))


@pytest.mark.parametrize(("lower", "tolerance"), [(lambda graph: graph, 1e-3), (to_float16, 0.02)])
def test_float_graphs_match_torch(scorer, reference, traced, tmp_path, lower, tolerance):
    for stage, graph in traced.items():
        onnx.save(lower(graph), tmp_path / f"{stage}.onnx")
    gaps = probability_gaps(lattices_of(scorer, Ensemble(tmp_path, 2)), reference)
    assert max(gaps) <= tolerance


def test_int8_graphs_match_torch(scorer, network, int8):
    # Calibration has cut-offs, which would turn a small gap into a large one.
    uncalibrated = Scorer(scorer.references, Calibration())
    reference = lattices_of(uncalibrated, partial(torch_encode, stages_of(network)))
    # Rounding falls differently on each type of processor, and moves an unsure position most.
    gaps = probability_gaps(lattices_of(uncalibrated, int8), reference)
    assert fmean(gaps) <= 0.08
    assert max(gaps) <= 0.3


def test_scores_are_bit_identical_in_any_batch(scorer, int8):
    assert lattices_of(scorer, int8, budget=1) == lattices_of(scorer, int8, budget=1000)


def test_merged_requests_get_their_own_answers(scorer, int8, export_folder):
    batches = scorer.batches(QUESTIONS, budget=1)
    requests = [batch.tensors for batch in batches]
    stepwise = [dict(request) for request in requests]
    for stage in STAGES:
        answers = Graph(export_folder / f"{stage}.onnx", 1).run_together(stepwise)
        stepwise = [known | dict(new) for known, new in zip(stepwise, answers, strict=True)]
    for batch, *merged in zip(batches, run_together(int8, requests), stepwise, strict=True):
        alone = scorer.lattices(batch, int8(batch.tensors))
        assert [scorer.lattices(batch, outputs) for outputs in merged] == [alone, alone]


def test_asked_characters_and_the_input_are_scored(scorer, int8):
    lattice = lattices_of(scorer, int8)[1]
    assert {"要", "药", "钥"} <= lattice[8].keys()
    assert max(lattice[8], key=lattice[8].get) == "药"
    assert lattice[0]["医"] > -0.1 > -5 > lattice[0]["依"]


def test_an_untrained_network_is_the_base_model(network):
    settings, alphabet, text = network.settings, network.alphabet, "今天的天气很好。"
    source = {"pretrained_model_name_or_path": settings.base, "revision": settings.revision}
    tokenizer = BertTokenizer.from_pretrained(**source)
    fresh = Network(load_base_model(settings), alphabet, settings).eval()
    ids = torch.tensor([[alphabet.token_ids[token] for token in ["[CLS]", *text, "[SEP]"]]])
    common = alphabet.han[:500]
    with torch.no_grad():
        logits = BertForMaskedLM.from_pretrained(**source)(**tokenizer(text, return_tensors="pt"))[
            0
        ]
        ours = fresh.fusion.classifier(fresh.bert_encoder.read(ids).hidden)
    expected = logits[..., tokenizer.convert_tokens_to_ids(list(common))]
    torch.testing.assert_close(ours[..., FIRST_HAN:][..., :500], expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("encoder", ["glyph_encoder", "pinyin_encoder"])
def test_the_shipped_weights_use_both_feature_encoders(scorer, reference, network, encoder):
    def zero_output(_module, _inputs, output):
        return torch.zeros_like(output)

    with getattr(network, encoder).register_forward_hook(zero_output):
        assert lattices_of(scorer, partial(torch_encode, stages_of(network))) != reference
