"""Makes tidy corpus sentences look like real input: fragments, loose punctuation, new names."""

import random
import re
from collections import Counter
from collections.abc import Mapping

from zhengzi_export.general_words import Word
from zhengzi_training.confusion import Choices

_HALF_WIDTH = str.maketrans("，；：？！（）“”", ',;:?!()""')
_PAUSE = re.compile("[，。；：？！、]")
_SURNAMES = 200
_COMMON_WORD = 200


class Variation:
    def __init__(self, words: Mapping[str, Word], any_character: Choices) -> None:
        def is_common(text: str) -> bool:
            return text in words and words[text].frequency > _COMMON_WORD

        # The word list tags many ordinary words as names; those hold a common word.
        people = [
            text
            for text, word in words.items()
            if word.tag == "nr" and len(text) == 3
            if not is_common(text[:2]) and not is_common(text[1:])
        ]
        surnames = dict(Counter(name[0] for name in people).most_common(_SURNAMES))
        self._people = frozenset(name for name in people if name[0] in surnames)
        self._surnames = Choices.of({name: count**0.5 for name, count in surnames.items()})
        given = Counter(character for name in sorted(self._people) for character in name[1:])
        self._given_names = (Choices.of(given), any_character)
        self.names = self._people | {
            text
            for text, word in words.items()
            if word.tag in ("nrt", "nrfg", "ns") and word.frequency <= _COMMON_WORD
        }

    def vary(self, words: list[str], rng: random.Random) -> list[str]:
        words = [self._rename(word, rng) if word in self._people else word for word in words]
        pauses = [index for index, word in enumerate(words) if _PAUSE.fullmatch(word)]
        form = rng.random()
        if form < 0.06:
            start = rng.randrange(len(words))
            words = [word for word in words[start : start + rng.randint(1, 4)] if word.isalnum()]
        elif form < 0.14 and len(pauses) > 1:
            before, end = sorted(rng.sample([-1, *pauses], 2))
            words = words[before + 1 : end]
        elif form < 0.19:
            words = [word for word in words if word.isalnum()]
        elif form < 0.25:
            words = [word.translate(_HALF_WIDTH) for word in words]
        if len(words) - 1 in pauses and rng.random() < 0.35:
            words = words[:-1]
        return words

    def _rename(self, name: str, rng: random.Random) -> str:
        if rng.random() < 0.5:
            return name
        parts = [self._surnames, *rng.choices(self._given_names, k=rng.choice((1, 2, 2, 2)))]
        return "".join(part.draw(rng) or "" for part in parts)
