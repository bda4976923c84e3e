"""Learning word counts and fastText vectors from a user's own reports."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from gensim.models import FastText
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.latin.embeddings import Subwords
from zhengzi_decoder.latin.words import find_words, word_pairs
from zhengzi_decoder.text_files import read_text, split_lines
from zhengzi_training.latin.assembly import EmbeddedCorpus


def read_corpus(sources: Iterable[Path]) -> Iterator[str]:
    """The lines of each file, and of every file under each folder but the hidden ones."""
    for source in sources:
        if source.is_dir():
            yield from read_corpus(sorted(source.glob("[!.]*")))
        else:
            yield from split_lines(read_text(source))


def learn(lines: Iterable[str], threads: int = 1) -> EmbeddedCorpus:
    """With one thread, the same lines always give the same vectors."""
    counts: Counter[str] = Counter()
    pair_counts: Counter[tuple[str, str]] = Counter()
    sentences = []
    for line in lines:
        words = list(find_words(line))
        spellings = [sys.intern(word.spelling) for word in words]
        counts.update(spellings)
        pair_counts.update(word_pairs(words))
        # gensim silently drops the rest of a longer sentence.
        sentences += [
            spellings[start : start + MAX_WORDS_IN_BATCH]
            for start in range(0, len(spellings), MAX_WORDS_IN_BATCH)
        ]
    if not counts:
        raise InvalidFileError("the corpus holds no Latin-script words")
    vectors = FastText(
        sentences,
        vector_size=100,
        # One slip spoils most of the usual 3- to 6-grams, and the misspelling drifts away.
        min_n=1,
        max_n=3,
        bucket=100_000,
        min_count=1,
        sample=1e-4,
        epochs=5,
        workers=threads,
    ).wv
    return EmbeddedCorpus(
        counts=counts,
        pair_counts=pair_counts,
        vector=vectors.get_vector,
        subwords=Subwords(
            ngram_vectors=vectors.vectors_ngrams.astype(np.float16),
            ngram_lengths=np.array([vectors.min_n, vectors.max_n]),
        ),
    )
