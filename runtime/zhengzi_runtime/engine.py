"""The embedded runner: the server's graphs and decoder, in the caller's process."""

from collections.abc import Sequence
from pathlib import Path

from zhengzi.options import Options
from zhengzi.results import DictionaryInfo, Edit
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.scoring import Scorer
from zhengzi_runtime.cores import available_cores
from zhengzi_runtime.graphs import Ensemble


class Engine:
    def __init__(
        self, export: Path, dictionaries: Path | Sequence[Path] | None, latin: Path | None
    ) -> None:
        scorer = Scorer.load(export / "decoder")
        latin_corrector = LatinCorrector.load(latin) if latin else None
        self._encode = Ensemble(export, available_cores())
        self._dictionaries = DictionaryStore(dictionaries, scorer.alphabet)
        self._corrector = Corrector(scorer, self._dictionaries, latin_corrector)

    def correct(self, texts: Sequence[str], options: Options) -> list[list[Edit]]:
        return self._corrector.correct(texts, options, self._encode)

    def dictionaries(self) -> list[DictionaryInfo]:
        return self._dictionaries.list()

    def close(self) -> None:
        self._dictionaries.close()
