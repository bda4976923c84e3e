"""What every section of the study shares: the data, and a network that is asked nothing twice."""

from collections.abc import Sequence
from pathlib import Path

from zhengzi.options import Options
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Encode, Lattice, Question, Tensors
from zhengzi_decoder.scoring import TOKEN_BUDGET, Batch, Scorer
from zhengzi_decoder.settings import DecoderSettings
from zhengzi_loadtests.variants import DEFAULT, corrected, sample
from zhengzi_runtime.cores import available_cores
from zhengzi_runtime.graphs import Ensemble
from zhengzi_training.pairs import read_pairs
from zhengzi_training.papers import DOMAIN_SETS, Pairs


class RememberingScorer(Scorer):
    """Runs the network itself, on new questions only. For accuracy figures, never for timings."""

    def __init__(self, scorer: Scorer, encode: Encode) -> None:
        super().__init__(scorer.references, scorer.calibration)
        self._encode = encode
        self._known: dict[str, Lattice] = {}
        self._answers: list[Lattice] = []

    def answer(self, questions: Sequence[Question]) -> list[Lattice]:
        new = [question for question in questions if repr(question) not in self._known]
        for batch in super().batches(new):
            lattices = super().lattices(batch, self._encode(batch.tensors))
            for index, lattice in zip(batch.indices, lattices, strict=True):
                self._known[repr(new[index])] = lattice
        return [self._known[repr(question)] for question in questions]

    def batches(self, questions: Sequence[Question], budget: int = TOKEN_BUDGET) -> list[Batch]:
        self._answers = self.answer(questions)
        return [Batch(list(range(len(questions))), {}, [])]

    def lattices(self, batch: Batch, outputs: Tensors) -> list[Lattice]:
        return self._answers


class Study:
    def __init__(self, export: Path, data: Path, limit: int | None, plot: Path) -> None:
        self.export = export
        self.data = data
        self.plot = plot
        self._limit = limit
        self.scorer = Scorer.load(export / "decoder")
        self.encode = Ensemble(export, available_cores())
        self.remembering = RememberingScorer(self.scorer, self.encode)
        files = [self.dictionary_file(name) for name in DOMAIN_SETS]
        self.dictionaries = DictionaryStore(files, self.scorer.alphabet)

    def dictionary_file(self, name: str) -> Path:
        return self.data / "dictionaries" / f"{name}.txt"

    def domain_set(self, name: str) -> Pairs:
        return self.sample(read_pairs(self.data / "eval" / f"{name}.tsv"))

    def sample(self, pairs: Pairs) -> Pairs:
        return sample(pairs, self._limit)

    def predict(
        self, pairs: Pairs, options: Options, settings: DecoderSettings = DEFAULT
    ) -> list[str]:
        corrector = Corrector(self.remembering, self.dictionaries, settings=settings)
        return corrected(pairs, corrector, options, dict)
