"""Finds look-alikes in a font: characters that are alike as a whole, or share a component."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from zhengzi_decoder.alphabet import Alphabet, fuzzy, split_syllable
from zhengzi_training.glyph_images import draw

_LOOK_ALIKES = 32
_DRAWN, _FITTED = 48, 32
# Left, top, right and bottom of the places where components sit, as in 谅, 案, 遵, 症, 即 and 想.
_PARTS = (
    (0.4, 0, 1, 1),
    (0, 0.38, 1, 1),
    (0.33, 0, 1, 0.76),
    (0.33, 0.33, 1, 1),
    (0, 0, 0.55, 1),
    (0, 0, 1, 0.58),
)
_CROWD = 20
_DIRECTIONS = 4
# Beside the similarity of whole images.
_PART_WEIGHT, _LISTED_BONUS, _SOUND_BONUS, _RARITY_COST = 2.0, 0.2, 0.08, 0.14


def with_look_alikes(alphabet: Alphabet, font: Path, listed: Mapping[str, str]) -> Alphabet:
    """`listed` gives known look-alikes, and may be empty."""
    han = alphabet.han
    images = draw(han, font, _DRAWN).unsqueeze(1)
    wholes = _strokes(images)
    similarity = _shared_parts(images, wholes).addmm_(wholes, wholes.T, beta=_PART_WEIGHT)
    similarity.add_(_listed_pairs(han, listed), alpha=_LISTED_BONUS)
    # A shared component is usually the one that gives the sound, or at least the rhyme.
    for sound in (fuzzy, _rhyme):
        similarity.add_(_pairs_with_equal(sound, alphabet), alpha=_SOUND_BONUS)
    # Writers slip between characters that they know, so the commoner ones get a head start.
    similarity -= _RARITY_COST * (torch.arange(len(han)) + 500.0).log()
    closest = similarity.fill_diagonal_(-math.inf).topk(_LOOK_ALIKES).indices.tolist()
    shapes = {c: "".join(han[index] for index in row) for c, row in zip(han, closest, strict=True)}
    return replace(alphabet, shapes=shapes)


def _shared_parts(images: Tensor, wholes: Tensor) -> Tensor:
    """(characters, characters): the best match of a part with the same part, or with a whole."""
    best = torch.full((len(images), len(images)), -math.inf)
    for part in _PARTS:
        left, top, right, bottom = (int(edge * _DRAWN) for edge in part)
        window = torch.zeros(_DRAWN, _DRAWN)
        window[top:bottom, left:right] = 1
        parts = _strokes(images * window)
        for others in (parts, wholes):
            matches = parts @ others.T
            # A radical such as 扌 matches hundreds, so a match counts by its lead over the crowd.
            crowds = [matches.topk(_CROWD, side).values.amin(side, True) for side in (0, 1)]
            for crowd in crowds:
                matches -= crowd / 2
            torch.maximum(best, matches, out=best)
    return torch.maximum(best, best.T)


def _strokes(images: Tensor) -> Tensor:
    """(characters, features), of length 1: how much edge runs in each direction in each cell."""
    down, across = torch.gradient(functional.avg_pool2d(_fitted(images), 3, 1, 1), dim=(2, 3))
    strength, angle = down.hypot(across), down.atan2(across)
    turns = torch.arange(_DIRECTIONS).view(-1, 1, 1) * math.pi / _DIRECTIONS
    edges = functional.avg_pool2d(strength * (angle - turns).cos() ** 6, 3, 1, 1)
    cells = functional.avg_pool2d(edges, 6, 3, 2).flatten(1).sqrt()
    return functional.normalize(cells - cells.mean(0))


def _fitted(images: Tensor) -> Tensor:
    """The ink centred and stretched to fill the square, since a component is drawn squeezed."""
    places = torch.linspace(-1, 1, _DRAWN)
    transforms = torch.zeros(len(images), 2, 3)
    for axis, ink in enumerate((images.sum((1, 2)), images.sum((1, 3)))):
        shares = functional.normalize(ink, p=1)
        centre = shares @ places
        spread = (shares @ places**2 - centre**2).clamp(min=0.01).sqrt()
        transforms[:, axis, axis], transforms[:, axis, 2] = 2.2 * spread, centre
    size = [len(images), 1, _FITTED, _FITTED]
    grid = functional.affine_grid(transforms, size, align_corners=False)
    return functional.grid_sample(images, grid, align_corners=False)


def _rhyme(sound: str) -> str:
    return split_syllable(fuzzy(sound))[1].lstrip("iuv") or sound[-1:]


def _pairs_with_equal(key: Callable[[str], str], alphabet: Alphabet) -> Tensor:
    keys = [key(next(iter(alphabet.readings(character)), "")) for character in alphabet.han]
    ids = {each: index for index, each in enumerate(keys)}
    groups = torch.tensor([ids[each] for each in keys])
    return groups.unsqueeze(1) == groups


def _listed_pairs(han: str, listed: Mapping[str, str]) -> Tensor:
    ids = {character: index for index, character in enumerate(han)}
    pairs = torch.zeros(len(han), len(han), dtype=torch.bool)
    for character in ids.keys() & listed.keys():
        pairs[ids[character], [ids[other] for other in listed[character] if other in ids]] = True
    return pairs | pairs.T
