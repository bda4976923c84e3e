"""The training objective."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi.errors import InvalidInputError
from zhengzi_decoder.alphabet import FIRST_HAN, MASK
from zhengzi_export.network.bert_encoder import Reading
from zhengzi_export.network.fusion import Evidence
from zhengzi_export.network.layers import BLOCKED
from zhengzi_export.network.network import Network
from zhengzi_training.batches import Batch
from zhengzi_training.pronunciation import PronunciationLoss, Weighting

_GLYPHS_A_STEP = 192


@dataclass(frozen=True, kw_only=True)
class LossSettings:
    """Each auxiliary loss's weight beside the correction loss."""

    detection: float = 0.5
    first_stream: float = 0.2
    probe: float = 0.2
    masked: float = 0.2
    glyph: float = 0.05
    pronunciation: float = 0.02
    pronunciation_weighting: Weighting = "constant"
    coarse_pronunciation: bool = False

    def __post_init__(self) -> None:
        if self.pronunciation_weighting not in get_args(Weighting):
            choices = ", ".join(get_args(Weighting))
            raise InvalidInputError(f"loss.pronunciation_weighting must be one of {choices}")


class Losses(NamedTuple):
    """Each per token of the batch."""

    total: Tensor
    correction: Tensor
    detection: Tensor


class Objective(nn.Module):
    """Holds the heads that only training needs."""

    images: Tensor | None

    def __init__(self, network: Network, settings: LossSettings, images: Tensor | None) -> None:
        """images: (classes, 2, size, size), or None to leave the glyph encoder as it is"""
        super().__init__()
        self.network = network
        self.settings = settings
        self.register_buffer("images", images, persistent=False)
        self.glyph_classifier = nn.Linear(network.settings.feature_width, network.alphabet.classes)
        self.pronunciation = PronunciationLoss(
            network.alphabet,
            network.settings.fusion_width,
            settings.pronunciation_weighting,
            coarse=settings.coarse_pronunciation,
        )

    def forward(self, batch: Batch) -> Losses:
        network, settings = self.network, self.settings
        bert, fusion = network.bert_encoder, network.fusion
        characters, targets = batch.characters, batch.targets
        editable = (characters >= FIRST_HAN) & (characters < bert.classes)
        wrong = editable & (characters != targets)

        pinyin_table = network.pinyin_encoder.table()

        def read(characters: Tensor, syllables: Tensor) -> Reading:
            return bert.read(characters, network.glyph_encoder(characters), pinyin_table[syllables])

        reading = read(characters, batch.syllables)
        suspected = torch.zeros_like(wrong).scatter(1, bert.pick_suspects(reading.doubt), True)
        scored = editable & (suspected | wrong)
        ranked, order = scored.int().sort(dim=1, descending=True, stable=True)
        positions = (order * ranked)[:, : max(1, int(scored.sum(1).max()))]
        probes = bert.probe(characters, positions, reading.memories)[positions > 0]

        glyph_table, glyph_loss = self._glyphs(torch.cat([characters[scored], targets[wrong]]))

        def fuse(characters: Tensor, syllables: Tensor, hidden: Tensor) -> Tensor:
            glyphs = functional.embedding(characters * (characters < bert.classes), glyph_table)
            return fusion.fuse(characters, hidden, glyphs, pinyin_table[syllables])

        def fuse_targets() -> Tensor:
            syllables = batch.target_syllables
            return fuse(targets, syllables, read(targets, syllables).hidden)

        fused = fuse(characters, batch.syllables, reading.hidden)
        known = (characters, batch.syllables, reading.doubt, reading.hidden, fused)
        seen, syllable, doubt, hidden, fused_rows = (tensor[scored] for tensor in known)
        evidence = Evidence(seen, syllable, doubt, hidden, fused_rows, probes)
        scores = fusion.score(evidence, glyph_table, pinyin_table)

        # An error that was not suspected teaches what to write but not whether to, because the
        # right characters that are as little suspected are not here to balance it.
        overlooked = (~suspected[scored]).unsqueeze(1) * BLOCKED
        final = scores.final.scatter_add(1, seen.unsqueeze(1), overlooked)
        meant, is_wrong, masked = targets[scored], wrong[scored], characters == MASK
        correction = _cross_entropy(final, meant)
        detection = functional.binary_cross_entropy_with_logits(
            reading.doubt[editable], wrong[editable].float(), reduction="sum"
        )
        total = (
            correction
            + settings.detection * detection
            + settings.first_stream * _cross_entropy(scores.first_stream, meant)
            + settings.probe * _cross_entropy(scores.probe[is_wrong], meant[is_wrong])
            + settings.masked
            * _cross_entropy(fusion.classify(reading.hidden[masked]), targets[masked])
            + settings.pronunciation * self.pronunciation(batch, editable, fused, fuse_targets)
        )
        tokens = characters.count_nonzero()
        total = total / tokens + settings.glyph * glyph_loss
        return Losses(total, correction / tokens, detection / tokens)

    @torch.no_grad()
    def refresh_glyph_table(self) -> None:
        if self.images is not None:
            encoder = self.network.glyph_encoder
            parts = map(encoder.embed_images, torch.split(self.images, 512))
            encoder.table.copy_(torch.cat(list(parts)))

    def _glyphs(self, in_play: Tensor) -> tuple[Tensor, Tensor]:
        """The glyph table, with live rows for `in_play`, and ECSpell's equation 9."""
        encoder = self.network.glyph_encoder
        if self.images is None:
            return encoder.table, encoder.table.new_zeros(())
        in_play = torch.unique(in_play)[:_GLYPHS_A_STEP]
        # A constant count spares the convolutions from being compiled anew at every step.
        preference = torch.rand(len(self.images), device=in_play.device).index_fill(0, in_play, 2)
        chosen = preference.topk(_GLYPHS_A_STEP).indices
        embedded = encoder.embed_images(self.images[chosen])
        loss = functional.cross_entropy(self.glyph_classifier(embedded), chosen)
        return encoder.table.index_copy(0, chosen, embedded), loss / 8


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, reduction="sum")
