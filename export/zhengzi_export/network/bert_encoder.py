"""The semantic encoder (ECSpell's equation 1), which also picks suspects and probes them."""

import math
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import FIRST_HAN, MASK, PADDING, Alphabet
from zhengzi_export.network.base_model import BaseModel
from zhengzi_export.network.layers import (
    BLOCKED,
    NORM_EPSILON,
    AdaptedLinear,
    Memory,
    TransformerLayer,
    attention_bias,
    zeroed,
)
from zhengzi_export.network.packing import HeadPacking
from zhengzi_export.network.settings import NetworkSettings

_DETECTOR_WIDTH = 192
_SOUND_RANK = 256
# BERT's embeddings are about this much smaller than the encoders' normalised ones.
_FUSION_GAIN = 0.05


def pretrained_rows(table: Tensor, base: BaseModel, alphabet: Alphabet) -> Tensor:
    """`table`'s row for each token. Characters that the base lacks get a typical rare one's."""
    base_ids = {token: index for index, token in enumerate(base.vocabulary)}
    known = [base_ids[character] for character in alphabet.han if character in base_ids]
    table = torch.cat([table, table[known[-len(known) // 5 :]].mean(0, keepdim=True)])
    return table[[base_ids.get(token, -1) for token in alphabet.tokens]]


class TokenEmbedding(nn.Module):
    """BERT's embedding plus a learned trace of the character's homophones.

    The trace lets the context of a probe be read by sound when a neighbour is mistyped too.
    """

    words: Tensor
    homophones: Tensor
    sounds: Tensor

    def __init__(self, words: Tensor, alphabet: Alphabet) -> None:
        super().__init__()
        names = [next(iter(alphabet.readings(token)), "") for token in alphabet.tokens]
        ids = {name: index for index, name in enumerate(dict.fromkeys(names))}
        sounds = torch.tensor([ids[name] for name in names])
        # Characters are in order of frequency, so this favours the common homophones.
        shares = (sounds > 0) / (torch.arange(len(names)) + 200.0)
        centred = words - words[FIRST_HAN : alphabet.classes].mean(0)
        sums = torch.zeros(len(ids), words.shape[1]).index_add(0, sounds, centred * shares[:, None])
        self.register_buffer("words", words, persistent=False)
        self.register_buffer("sounds", sounds, persistent=False)
        self.register_buffer("homophones", functional.normalize(sums), persistent=False)
        self.gain = nn.Parameter(torch.zeros(words.shape[1]))
        self.down = nn.Linear(words.shape[1], _SOUND_RANK, bias=False)
        self.up = zeroed(nn.Linear(_SOUND_RANK, words.shape[1], bias=False))

    def forward(self, characters: Tensor) -> Tensor:
        trace = self.homophones[self.sounds[characters]]
        embedded: Tensor = self.words[characters] + trace * self.gain + self.up(self.down(trace))
        return embedded


class Reading(NamedTuple):
    hidden: Tensor
    """(sentences, length, width), ready for the output layer"""
    doubt: Tensor
    """(sentences, length): the log-odds that each character is wrong"""
    memories: list[Memory]


class BertEncoder(nn.Module):
    positions: Tensor

    def __init__(self, base: BaseModel, alphabet: Alphabet, settings: NetworkSettings) -> None:
        super().__init__()
        width = base.words.shape[1]
        linear = partial(AdaptedLinear, rank=settings.adapter_rank)
        self.settings = settings
        self.classes = alphabet.classes
        self.embedding: nn.Module = TokenEmbedding(
            pretrained_rows(base.words, base, alphabet), alphabet
        )
        self.register_buffer("positions", base.positions, persistent=False)
        self.embedding_norm = nn.LayerNorm(width, NORM_EPSILON)
        layers = [
            TransformerLayer(width, base.inner_width, base.heads, linear)
            for _ in range(base.layers)
        ]
        self.layers = nn.ModuleList(layers)
        self._layers = layers
        self._heads = base.heads
        self.transform = linear(width, width)
        self.transform_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.detector = nn.Sequential(
            nn.Linear(2 * width, _DETECTOR_WIDTH), nn.GELU(), nn.Linear(_DETECTOR_WIDTH, 1)
        )
        if settings.input_fusion:
            # With the character's own embedding, one linear layer over the concatenation.
            self.input_fusion = zeroed(nn.Linear(2 * settings.feature_width, width))
        self.load_state_dict(base.encoder_state, strict=False, assign=True)

    def forward(
        self, characters: Tensor, asked_positions: Tensor, glyphs: Tensor, pinyin: Tensor
    ) -> tuple[Tensor, ...]:
        """characters: (sentences, length); asked_positions: (sentences, asked), 0 for none"""
        reading = self.read(characters, glyphs, pinyin)
        suspects = self.pick_suspects(reading.doubt)
        positions = torch.cat([suspects, asked_positions.long()], 1)
        probes = self.probe(characters, positions, reading.memories)
        count = self.settings.suspects
        return reading.hidden, reading.doubt, suspects.int(), probes[:, :count], probes[:, count:]

    def read(self, characters: Tensor, *features: Tensor) -> Reading:
        """features: the glyph and the pinyin embeddings, which only input fusion reads"""
        packing = HeadPacking(characters != PADDING, self._heads, rounded=self.training)
        bias = attention_bias(packing.present.unsqueeze(1))
        embedded = self.embedding(packing.pack(characters))
        fused = embedded
        if self.settings.input_fusion:
            added = self.input_fusion(packing.pack(torch.cat(features, 2)))
            fused = embedded + _FUSION_GAIN * added
        rows = self._place(fused, packing.pack(_positions_of(characters)))
        memories = []
        for layer in self._layers:
            rows, memory = layer(rows, packing, bias)
            memories.append(memory)
        hidden = self._prepare_output(rows)
        # The product holds the terms of the input character's own logit.
        evidence = torch.cat([rows, 4 * hidden * embedded.detach()], 1)
        doubt = packing.unpack(self.detector(evidence) - 3).squeeze(2)
        editable = (characters >= FIRST_HAN) & (characters < self.classes)
        return Reading(packing.unpack(hidden), doubt.masked_fill(~editable, BLOCKED), memories)

    def pick_suspects(self, doubt: Tensor) -> Tensor:
        """(sentences, suspects): the most doubted positions, then 0s."""
        count, least = self.settings.suspects, self.settings.min_doubt
        padded = torch.cat([doubt, doubt[:, :1].expand(-1, count) + BLOCKED], 1)
        top, positions = padded.topk(count)
        return positions * (top > math.log(least / (1 - least)))

    def probe(self, characters: Tensor, positions: Tensor, memories: list[Memory]) -> Tensor:
        """(sentences, probes, width): what BERT makes of a [MASK] at each of `positions`.

        BERT mostly copies the character it sees. A probe sees all tokens but that one, through
        their cached keys and values, so it costs one token rather than one sentence.
        """
        packing = HeadPacking(positions > 0, self._heads, rounded=self.training, sparse=True)
        elsewhere = _positions_of(characters).unsqueeze(1) != positions.unsqueeze(2)
        bias = attention_bias((characters != PADDING).unsqueeze(1) & elsewhere)
        places = packing.pack(positions)
        rows = self._place(self.embedding(torch.full_like(places, MASK)), places)
        for layer, memory in zip(self._layers, memories, strict=True):
            rows = layer.probe(rows, packing, bias, memory)
        return packing.unpack(self._prepare_output(rows))

    def _place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        rows: Tensor = self.embedding_norm(embedded + self.positions[positions])
        return rows

    def _prepare_output(self, rows: Tensor) -> Tensor:
        hidden: Tensor = self.transform_norm(functional.gelu(self.transform(rows)).to(rows.dtype))
        return hidden


def _positions_of(characters: Tensor) -> Tensor:
    return torch.ones_like(characters, dtype=torch.long).cumsum(1) - 1
