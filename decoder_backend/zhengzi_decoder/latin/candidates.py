"""Which words are suspect, and what each may have been meant as."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.morphology import american, is_drug_name, is_shortening, says_more_than
from zhengzi_decoder.latin.slips import SPELLING_SLIPS, slips
from zhengzi_decoder.latin.terminology import Terminology
from zhengzi_decoder.latin.words import Phrase

CORPUS_FLOOR = 3e-7
GENERAL_FLOOR = 1e-8
"""Frequencies that stand in for zero."""

_COMMON_WORD = 1e-6
"""A word this frequent in general English is right."""
_FREQUENCY_RATIO = 10
"""A word in use yields only to one that is this many times as frequent."""
_REQUESTED_FREQUENCY = 1e-5
"""A caller's own term counts as a word in everyday use."""
_MIN_LETTERS = 3
_LONGEST_ABBREVIATION = 4
"""A word this short is changed only to complete a term, as "coil" after "Escherichia"."""
_SHORTLIST = 6


class Candidate(NamedTuple):
    spelling: str
    corpus_frequency: float = 0
    general_frequency: float = 0
    term_count: int = 0
    pair_count: int = 0
    """How often the corpus has it beside the suspect's neighbours."""
    completes_term: bool = False
    is_derived: bool = False
    """Whether it reads as a known word with an affix, or as two words run together."""


def find_candidates(
    model: LatinModel, phrase: Phrase, terms: Sequence[Terminology]
) -> list[Candidate]:
    """The word itself and then its few best rivals; nothing if the word is not suspect."""
    word, usage = phrase.word, model.usage
    row = model.index.row(word)
    if len(word) < _MIN_LETTERS or (
        row is not None
        and (usage.general_frequencies[row] >= _COMMON_WORD or usage.term_counts[row])
    ):
        return []
    if american(word) != word and model.index.row(american(word)) is not None:
        return []
    typed = _described(model, phrase, word)
    rivals = {rival.spelling: rival for rival in _stored_rivals(model, phrase, typed)}
    for terminology in terms:
        rivals.update((r.spelling, r) for r in _requested_rivals(model, phrase, typed, terminology))
    allowed = [rival for rival in rivals.values() if _may_replace(typed, rival)]
    derived = any(says_more_than(word, spelling) for spelling in rivals)
    return [typed._replace(is_derived=derived), *allowed] if allowed else []


def _may_replace(typed: Candidate, rival: Candidate) -> bool:
    word, spelling = typed.spelling, rival.spelling
    if says_more_than(word, spelling) or is_shortening(word, spelling):
        return False
    # The first letter is seldom wrong: "lymphs" is not "nymphs" unless its neighbours say so.
    if (
        word[0] != spelling[0]
        and not (rival.completes_term or rival.pair_count)
        and (typed.general_frequency or OSA.distance(word, spelling) > 1)
    ):
        return False
    # Drugs of one class are a few letters apart, and no word list has them all.
    may_be_another_drug = is_drug_name(word) and OSA.distance(word, spelling) > 1
    # So are words such as "motile" and "mobile", which both the corpus and general English have.
    attested = typed.corpus_frequency and typed.general_frequency and not rival.completes_term
    if (may_be_another_drug or attested) and not SPELLING_SLIPS.issuperset(slips(spelling, word)):
        return False
    return rival.completes_term or (
        len(word) > _LONGEST_ABBREVIATION and american(spelling) != word
    )


def _max_distance(typed: Candidate) -> int:
    """A word that someone has used before is seldom more than a slip from the right one."""
    if typed.general_frequency:
        return 1
    return 2 if typed.corpus_frequency or len(typed.spelling) < 7 else 3


