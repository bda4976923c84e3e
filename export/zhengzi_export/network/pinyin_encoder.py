"""The pinyin encoder (ECSpell's equations 3 to 5)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import Alphabet, split_syllable, toneless
from zhengzi_export.network.settings import NetworkSettings


def syllable_parts(alphabet: Alphabet) -> Tensor:
    """(syllables, 4): ids, in one range, of each syllable's spelling, initial, final and tone."""
    ids: dict[tuple[int, str], int] = {}
    return torch.tensor(
        [
            [
                ids.setdefault(part, len(ids))
                for part in enumerate((toneless(syllable), *split_syllable(syllable)))
            ]
            for syllable in alphabet.syllable_ids
        ]
    )


class PinyinEncoder(nn.Module):
    parts: Tensor

    def __init__(self, alphabet: Alphabet, settings: NetworkSettings) -> None:
        super().__init__()
        width, parts = settings.feature_width, syllable_parts(alphabet)
        self._enabled = settings.pinyin
        self.embedding = nn.Embedding(int(parts.max()) + 1, width)
        used = parts if settings.pinyin_components else parts[:, [0, 0]]
        self.register_buffer("parts", used, persistent=False)
        self.cnn = nn.Conv1d(width, width, 2)

    def table(self) -> Tensor:
        """(syllables, width)"""
        pooled = self.cnn(self.embedding(self.parts).transpose(1, 2)).amax(2)
        return functional.layer_norm(pooled, pooled.shape[1:]) * float(self._enabled)

    def forward(self, syllables: Tensor) -> Tensor:
        """(sentences, length, width)"""
        return functional.embedding(syllables, self.table())
