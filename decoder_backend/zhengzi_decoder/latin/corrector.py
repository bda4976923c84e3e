"""Latin-script edits for a text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from zhengzi.errors import SetupError
from zhengzi.results import Alternative, Edit
from zhengzi_decoder.latin.terminology import Terminology
from zhengzi_decoder.latin.words import Phrase, in_case_of, phrases

_MAX_ALTERNATIVES = 3
_MIN_ALTERNATIVE = 0.01


class Method(Protocol):
    min_confidence: float

    def rank(self, phrase: Phrase, terms: Sequence[Terminology]) -> list[Alternative]:
        """Other spellings of the phrase's word, the likeliest first."""


class LatinCorrector:
    """Corrects the Latin-script words of any text. Safe to share between threads."""

    def __init__(self, method: Method) -> None:
        self._method = method

    @classmethod
    def load(cls, folder: Path) -> "LatinCorrector":
        try:
            from zhengzi_decoder.latin.channel import ChannelMethod
            from zhengzi_decoder.latin.model import LatinModel
            from zhengzi_decoder.latin.similarity import SimilarityMethod
        except ModuleNotFoundError as error:
            raise SetupError(
                f"Latin terms need {error.name}: pip install 'zhengzi[latin]'"
            ) from error
        model = LatinModel.load(folder)
        return cls(
            SimilarityMethod(model, model.similarity) if model.similarity else ChannelMethod(model)
        )

    def edits(
        self, text: str, terms: Sequence[Terminology] = (), min_confidence: float | None = None
    ) -> list[Edit]:
        """The edits in order. The words of `terms` are never changed, and are offered."""
        if min_confidence is None:
            min_confidence = self._method.min_confidence
        terms = [terminology for terminology in terms if terminology.words]
        edits: list[Edit] = []
        previous_end = -1
        for word, phrase in phrases(text):
            if (
                edits
                and edits[-1].end == previous_end
                and edits[-1].original.lower() == phrase.left
            ):
                phrase = phrase._replace(left=edits[-1].replacement.lower())
            previous_end = word.end
            if any(phrase.word in terminology.words for terminology in terms):
                continue
            ranked = self._method.rank(phrase, terms)
            if not ranked or ranked[0].confidence < min_confidence:
                continue
            original = text[word.start : word.end]
            best, *others = (
                Alternative(in_case_of(original, spelling), confidence)
                for spelling, confidence in ranked[: 1 + _MAX_ALTERNATIVES]
            )
            edits.append(
                Edit(
                    start=word.start,
                    end=word.end,
                    original=original,
                    replacement=best.replacement,
                    confidence=best.confidence,
                    alternatives=tuple(o for o in others if o.confidence >= _MIN_ALTERNATIVE),
                    reason="latin",
                )
            )
        return edits
