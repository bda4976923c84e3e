"""Likely misspellings of common words, which the network is asked about even if it has no doubt.

BERT met the commonest ones (尊守, 既使) so often in its pretraining that they look right to it. A
probe does not see them, and knows better.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ahocorasick_rs import AhoCorasick, Implementation

from zhengzi_decoder.alphabet import Alphabet

_COMMON_CHARACTERS = 3500
_COMMON_WORD = 50
_LONGEST_WORD = 4
_TIMES_RARER = 8


class Misspellings:
    def __init__(self, pairs: Mapping[str, str]) -> None:
        """pairs: each misspelling's word, which differs from it in one character"""
        self._wrongs, self._rights = list(pairs), list(pairs.values())
        self._matcher = AhoCorasick(
            self._wrongs, store_patterns=False, implementation=Implementation.NoncontiguousNFA
        )

    @classmethod
    def derive(cls, counts: Mapping[str, int], alphabet: Alphabet) -> "Misspellings":
        """Swaps a homophone into each common word, if it looks alike or the result is listed."""
        sounds = {c: readings[0] for c in alphabet.han if (readings := alphabet.readings(c))}
        homophones = defaultdict(list)
        for character in list(sounds)[:_COMMON_CHARACTERS]:
            homophones[sounds[character]].append(character)
        pairs = {}
        # Commoner words come later, and win a misspelling that two could have.
        for word in sorted(counts, key=counts.__getitem__):
            if counts[word] >= _COMMON_WORD and 1 < len(word) <= _LONGEST_WORD:
                for place, meant in enumerate(word):
                    for typed in homophones[sounds.get(meant, "")]:
                        wrong = word[:place] + typed + word[place + 1 :]
                        count = counts.get(wrong, 0)
                        if count * _TIMES_RARER <= counts[word] and (
                            count or alphabet.look_alike(meant, typed)
                        ):
                            pairs[wrong] = word
        return cls(pairs)

    @classmethod
    def load(cls, path: Path) -> "Misspellings":
        return cls(json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        pairs = dict(zip(self._wrongs, self._rights, strict=True))
        path.write_text(json.dumps(pairs, ensure_ascii=False), encoding="utf-8")

    def repairs(self, text: str) -> Iterator[tuple[int, str, str]]:
        """The offset, the character and the word of each repair. Many are accidents."""
        for index, start, _ in self._matcher.find_matches_as_indexes(text, overlapping=True):
            word = self._rights[index]
            for offset, character in enumerate(word, start):
                if character != text[offset]:
                    yield offset, character, word
