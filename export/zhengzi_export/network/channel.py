"""The channel score: how easily each candidate is mistyped as the character that was seen."""

from collections import defaultdict
from functools import reduce
from operator import add

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_decoder.alphabet import Alphabet, fuzzy, toneless
from zhengzi_decoder.features import pad
from zhengzi_export.network.layers import zeroed

_READINGS = 3
_UNRELATED = -8.0
_STARTING_WEIGHTS = (1.0, 5.0, -3.5, 0.5, 0.5)
# Parameters are stored divided by this, so that they move faster under one learning rate.
_PACE = 8.0


def slips_of(sounds: list[str]) -> dict[str, set[str]]:
    """For each toneless syllable, those that are one letter added, dropped or changed away."""
    groups = defaultdict(set)
    for sound in sounds:
        for index in range(len(sound) + 1):
            groups[sound[:index], sound[index + 1 :]].add(sound)
            groups[sound[:index], sound[index:]].add(sound)
    slips: dict[str, set[str]] = {sound: set() for sound in sounds}
    for group in groups.values():
        for sound in group:
            slips[sound] |= group - {sound}
    return slips


def _starting_slip_scores(sounds: list[str]) -> Tensor:
    slips = slips_of(sounds)

    def score(typed: str, meant: str) -> float:
        if typed == meant:
            return 0.0
        if fuzzy(typed) == fuzzy(meant):
            return -2.5
        return -5.0 if meant in slips[typed] else _UNRELATED - 1

    return torch.tensor([[score(typed, meant) for meant in sounds] for typed in sounds])


def look_alike_ids(alphabet: Alphabet) -> Tensor:
    """(classes, look-alikes)"""
    shapes = (alphabet.shapes.get(token, "") for token in alphabet.tokens[: alphabet.classes])
    return torch.from_numpy(pad([[alphabet.token_ids[c] for c in row] for row in shapes])).long()


class Channel(nn.Module):
    sounds: Tensor
    sound_weights: Tensor
    usual_syllables: Tensor
    look_alikes: Tensor
    starting_weights: Tensor

    def __init__(self, alphabet: Alphabet, state_width: int, feature_width: int) -> None:
        super().__init__()
        characters = alphabet.tokens[: alphabet.classes]
        names = sorted(set(map(toneless, alphabet.syllable_ids)))
        ids = {name: index for index, name in enumerate(names)}
        sounds = [[0] * _READINGS for _ in characters]
        weights = [[0.0] * _READINGS for _ in characters]
        for row, character in enumerate(characters):
            for column, name in enumerate(alphabet.readings(character)[:_READINGS]):
                sounds[row][column] = ids[name]
                weights[row][column] = max(
                    weight
                    for reading, weight in alphabet.pinyin[character].items()
                    if toneless(reading) == name
                )
        buffers = {
            "sounds": torch.tensor(sounds).T.contiguous(),
            "sound_weights": torch.tensor(weights).T.contiguous(),
            "usual_syllables": torch.tensor(alphabet.usual_syllables[: alphabet.classes]),
            "look_alikes": look_alike_ids(alphabet),
            "starting_weights": torch.tensor(_STARTING_WEIGHTS),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)
        self.slip_scores = nn.Parameter(_starting_slip_scores(names) / _PACE)
        self.look_by_rank = nn.Parameter(torch.linspace(1, 0.4, self.look_alikes.shape[1]))
        self.weights = zeroed(nn.Linear(state_width, len(_STARTING_WEIGHTS)))
        self.query = zeroed(nn.Linear(state_width + 2 * feature_width, 2 * feature_width))
        self.bias = nn.Parameter(torch.zeros(alphabet.classes))

    def forward(
        self, state: Tensor, seen: Tensor, syllables: Tensor, glyphs: Tensor, pinyin: Tensor
    ) -> Tensor:
        """(rows, classes), in nats.

        state: (rows, state width); seen, syllables: (rows,); glyphs: (classes, feature width);
        pinyin: (syllables, feature width)
        """
        sound = self._sound_affinity(seen)
        look = torch.zeros_like(sound).scatter(
            1, self.look_alikes[seen], self.look_by_rank.expand(seen.shape[0], -1)
        )
        same_tone = (syllables.unsqueeze(1) == self.usual_syllables).to(sound.dtype)
        *weights, glyph_weight = (self.weights(state) + self.starting_weights).split(1, 1)
        features = (sound.log(), look, look * sound, same_tone)
        listed = sum(weight * feature for weight, feature in zip(weights, features, strict=True))

        glyph, spoken = glyphs[seen], pinyin[syllables]
        query = self.query(torch.cat([state, glyph, spoken], 1))
        query = query + torch.cat([glyph_weight * glyph / 8, torch.zeros_like(spoken)], 1)
        keys = torch.cat([glyphs, pinyin[self.usual_syllables]], 1)
        score: Tensor = listed + functional.linear(query, keys / 8, self.bias * _PACE)
        return score

    def _sound_affinity(self, seen: Tensor) -> Tensor:
        """(rows, classes): about 1 for homophones, over every reading of both characters."""
        slips = (self.slip_scores * _PACE).exp()
        readings = list(zip(self.sounds, self.sound_weights, strict=True))
        meant = reduce(add, (slips[ids[seen]] * weights[seen, None] for ids, weights in readings))
        affinities = (torch.index_select(meant, 1, ids) * weights for ids, weights in readings)
        return sum(affinities, torch.tensor(_UNRELATED).exp())
