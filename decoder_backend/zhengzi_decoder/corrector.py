"""Text in, edits out. The network is elsewhere: the corrector only yields its inputs."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zhengzi.errors import SetupError
from zhengzi.options import Options
from zhengzi.results import Edit
from zhengzi.sentences import REACH, Window, sentences, windows
from zhengzi_decoder.calibration import default_bar
from zhengzi_decoder.dictionary import Dictionary, Match
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Encode, Tensors
from zhengzi_decoder.entries import Entries
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.markup import markup_spans
from zhengzi_decoder.pair_edits import pair_edits
from zhengzi_decoder.passage import Job, Passage
from zhengzi_decoder.rewards import TermEvidence
from zhengzi_decoder.scoring import Scorer
from zhengzi_decoder.settings import DecoderSettings

# Characters prepared at once: enough to fill batches of like length, and a few milliseconds' work.
_GROUP = 2048
_MOST_WINDOWS = 128
# A window may end inside a long Latin word, whose neighbours count too.
_LATIN_REACH = 48
_HAN = re.compile("[\u3400-\u9fff]")
_DEFAULT_SETTINGS = DecoderSettings()


class _Place(NamedTuple):
    """A window of a sentence of a text, and the list that receives the text's edits."""

    text: str
    sentence: tuple[int, int]
    window: Window
    edits: list[Edit]

    def surroundings(self, reach: int) -> tuple[int, str]:
        """The window and up to `reach` more of its sentence on each side, and where that starts."""
        first = max(self.sentence[0], self.window.start - reach)
        return first, self.text[first : min(self.sentence[1], self.window.end + reach)]

    def keep(self, edits: Iterator[Edit]) -> None:
        self.edits.extend(
            e for e in edits if self.window.keep_start <= e.start < self.window.keep_end
        )


class Corrector:
    def __init__(
        self,
        scorer: Scorer,
        dictionaries: DictionaryStore,
        latin: LatinCorrector | None = None,
        settings: DecoderSettings = _DEFAULT_SETTINGS,
    ) -> None:
        self._scorer = scorer
        self._dictionaries = dictionaries
        self._latin = latin
        self._settings = settings
        self._evidence = TermEvidence(scorer.alphabet, scorer.lexicon, settings)

    def correct(self, texts: Sequence[str], options: Options, encode: Encode) -> list[list[Edit]]:
        steps = self.steps(texts, options)
        try:
            inputs = next(steps)
            while True:
                inputs = steps.send(inputs and encode(inputs))
        except StopIteration as finished:
            edits: list[list[Edit]] = finished.value
            return edits

    def steps(
        self, texts: Sequence[str], options: Options
    ) -> Generator[Tensors, Tensors, list[list[Edit]]]:
        """Yield one batch of the network's inputs at a time, and be sent its outputs.

        An empty batch only lets the caller attend to other work; answer it with an empty one.
        """
        if options.latin and self._latin is None:
            raise SetupError("latin=True needs a Latin term model; start with --latin DIR")
        job = self._job(options)
        edits: list[list[Edit]] = [[] for _ in texts]
        for places in _groups(texts, edits):
            opened = [(place, passage) for place in places if (passage := _open(place, job))]
            yield from self._iterate([passage for _, passage in opened], job)
            for place, passage in opened:
                place.keep(self._confident(list(passage.edits(place.window.start)), options))
            for place in places if options.latin else ():
                place.keep(self._latin_edits(place, job, options))
                yield {}
            if places and not opened:
                yield {}
        return [_without_overlaps(found) for found in edits]

    def _confident(self, edits: list[Edit], options: Options) -> Iterator[Edit]:
        least = options.min_confidence
        if least is None:
            least = default_bar((edit.confidence for edit in edits), self._scorer.min_confidence)
        return (edit for edit in edits if edit.confidence >= least)

    def _job(self, options: Options) -> Job:
        dictionaries = [
            self._dictionaries.get(name) for name in dict.fromkeys(options.dictionaries)
        ]
        if options.terms:
            entries = Entries(terms=dict.fromkeys(options.terms, 1.0))
            dictionaries.append(Dictionary(entries, self._scorer.alphabet))
        return Job(
            scorer=self._scorer,
            settings=self._settings,
            evidence=self._evidence,
            dictionaries=dictionaries,
            similarity=options.similarity,
        )

    def _iterate(self, passages: list[Passage], job: Job) -> Generator[Tensors, Tensors, None]:
        """SCOPE's section 3.3: a changed passage goes round again, with fresh pinyin."""
        for rounds_left in reversed(range(self._settings.rounds)):
            if not passages:
                return
            proposals = self._proposals(passages, job)
            questions = [p.question(found) for p, found in zip(passages, proposals, strict=True)]
            unfinished = []
            for batch in self._scorer.batches(questions):
                lattices = self._scorer.lattices(batch, (yield batch.tensors))
                for index, lattice in zip(batch.indices, lattices, strict=True):
                    if passages[index].advance(lattice, last=not rounds_left):
                        unfinished.append(passages[index])
            passages = unfinished

    def _proposals(self, passages: list[Passage], job: Job) -> list[list[Match]]:
        proposals: list[list[Match]] = [[] for _ in passages]
        if self._settings.altered_span_match and not self._settings.paper_rule:
            for dictionary in job.dictionaries:
                found = dictionary.similar([passage.key for passage in passages])
                for matches, more in zip(proposals, found, strict=True):
                    matches += more
        return proposals

    def _latin_edits(self, place: _Place, job: Job, options: Options) -> Iterator[Edit]:
        if self._latin is not None:
            first, around = place.surroundings(REACH)
            markup = _offsets(markup_spans(around), first)
            first, around = place.surroundings(_LATIN_REACH)
            terms = [dictionary.terminology for dictionary in job.dictionaries]
            for edit in self._latin.edits(around, terms, options.min_confidence):
                if markup.isdisjoint(range(first + edit.start, first + edit.end)):
                    yield _shifted(edit, first)


