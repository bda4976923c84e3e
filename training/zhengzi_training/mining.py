"""Building a domain's dictionary from its text, after ECSpell's section 5.1.3.

The paper keeps the domain's most frequent words, adds phrases found by AutoPhrase, and removes the
most frequent general words. AutoPhrase needs a knowledge base; here a phrase is a run of words that
hold together, begin and end with content words, and occur among varied neighbours.
"""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import jieba
from opencc import OpenCC

Words = tuple[str, ...]

_HAN = re.compile("[\u3400-\u9fff]")
_WORD = re.compile("[\u3400-\u9fff]+|[A-Za-z][A-Za-z0-9]*|[α-ω]")
# jieba's tags for particles, prepositions, conjunctions, pronouns, adverbs, numerals, localisers.
_FUNCTION_TAGS = frozenset("upcrdmfy")
_FUNCTION_VERBS = frozenset("是有为可能会要应需及使见呈无如到")
_CONNECTIVES = frozenset("的了和或与及是在")
_PROGRESS_LINES = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class MiningSettings:
    domain_words: int = 15_000
    general_words: int = 10_000
    min_count: int = 3
    max_phrase_words: int = 5
    max_phrase_characters: int = 12
    min_cohesion: float = 0.4
    """Normalised pointwise mutual information at a phrase's weakest joint, from -1 to 1."""
    min_neighbour_entropy: float = 1.0
    """In nats, on each side. A fragment of a longer term always has the same neighbour."""


class Segmenter:
    """jieba's word list, with its guessing of unknown words off: phrase mining does that."""

    def __init__(self) -> None:
        self._simplify = OpenCC("t2s").convert
        self._jieba = jieba.Tokenizer()
        # Left to itself, jieba would load a marshalled cache from the shared temporary folder.
        self._jieba.FREQ, self._jieba.total = self._jieba.gen_pfdict(self._jieba.get_dict_file())
        self._jieba.initialized = True
        self.frequencies: Counter[str] = Counter()
        self.function_words = set(_FUNCTION_VERBS)
        with self._jieba.get_dict_file() as file:
            for word, count, tag in (line.decode().split() for line in file):
                self.frequencies[word] = int(count)
                if tag[0] in _FUNCTION_TAGS:
                    self.function_words.add(word)

    def runs(self, line: str) -> Iterator[Words]:
        """The line's words, in the stretches between punctuation and numbers."""
        run: list[str] = []
        for word in (*self._jieba.cut(self._simplify(line), HMM=False), ""):
            if _WORD.fullmatch(word):
                run.append(sys.intern(word))
            elif run:
                yield tuple(run)
                run = []


def mine_terms(
    domain: Sequence[str],
    general: Sequence[str] = (),
    settings: MiningSettings = MiningSettings(),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Counter[str]:
    """The terms of the `domain` lines and their counts. `general` defaults to jieba's counts."""
    segmenter = Segmenter()
    # Boilerplate that every page repeats would pass for terminology.
    corpora = [list(dict.fromkeys(lines)) for lines in (domain, general)]
    segmented: tuple[list[Words], list[Words]] = [], []
    done = 0
    for lines, runs in zip(corpora, segmented, strict=True):
        for line in lines:
            runs += segmenter.runs(line)
            done += 1
            if done % _PROGRESS_LINES == 0:
                progress(done, sum(map(len, corpora)))
    domain_runs, general_runs = segmented

    terms = Counter(dict(_commonest(_word_counts(domain_runs), settings.domain_words)))
    terms.update(_phrases(domain_runs, segmenter.function_words, settings))
    general_counts = segmenter.frequencies
    if general_runs:
        general_counts = _word_counts(general_runs)
        general_counts.update(_phrases(general_runs, segmenter.function_words, settings))
    common = dict(_commonest(general_counts, settings.general_words))
    return Counter({t: n for t, n in terms.items() if n >= settings.min_count and t not in common})


def _word_counts(runs: Iterable[Words]) -> Counter[str]:
    return Counter(word for run in runs for word in run)


def _commonest(counts: Counter[str], limit: int) -> Iterator[tuple[str, int]]:
    ranked = ((word, n) for word, n in counts.most_common() if len(word) > 1 and _HAN.search(word))
    return islice(ranked, limit)


def _phrases(runs: list[Words], function_words: set[str], settings: MiningSettings) -> Counter[str]:
    """The terms that the segmenter split, such as 甲苯/咪唑."""
    counts = _frequent_sequences(runs, settings)
    total = sum(map(len, runs))
    candidates = {
        words
        for words in counts
        if len(words) > 1
        and len(text := "".join(words)) <= settings.max_phrase_characters
        and _HAN.search(text)
        and function_words.isdisjoint((words[0], words[-1]))
        and _CONNECTIVES.isdisjoint(words)
        and _cohesion(words, counts, total) >= settings.min_cohesion
    }
    before: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    after: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for run in runs:
        for start in range(len(run) - 1):
            for end in range(start + 2, min(start + settings.max_phrase_words, len(run)) + 1):
                if (words := run[start:end]) not in counts:
                    break
                if words in candidates:
                    before[words][run[start - 1] if start else ""] += 1
                    after[words][run[end] if end < len(run) else ""] += 1
    phrases: Counter[str] = Counter()
    for words in before:
        if min(_entropy(before[words]), _entropy(after[words])) >= settings.min_neighbour_entropy:
            phrases["".join(words)] += counts[words]
    return phrases


def _frequent_sequences(runs: list[Words], settings: MiningSettings) -> dict[Words, int]:
    """Counted by length, and only where both shorter parts are frequent, to bound the memory."""
    frequent: dict[Words, int] = {}
    for length in range(1, settings.max_phrase_words + 1):
        sequences = (run[at : at + length] for run in runs for at in range(len(run) - length + 1))
        counts = Counter(
            words
            for words in sequences
            if length == 1 or (words[:-1] in frequent and words[1:] in frequent)
        )
        frequent.update((words, n) for words, n in counts.items() if n >= settings.min_count)
    return frequent


def _cohesion(words: Words, counts: dict[Words, int], total: int) -> float:
    by_chance = max(counts[words[:cut]] * counts[words[cut:]] for cut in range(1, len(words)))
    return math.log(counts[words] * total / by_chance) / math.log(total / counts[words])


def _entropy(neighbours: Counter[str]) -> float:
    """Each meeting with punctuation, the empty neighbour, counts as a new neighbour."""
    total = neighbours.total()
    spread = sum(n * math.log(n) for word, n in neighbours.items() if word)
    return math.log(total) - spread / total
