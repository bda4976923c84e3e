"""The paper's method: similarity-based unsupervised spelling correction (SUSC)."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import DamerauLevenshtein

from zhengzi.results import Alternative
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_decoder.latin.terminology import Terminology
from zhengzi_decoder.latin.words import Phrase

_GENERAL_WORD = 1e-7
"""The general word list holds misspellings too, nearly all of them rarer than this."""


class SimilarityMethod:
    def __init__(self, model: LatinModel, settings: SimilaritySettings) -> None:
        self._model = model
        self._settings = settings
        self.min_confidence = settings.min_cosine

    def rank(self, phrase: Phrase, terms: Sequence[Terminology]) -> list[Alternative]:
        """The word's corrections, each with its cosine, the most similar first."""
        model, settings, word = self._model, self._settings, phrase.word
        usage = model.usage
        row = model.index.row(word)
        if len(word) < settings.min_letters or (
            row is not None
            and (usage.term_counts[row] or usage.general_frequencies[row] >= _GENERAL_WORD)
        ):
            return []
        needed = 0 if row is None else settings.frequency_ratio * usage.corpus_frequencies[row]
        vector = model.vector(word)
        cosines = model.vectors.word_vectors[: settings.frequent_words] @ vector
        count = min(settings.neighbours, len(cosines))
        nearest = np.argpartition(-cosines, count - 1)[:count]
        found = {
            model.index[other]: float(cosine)
            for other, cosine in zip(
                model.vectors.vector_rows[nearest], cosines[nearest], strict=True
            )
            if usage.term_counts[other] or usage.corpus_frequencies[other] >= needed
        }
        for terminology in terms:
            for other in terminology.index.near(word, settings.max_distance)[0]:
                term = terminology.index[other]
                found[term] = float(model.vector(term) @ vector)
        ranked = [
            Alternative(other, min(cosine, 1.0))
            for other, cosine in found.items()
            if cosine >= settings.min_cosine
            and 0 < DamerauLevenshtein.distance(word, other) <= settings.max_distance
        ]
        return sorted(ranked, key=lambda alternative: -alternative.confidence)
