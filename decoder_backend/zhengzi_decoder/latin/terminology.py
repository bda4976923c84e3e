"""The Latin-script words of a list of terms."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from zhengzi_decoder.latin.spelling_index import SpellingIndex
from zhengzi_decoder.latin.words import find_words, word_pairs

_LATIN = re.compile("[A-Za-z]")


class Terminology:
    """Words known to be right, and the pairs that they form within a term."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.words: Counter[str] = Counter()
        self.pairs: set[tuple[str, str]] = set()
        for term in filter(_LATIN.search, terms):
            words = list(find_words(term))
            self.words.update(word.spelling for word in words)
            self.pairs.update(word_pairs(words))
            if len(words) > 1 and words[1].follows:
                # Reports shorten a genus to its initial.
                self.pairs.add((words[0].spelling[0], words[1].spelling))

    @cached_property
    def index(self) -> SpellingIndex:
        return SpellingIndex.build(self.words)
