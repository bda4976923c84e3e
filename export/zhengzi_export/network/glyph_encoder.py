"""The glyph encoder (ECSpell's equation 2)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.network.settings import NetworkSettings

IMAGE_SIZE = 24


class GlyphEncoder(nn.Module):
    """A Tianzige CNN over a character's Simplified and Traditional Kaiti images.

    An embedding depends on nothing but its character, so the trainer keeps `table` filled with
    the CNN's outputs and everything else reads that, with no font.
    """

    table: Tensor

    def __init__(self, alphabet: Alphabet, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.feature_width
        self._enabled = settings.glyph
        self.cnn = nn.Sequential(
            nn.Conv2d(2, 32, 6, stride=2, padding=2),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(32, 64, 3),
            nn.ReLU(),
            # The 2 x 2 grid that is left is the 田 that gives the design its name.
            nn.MaxPool2d(2),
            nn.Conv2d(64, 4 * width, 2, groups=4),
            nn.Flatten(),
            nn.Linear(4 * width, width),
        )
        self.register_buffer("table", torch.zeros(alphabet.classes, width))

    def embed_images(self, images: Tensor) -> Tensor:
        """images: (characters, 2, IMAGE_SIZE, IMAGE_SIZE), ink from 0 to 1"""
        embedded = self.cnn(4 * images - 1)
        return functional.layer_norm(embedded, embedded.shape[1:]) * self._enabled

    def forward(self, characters: Tensor) -> Tensor:
        """(sentences, length, width). Tokens that are not Han share row 0."""
        return functional.embedding(characters * (characters < len(self.table)), self.table)
