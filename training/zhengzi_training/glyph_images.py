"""Draws characters for the glyph encoder and for finding look-alikes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from opencc import OpenCC
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from zhengzi.errors import SetupError
from zhengzi_export.network.glyph_encoder import IMAGE_SIZE

KAITI = Path("/usr/share/fonts/truetype/arphic/ukai.ttc")


def draw(characters: Sequence[str], font: Path, size: int) -> Tensor:
    """(characters, size, size), ink from 0 to 1."""
    try:
        face = ImageFont.truetype(font, size)
    except OSError as error:
        raise SetupError(
            f"cannot open the font {font}: install fonts-arphic-ukai, or pass a Kaiti --font"
        ) from error
    images = np.zeros((len(characters), size, size), np.float32)
    for index, character in enumerate(characters):
        image = Image.new("L", (size, size))
        ImageDraw.Draw(image).text((size / 2, size / 2), character, 255, face, anchor="mm")
        images[index] = np.asarray(image) / 255
    return torch.from_numpy(images)


def draw_both_scripts(characters: Sequence[str], font: Path) -> Tensor:
    """(characters, 2, IMAGE_SIZE, IMAGE_SIZE): the Simplified and the Traditional form."""
    converter = OpenCC("s2t")
    scripts = (characters, [converter.convert(character) for character in characters])
    return torch.stack([draw(script, font, IMAGE_SIZE) for script in scripts], 1)
