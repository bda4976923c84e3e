"""SCOPE's auxiliary task: predict how each right character is pronounced."""

from collections.abc import Callable
from typing import Literal

import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.network.pinyin_encoder import syllable_parts
from zhengzi_training.batches import Batch

Weighting = Literal["constant", "partly-adaptive", "fully-adaptive"]


def adaptive_weight(seen: Tensor, meant: Tensor) -> Tensor:
    """SCOPE's equation 9, from the pronunciation features, (rows, width), of input and target."""
    return torch.exp(-((functional.cosine_similarity(seen, meant).detach() - 1) ** 2))


class PronunciationLoss(nn.Module):
    labels: Tensor

    def __init__(
        self, alphabet: Alphabet, width: int, weighting: Weighting, *, coarse: bool
    ) -> None:
        super().__init__()
        self._weighting = weighting
        self._syllables = list(alphabet.syllable_ids)
        whole = torch.arange(len(self._syllables)).unsqueeze(1)
        parts = whole if coarse else syllable_parts(alphabet)[:, 1:]
        labels = torch.stack([column.unique(return_inverse=True)[1] for column in parts.T])
        self.register_buffer("labels", labels, persistent=False)
        self.project = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.heads = nn.ModuleList(nn.Linear(width, int(row.max()) + 1) for row in labels)

    def forward(
        self, batch: Batch, counted: Tensor, fused: Tensor, fuse_targets: Callable[[], Tensor]
    ) -> Tensor:
        """The weighted sum over `counted`, (sentences, length), of the heads' mean loss.

        fused: (sentences, length, width); `fuse_targets` gives the same for the right sentences.
        """
        features = self.project(fused[counted])
        meant = batch.target_syllables[counted]
        losses = torch.stack(
            [
                functional.cross_entropy(head(features), labels[meant], reduction="none")
                for head, labels in zip(self.heads, self.labels, strict=True)
            ]
        ).mean(0)
        if self._weighting == "fully-adaptive":
            with torch.no_grad():
                weights = adaptive_weight(features, self.project(fuse_targets()[counted]))
            return (losses * weights).sum()
        if self._weighting == "partly-adaptive":
            pairs = zip(batch.syllables[counted].tolist(), meant.tolist(), strict=True)
            names = self._syllables
            static = [Levenshtein.normalized_similarity(names[a], names[b]) for a, b in pairs]
            return (losses * losses.new_tensor(static)).sum()
        return losses.sum()
