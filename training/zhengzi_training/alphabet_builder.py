"""Derives an alphabet from a base model's vocabulary, pypinyin, a font and a word list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opencc import OpenCC
from pypinyin import Style, pinyin
from pypinyin.constants import PHRASES_DICT
from pypinyin.contrib.tone_convert import to_tone3

from zhengzi_decoder.alphabet import SPECIAL_TOKENS, Alphabet, is_han
from zhengzi_training.shapes import with_look_alikes

_READINGS = 4
_LEAST_READING_WEIGHT = 0.1
# A character outside the base's vocabulary and GB 2312 joins if words use it this often.
_LEAST_CHARACTER_COUNT = 100


def build_alphabet(
    vocabulary: Sequence[str], words: Mapping[str, int], font: Path, listed: Mapping[str, str]
) -> Alphabet:
    """`words` gives frequencies; `listed` gives known look-alikes, and may be empty."""
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for character in word:
            counts[character] += count
    han = _choose_characters(vocabulary, counts)
    readings, phrases = _collect_readings(han, words, counts)
    taken = {*han, *SPECIAL_TOKENS}
    others = [
        token
        for token in vocabulary
        if token not in taken and (len(token) == 1 or (token.isascii() and token.isalnum()))
    ]
    alphabet = Alphabet(han=han, others=others, pinyin=readings, phrases=phrases, shapes={})
    return with_look_alikes(alphabet, font, listed)


def _choose_characters(vocabulary: Sequence[str], counts: Counter[str]) -> str:
    gb2312 = {c for c in map(chr, range(0x4E00, 0xA000)) if c.encode("gb2312", "ignore")}
    used = {character for character, count in counts.items() if count >= _LEAST_CHARACTER_COUNT}
    converter = OpenCC("t2s")
    simplified = {
        token
        for token in {*vocabulary, *used}
        if len(token) == 1 and is_han(token) and converter.convert(token) == token
    }
    return "".join(sorted(gb2312 | simplified, key=lambda c: (-counts[c], c)))


def _collect_readings(
    han: str, words: Mapping[str, int], counts: Counter[str]
) -> tuple[dict[str, dict[str, float]], dict[str, str]]:
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for character in han:
        listed = pinyin(character, Style.TONE3, heteronym=True, neutral_tone_with_five=True)[0]
        # Readings after the second are mostly archaic; a word that uses one brings it back.
        for reading in filter(str.isascii, listed[:2]):
            uses[character][reading] = counts[character] + 1 if reading == listed[0] else 0
    usual = {character: next(iter(readings)) for character, readings in uses.items()}
    spoken = {
        word: [to_tone3(options[0], neutral_tone_with_five=True) for options in syllables]
        for word, syllables in PHRASES_DICT.items()
        if word in words and all(character in usual for character in word)
    }
    for word, syllables in spoken.items():
        for character, reading in zip(word, syllables, strict=True):
            uses[character][usual[character]] -= words[word]
            uses[character][reading] += words[word]

    readings = {}
    for character, used in uses.items():
        ranked = used.most_common(_READINGS)
        readings[character] = {
            reading: round(max((count / ranked[0][1]) ** 0.5, _LEAST_READING_WEIGHT), 2)
            for reading, count in ranked
        }
    phrases = {
        word: " ".join(syllables)
        for word, syllables in spoken.items()
        if syllables != [next(iter(readings[character])) for character in word]
        and all(reading in readings[c] for c, reading in zip(word, syllables, strict=True))
    }
    return readings, phrases


def with_slips(alphabet: Alphabet, pairs: Iterable[tuple[str, str]]) -> Alphabet:
    """Each slip keeps its larger count, so that a later run on the same pairs adds nothing."""
    found = Counter(
        typed + meant
        for wrong, right in dict.fromkeys(pair for pair in pairs if pair[0] != pair[1])
        for typed, meant in zip(wrong, right, strict=True)
        if typed != meant
    )
    return replace(alphabet, slips=dict(Counter(alphabet.slips) | found))
