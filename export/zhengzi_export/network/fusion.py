"""ECSpell's output layer (equations 6 to 8), mixed with the probes and the channel score."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import FIRST_HAN, PADDING, Alphabet
from zhengzi_export.network.base_model import BaseModel
from zhengzi_export.network.bert_encoder import pretrained_rows
from zhengzi_export.network.channel import Channel
from zhengzi_export.network.layers import (
    BLOCKED,
    TransformerLayer,
    attention_bias,
    zeroed,
)
from zhengzi_export.network.packing import HeadPacking
from zhengzi_export.network.settings import NetworkSettings

_HEADS = 4
_STATISTICS = 5


class Evidence(NamedTuple):
    """What is known of each position to score; one row a position."""

    seen: Tensor
    syllable: Tensor
    doubt: Tensor
    hidden: Tensor
    fused: Tensor
    probe: Tensor


class Scores(NamedTuple):
    """Log-probabilities, each (rows, classes)."""

    final: Tensor
    first_stream: Tensor
    probe: Tensor


class Fusion(nn.Module):
    """Everything new enters through a branch that starts at zero, so step 0 is already BERT."""

    def __init__(self, base: BaseModel, alphabet: Alphabet, settings: NetworkSettings) -> None:
        super().__init__()
        width, narrow = base.words.shape[1], settings.fusion_width
        self.merge = nn.Linear(width + 2 * settings.feature_width, narrow)
        self.merge_norm = nn.LayerNorm(narrow)
        self.layers = nn.ModuleList(
            TransformerLayer(narrow, 2 * narrow, _HEADS, nn.Linear)
            for _ in range(settings.fusion_layers)
        )
        self.widen = zeroed(nn.Linear(narrow, width))
        self.classifier = nn.Linear(width, alphabet.classes, device="meta")
        bias = pretrained_rows(base.word_bias, base, alphabet)[: alphabet.classes]
        bias[:FIRST_HAN] = BLOCKED
        weight = pretrained_rows(base.words, base, alphabet)[: alphabet.classes]
        self.classifier.weight = nn.Parameter(weight, requires_grad=False)
        self.classifier.bias = nn.Parameter(bias, requires_grad=False)
        self.probe_state = nn.Linear(width, narrow)
        self.statistics_state = nn.Linear(_STATISTICS, narrow)
        self.mixture = zeroed(nn.Linear(narrow, 3))
        self.channel = Channel(alphabet, narrow, settings.feature_width)

    def fuse(self, characters: Tensor, hidden: Tensor, glyphs: Tensor, pinyin: Tensor) -> Tensor:
        """(sentences, length, fusion width), from the three encoders' outputs."""
        packing = HeadPacking(characters != PADDING, _HEADS)
        bias = attention_bias(packing.present.unsqueeze(1))
        merged = self.merge(packing.pack(torch.cat([hidden, glyphs, pinyin], 2)))
        rows = self.merge_norm(merged)
        for layer in self.layers:
            rows, _ = layer(rows, packing, bias)
        return packing.unpack(rows)

    def classify(self, hidden: Tensor) -> Tensor:
        """Log-probabilities from BERT's own output layer. hidden: (rows, width)"""
        logits: Tensor = self.classifier(hidden)
        return logits.log_softmax(1)

    def score(self, evidence: Evidence, glyph_table: Tensor, pinyin_table: Tensor) -> Scores:
        seen = evidence.seen.unsqueeze(1)
        first = self.classify(evidence.hidden + self.widen(evidence.fused))
        probe = self.classify(evidence.probe)
        statistics = [evidence.doubt.unsqueeze(1)]
        for stream in (first, probe):
            statistics += [stream.gather(1, seen), stream.amax(1, keepdim=True)]
        state = functional.gelu(
            evidence.fused
            + self.probe_state(evidence.probe)
            + self.statistics_state(torch.cat(statistics, 1).clamp(min=-30).detach() / 4)
        )
        first_share, probe_share, keep = self.mixture(state).split(1, 1)
        logits = (
            (0.7 * first_share.sigmoid()) * first.clamp(min=-60)
            + (1.2 * probe_share.sigmoid()) * probe.clamp(min=-60)
            + self.channel(state, evidence.seen, evidence.syllable, glyph_table, pinyin_table)
        )
        logits = logits.scatter(1, seen, logits.gather(1, seen) + 2 * keep + 1.5)
        return Scores(logits.log_softmax(1), first, probe)
