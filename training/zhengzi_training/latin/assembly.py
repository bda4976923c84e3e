"""Joining a corpus's statistics, a terminology and general English into one model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import wordfreq
from numpy.typing import NDArray

from zhengzi_decoder.latin import Terminology
from zhengzi_decoder.latin.embeddings import Subwords, unit
from zhengzi_decoder.latin.letter_model import LetterModel
from zhengzi_decoder.latin.model import LatinModel, Usage, Vectors
from zhengzi_decoder.latin.spelling_index import SpellingIndex
from zhengzi_decoder.latin.words import is_plain_word


@dataclass(frozen=True, kw_only=True)
class EmbeddedCorpus:
    counts: Counter[str]
    """Plain lower-case words."""
    pair_counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    vector: Callable[[str], NDArray[np.float32]]
    """The vector of a word in `counts`."""
    subwords: Subwords


def assemble(corpus: EmbeddedCorpus, terminology: Terminology) -> LatinModel:
    general = {
        word: frequency
        for word, frequency in wordfreq.get_frequency_dict("en", "large").items()
        if is_plain_word(word)
    }
    initials = {left for left, _ in terminology.pairs}
    index = SpellingIndex.build([*corpus.counts, *terminology.words, *initials, *general])
    rows = {index[row]: row for row in range(len(index))}

    def keyed(pair: tuple[str, str]) -> int:
        return rows[pair[0]] * len(rows) + rows[pair[1]]

    pairs = sorted({*corpus.pair_counts, *terminology.pairs}, key=keyed)
    total = corpus.counts.total()
    usage = Usage(
        corpus_frequencies=np.array([corpus.counts[word] / total for word in rows], np.float32),
        general_frequencies=np.array([general.get(word, 0) for word in rows], np.float32),
        term_counts=np.array([terminology.words[word] for word in rows], np.int32),
        # The last key is past any real one, so that a search always lands in the array.
        pairs=np.array([*map(keyed, pairs), len(rows) ** 2], np.int64),
        pair_counts=np.array([*(corpus.pair_counts[pair] for pair in pairs), 0], np.int32),
        pair_in_term=np.array([*(pair in terminology.pairs for pair in pairs), False]),
    )

    frequent = [word for word, _ in corpus.counts.most_common()]
    unseen = [word for word, _ in terminology.words.most_common() if word not in corpus.counts]
    vector_rows = np.array([rows[word] for word in frequent + unseen], np.int32)
    vector_places = np.full(len(rows), -1, np.int32)
    vector_places[vector_rows] = np.arange(len(vector_rows))
    word_vectors = np.array([*map(corpus.vector, frequent), *map(corpus.subwords.total, unseen)])
    return LatinModel(
        index=index,
        usage=usage,
        vectors=Vectors(
            word_vectors=unit(word_vectors), vector_rows=vector_rows, vector_places=vector_places
        ),
        subwords=corpus.subwords,
        # Without the corpus, whose misspellings would otherwise look like words.
        letters=LetterModel.build({*general, *terminology.words}),
    )