def _near(
    model: LatinModel, phrase: Phrase, max_distance: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The search is slow past two slips, so only the domain's words are sought further out."""
    word, reach = phrase.word, min(max_distance, 2)
    rows, distances = model.index.near(word, reach)
    if max_distance == 1:
        left = model.index.row(phrase.left)
        may_complete_term = left is not None and model.usage.term_counts[left] > 0
        go_further = may_complete_term and len(word) > _LONGEST_ABBREVIATION
    else:
        go_further = max_distance == 3 and not (distances == 1).any()
    if go_further:
        further, further_distances = model.index.near(word, reach + 1, among=model.in_domain)
        new = further_distances > reach
        return np.append(rows, further[new]), np.append(distances, further_distances[new])
    return rows, distances


def _stored_rivals(model: LatinModel, phrase: Phrase, typed: Candidate) -> list[Candidate]:
    usage = model.usage
    max_distance = _max_distance(typed)
    rows, distances = _near(model, phrase, max_distance)
    corpus, general = usage.corpus_frequencies[rows], usage.general_frequencies[rows]
    term_counts = usage.term_counts[rows]
    pair_counts, completes_term = _company(model, phrase, rows)

    outnumbers = corpus >= _FREQUENCY_RATIO * typed.corpus_frequency
    if typed.general_frequency:
        allowed = outnumbers & (general >= _FREQUENCY_RATIO * typed.general_frequency)
    else:
        allowed = outnumbers | (term_counts > 0)
    if typed.corpus_frequency:
        # A recurring misspelling keeps the company of its right spelling; a near-twin does not.
        allowed &= (pair_counts > 0) | (distances == 1)
    if completes_term.any():
        allowed &= pair_counts > 0
    eligible = np.flatnonzero(allowed & (distances <= max_distance) | completes_term)

    promise = (
        np.log(corpus + general + CORPUS_FLOOR * (term_counts > 0))
        + 2 * np.log1p(pair_counts)
        + 12 * completes_term
        - 6 * distances
    )
    best = eligible[np.argsort(-promise[eligible], kind="stable")[:_SHORTLIST]]
    columns = corpus, general, term_counts, pair_counts, completes_term
    spellings = (model.index[row] for row in rows[best])
    return list(map(Candidate, spellings, *(column[best].tolist() for column in columns)))


def _requested_rivals(
    model: LatinModel, phrase: Phrase, typed: Candidate, terminology: Terminology
) -> list[Candidate]:
    rows, distances = terminology.index.near(typed.spelling, _max_distance(typed))
    rivals = []
    for row in rows[np.argsort(distances, kind="stable")[:_SHORTLIST]]:
        rival = _described(model, phrase, terminology.index[row])
        pairs = {(phrase.left, rival.spelling), (rival.spelling, phrase.right)}
        rivals.append(
            rival._replace(
                corpus_frequency=max(rival.corpus_frequency, _REQUESTED_FREQUENCY),
                term_count=rival.term_count + 1,
                completes_term=rival.completes_term or not pairs.isdisjoint(terminology.pairs),
            )
        )
    return rivals


def _described(model: LatinModel, phrase: Phrase, spelling: str) -> Candidate:
    row, usage = model.index.row(spelling), model.usage
    if row is None:
        return Candidate(spelling)
    pair_counts, completes_term = _company(model, phrase, np.array([row]))
    return Candidate(
        spelling,
        float(usage.corpus_frequencies[row]),
        float(usage.general_frequencies[row]),
        int(usage.term_counts[row]),
        int(pair_counts[0]),
        bool(completes_term[0]),
    )


def _company(
    model: LatinModel, phrase: Phrase, rows: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """For each row: how often it stands beside the phrase's neighbours, and whether in a term."""
    index, usage = model.index, model.usage
    keys = np.full((2, len(rows)), -1)
    if (left := index.row(phrase.left)) is not None:
        keys[0] = left * len(index) + rows
    if (right := index.row(phrase.right)) is not None:
        keys[1] = rows * len(index) + right
    places = usage.pairs.searchsorted(keys)
    found = usage.pairs[places] == keys
    counts, in_term = usage.pair_counts[places] * found, usage.pair_in_term[places] & found
    return counts[0] + counts[1], in_term[0] | in_term[1]
