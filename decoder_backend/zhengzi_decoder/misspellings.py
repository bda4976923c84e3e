"""Likely misspellings of common words, which the network is asked about even if it has no doubt.

BERT met the commonest ones (布署, 感同深受) so often in its pretraining that they look right to
it. A probe does not see them, and knows better.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import ne
from pathlib import Path

from ahocorasick_rs import AhoCorasick, Implementation

from zhengzi_decoder.alphabet import Alphabet

# Text that is one homophone away from a word this long, such as an idiom, seldom is by chance.
_PHRASE_LENGTH = 4
_COMMON_CHARACTERS = 3500
_COMMON_WORD, _COMMON_PHRASE = 50, 3
_TIMES_RARER = 8


class Misspellings:
    def __init__(
        self, pairs: Mapping[str, str], phrases: str, variants: str, homophones: list[str]
    ) -> None:
        """pairs: each misspelling's word, which differs from it in one character

        phrases: separated by spaces. Their misspellings are too many to list, and found by sound.
        variants: their other accepted spellings, likewise
        homophones: the characters of each sound
        """
        self._stored = {
            "pairs": pairs,
            "phrases": phrases,
            "variants": variants,
            "homophones": homophones,
        }
        self._rights, self._phrases = list(pairs.values()), phrases.split()
        self._variants = set(variants.split())
        self._sounds = {ord(character): group[0] for group in homophones for character in group}
        self._by_spelling = _matcher(list(pairs))
        self._by_sound = _matcher(phrases.translate(self._sounds).split())

    @classmethod
    def derive(cls, counts: Mapping[str, int], alphabet: Alphabet) -> "Misspellings":
        """Swaps a homophone into each common word, if it looks alike or the result is listed."""
        sounds = {c: readings[0] for c in alphabet.han if (readings := alphabet.readings(c))}
        homophones: dict[str, str] = defaultdict(str)
        for character, sound in sounds.items():
            homophones[sound] += character
        common = set(list(sounds)[:_COMMON_CHARACTERS])
        pairs = {}
        alike = defaultdict(list)
        # Commoner words come later, and win a misspelling that two could have.
        for word in sorted(counts, key=counts.__getitem__):
            if len(word) == _PHRASE_LENGTH:
                alike[tuple(sounds.get(c, c) for c in word)].append(word)
            elif counts[word] >= _COMMON_WORD and 1 < len(word) < _PHRASE_LENGTH:
                for place, meant in enumerate(word):
                    for typed in filter(common.__contains__, homophones[sounds.get(meant, "")]):
                        wrong = word[:place] + typed + word[place + 1 :]
                        count = counts.get(wrong, 0)
                        if count * _TIMES_RARER <= counts[word] and (
                            count or alphabet.look_alike(meant, typed)
                        ):
                            pairs[wrong] = word
        phrases, variants = [], []
        for *others, phrase in alike.values():
            if counts[phrase] >= _COMMON_PHRASE:
                phrases.append(phrase)
                variants += [
                    each for each in others if counts[each] * _TIMES_RARER > counts[phrase]
                ]
        return cls(pairs, " ".join(phrases), " ".join(variants), list(homophones.values()))

    @classmethod
    def load(cls, path: Path) -> "Misspellings":
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self._stored, ensure_ascii=False), encoding="utf-8")

    def repairs(self, text: str) -> Iterator[tuple[int, str, str]]:
        """The offset, the character and the word of each repair. Many are accidents."""
        for start, word in self._likely_words(text):
            for offset, character in enumerate(word, start):
                if character != text[offset]:
                    yield offset, character, word

    def _likely_words(self, text: str) -> Iterator[tuple[int, str]]:
        for index, start, _ in self._by_spelling.find_matches_as_indexes(text, overlapping=True):
            yield start, self._rights[index]
        sounds = text.translate(self._sounds)
        for index, start, end in self._by_sound.find_matches_as_indexes(sounds, overlapping=True):
            phrase, written = self._phrases[index], text[start:end]
            if sum(map(ne, phrase, written)) == 1 and written not in self._variants:
                yield start, phrase


def _matcher(patterns: list[str]) -> AhoCorasick:
    # It searches over twice as fast as the noncontiguous kind, and builds as fast.
    return AhoCorasick(patterns, store_patterns=False, implementation=Implementation.ContiguousNFA)