def _groups(texts: Sequence[str], edits: list[list[Edit]]) -> Iterator[list[_Place]]:
    group: list[_Place] = []
    size = 0
    for text, found in zip(texts, edits, strict=True):
        for sentence in sentences(text):
            for window in windows(*sentence):
                group.append(_Place(text, sentence, window, found))
                size += window.end - window.start
                if size >= _GROUP or len(group) == _MOST_WINDOWS:
                    yield group
                    group, size = [], 0
    yield group


def _open(place: _Place, job: Job) -> Passage | None:
    """Make the window's pair edits, and return what is left for the network, if anything."""
    start, end = place.window.start, place.window.end
    first, around = place.surroundings(REACH)
    frozen = _offsets(markup_spans(around))
    pairs = [
        edit
        for edit in _without_overlaps(pair_edits(around, job.dictionaries, job.scorer.lexicon))
        if frozen.isdisjoint(range(edit.start, edit.end))
    ]
    place.keep(_shifted(edit, first) for edit in pairs)
    for edit in pairs:
        frozen.update(range(edit.start, edit.end))
        if len(edit.replacement) == len(edit.original):
            around = around[: edit.start] + edit.replacement + around[edit.end :]
    text = around[start - first : end - first]
    if not _HAN.search(text):
        return None
    return Passage(text, {offset + first - start for offset in frozen}, job)


def _offsets(spans: list[tuple[int, int]], shift: int = 0) -> set[int]:
    return {offset + shift for start, end in spans for offset in range(start, end)}


def _shifted(edit: Edit, shift: int) -> Edit:
    return replace(edit, start=edit.start + shift, end=edit.end + shift)


def _without_overlaps(edits: list[Edit]) -> list[Edit]:
    """In order. A pair beats any other edit; otherwise the earlier edit stays."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
        elif edit.reason == "pair" != kept[-1].reason:
            kept[-1] = edit
    return kept
