import math

import pytest

from zhengzi.options import Options
from zhengzi.results import Correction, apply_edits
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary import Dictionary
from zhengzi_decoder.entries import Entries
from zhengzi_decoder.scoring import Scorer
from zhengzi_decoder.settings import DecoderSettings


class ConstructedScorer(Scorer):
    """The real tables, with `opinion(question)` in place of the network's lattice."""

    def __init__(self, real, opinion):
        vars(self).update(vars(real), min_confidence=0.7)
        self._opinion = opinion

    def lattices(self, batch, outputs):
        return [self._opinion(row.question) for row in batch.rows]


def scripted(beliefs, asked_probability):
    """`beliefs` maps a context, with one character in brackets, to that character's rivals."""

    def opinion(question):
        text = question.text
        rivals = {at: dict.fromkeys(cs, asked_probability) for at, cs in question.asked.items()}
        for context, probabilities in beliefs.items():
            plain = context.replace("[", "").replace("]", "")
            for start in range(len(text)):
                if text.startswith(plain, start):
                    rivals.setdefault(start + context.index("["), {}).update(probabilities)
        return {
            at: {c: math.log(p) for c, p in (column | {text[at]: 1 - sum(column.values())}).items()}
            for at, column in rivals.items()
        }

    return opinion


@pytest.fixture(scope="session")
def scorer(export_folder):
    return Scorer.load(export_folder / "decoder")


@pytest.fixture(scope="session")
def decode(scorer):
    """Corrects one text on constructed lattices, with `dictionaries` given as entries."""

    def run(text, beliefs=None, *, dictionaries=(), settings=None, asked=1e-4, **options):
        opinion = beliefs if callable(beliefs) else scripted(beliefs or {}, asked)
        store = {
            str(index): Dictionary(Entries(**entries), scorer.alphabet)
            for index, entries in enumerate(dictionaries)
        }
        corrector = Corrector(
            ConstructedScorer(scorer, opinion), store, settings=settings or DecoderSettings()
        )
        (edits,) = corrector.correct([text], Options(dictionaries=tuple(store), **options), dict)
        return Correction(apply_edits(text, edits), tuple(edits))

    return run
