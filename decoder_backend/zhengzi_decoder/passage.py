"""One window of a sentence on its way through SCOPE's constrained iterative correction."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from zhengzi.options import Similarity
from zhengzi.results import Alternative, Edit
from zhengzi_decoder import scripts
from zhengzi_decoder.alphabet import is_han
from zhengzi_decoder.beam_search import Change, Reward, best_changes
from zhengzi_decoder.caution import FORBIDDEN, Caution
from zhengzi_decoder.dictionary import Dictionary, Match, folded
from zhengzi_decoder.encoding import Lattice, Question
from zhengzi_decoder.lexicon import strays
from zhengzi_decoder.rewards import (
    TermEvidence,
    changed_offsets,
    disputed,
    less_margins,
    paper_rule,
)
from zhengzi_decoder.scoring import Scorer
from zhengzi_decoder.settings import DecoderSettings

_MOST_ASKED = 16
_ALTERNATIVES = 3
_LEAST_ALTERNATIVE = 0.01
# Beside a likelier change, one that is less sure than this waits for the next round.
_SURE = 0.85
# What a later round's change needs, since it lowers the confidence of the edit that it joins.
_LEAST_ADDITION = 0.7
# A neighbour whose best character has less than this may be the other half of the typo.
_UNDOUBTED = math.log(0.95)
_REACH = 4
# Characters are in order of frequency, and the commonest often stand alone.
_FUNCTION_WORDS = 200


@dataclass(frozen=True, kw_only=True)
class Job:
    """What all the passages of one request share."""

    scorer: Scorer
    settings: DecoderSettings
    evidence: TermEvidence
    dictionaries: Sequence[Dictionary]
    similarity: Similarity

    def allows(self, seen: str, meant: str) -> bool:
        if self.similarity == "sound":
            return self.scorer.alphabet.sound_alike(seen, meant)
        return self.similarity == "any" or self.scorer.alphabet.look_alike(seen, meant)


class Passage:
    def __init__(self, text: str, frozen: set[int], job: Job) -> None:
        self._written = text
        self._job = job
        self._original = self._text = scripts.simplified(text)
        self._caution = Caution(self._original, job.scorer.lexicon)
        self._frozen = frozen
        self._open: set[int] | None = None
        self._asked: dict[int, str] = {}
        self._changes: dict[int, Change] = {}
        self._term_forms: dict[int, str] = {}
        self.key = folded(self._text)
        """The current text in the form that terms match."""

    def question(self, similar: Iterable[Match]) -> Question:
        """What to ask the network this round, given the terms that are like a span of `key`."""
        self._asked = {}
        for match in similar:
            if self._open is not None and self._open.isdisjoint(range(match.start, match.end)):
                continue
            if not self._job.evidence.worth_asking(self.key, match):
                continue
            wanted = {at: match.term[at - match.start] for at in changed_offsets(self.key, match)}
            if all(
                self._is_open(at) and self._job.allows(self._original[at], character)
                for at, character in wanted.items()
            ):
                for offset, character in wanted.items():
                    asked = self._asked.get(offset, "")
                    if character not in asked and len(asked) < _MOST_ASKED:
                        self._asked[offset] = asked + character
        return Question(self._text, self._asked)

    def advance(self, lattice: Lattice, last: bool) -> bool:
        """Make this round's changes. True if they call for another round."""
        changes = self._decode(lattice)
        if self._open is not None:
            changes = {
                offset: change
                for offset, change in changes.items()
                if change.confidence >= _LEAST_ADDITION or offset in self._changes
            }
        if not changes:
            return False
        again = not last and not all(
            _is_settled(offset, lattice) and not self._leaves_strays(offset, change.character)
            for offset, change in changes.items()
        )
        if again:
            changes = {at: change for at, change in changes.items() if not _waits(at, changes)}
        self._make(changes)
        return again

    def _leaves_strays(self, offset: int, character: str) -> bool:
        """Whether it and a neighbour would be in no word, as when half a typo is fixed (尊守)."""
        scorer, start = self._job.scorer, max(0, offset - _REACH)
        if scorer.alphabet.token_ids.get(character, math.inf) < _FUNCTION_WORDS:
            return False
        after = self._text[offset + 1 : offset + 1 + _REACH]
        words = scorer.lexicon.segment(self._text[start:offset] + character + after)
        alone = strays(words, start)
        return offset in alone and not alone.isdisjoint((offset - 1, offset + 1))

    def _make(self, changes: dict[int, Change]) -> None:
        characters = list(self._text)
        for offset, change in changes.items():
            characters[offset] = change.character
            if change.character == self._original[offset]:
                del self._changes[offset]
                continue
            self._changes[offset] = change
            if change.by_term:
                # The network may never have met the term, and would undo it.
                self._frozen.add(offset)
            # A half that lets the next round finish the word was more likely right than it seemed.
            for at in self._changes.keys() & {offset - 1, offset + 1} - changes.keys():
                half = self._changes[at]
                mean = (half.confidence + change.confidence) / 2
                self._changes[at] = half._replace(confidence=max(half.confidence, mean))
        self._text = "".join(characters)
        self.key = folded(self._text)
        self._open = {offset + step for offset in changes for step in (-1, 0, 1)}

    def edits(self, shift: int) -> Iterator[Edit]:
        """Adjacent changes make one edit, so that no threshold leaves half a word corrected."""
        spelt = {at: self._spell(at, change.character) for at, change in self._changes.items()}
        offsets = sorted(at for at, character in spelt.items() if character != self._written[at])
        for _, run in groupby(enumerate(offsets), lambda pair: pair[1] - pair[0]):
            changes = {offset: self._changes[offset] for _, offset in run}
            start, end = min(changes), max(changes) + 1
            replacement = "".join(spelt[offset] for offset in changes)
            alternatives = [
                Alternative(
                    replacement[: at - start] + other + replacement[at - start + 1 :], probability
                )
                for at, change in changes.items()
                for rival, probability in change.rivals.items()
                if probability >= _LEAST_ALTERNATIVE
                and (other := self._spell(at, rival)) not in (self._written[at], spelt[at])
            ]
            alternatives.sort(key=lambda alternative: -alternative.confidence)
            yield Edit(
                start=start + shift,
                end=end + shift,
                original=self._written[start:end],
                replacement=replacement,
                confidence=min(change.confidence for change in changes.values()),
                alternatives=tuple(alternatives[:_ALTERNATIVES]),
                reason="term" if any(change.by_term for change in changes.values()) else "model",
            )

    def _is_open(self, offset: int) -> bool:
        reopened = self._open is None or offset in self._open
        return reopened and offset not in self._frozen and is_han(self._written[offset])

    def _decode(self, lattice: Lattice) -> dict[int, Change]:
        job, text = self._job, self.key
        if not job.dictionaries:
            lattice = disputed(text, lattice)
        lattice = {
            offset: permitted
            for offset, scores in lattice.items()
            if self._is_open(offset) and len(permitted := self._permitted(offset, scores)) > 1
        }
        if not lattice:
            return {}
        if job.settings.paper_rule:
            cautious = less_margins(lattice, self._margin)
            searched, rewards = paper_rule(text, cautious, job.dictionaries, job.settings)
        else:
            searched, rewards = job.evidence.rescore(text, lattice, self._margin, job.dictionaries)
        changes = best_changes(text, searched, rewards, job.settings.beam)
        self._note_term_forms(rewards, changes)
        return changes

    def _permitted(self, offset: int, scores: dict[str, float]) -> dict[str, float]:
        seen, original = self._text[offset], self._original[offset]
        floor, asked = self._job.settings.min_log_probability, self._asked.get(offset, "")
        permitted = {seen: scores[seen]}
        for character, score in scores.items():
            if character != seen and (score >= floor or character in asked) and is_han(character):
                if character == original or self._job.allows(original, character):
                    permitted[character] = score
                else:
                    # Ruling out the likeliest reading is no reason to believe the runner-up.
                    permitted[seen] = math.log(math.exp(permitted[seen]) + math.exp(score))
        return permitted

    def _margin(self, offset: int, character: str) -> float:
        if character in (self._text[offset], self._original[offset]):
            return 0.0
        if self._is_traditional(offset) and scripts.is_regional_word(self._written, offset):
            return FORBIDDEN
        return self._caution.margin(offset, character)

    def _note_term_forms(self, rewards: Iterable[Reward], changes: dict[int, Change]) -> None:
        """Remember where a term's author wrote a character that the network reads as another."""
        for reward in rewards:
            for dictionary in self._job.dictionaries:
                written = dictionary.written(reward.term)
                if written != reward.term:
                    for offset, plain in enumerate(reward.term, reward.start):
                        form = written[offset - reward.start]
                        if (
                            offset in changes
                            and changes[offset].character == plain != form
                            and (self._is_traditional(offset) or scripts.is_mixed(written))
                        ):
                            self._term_forms[offset] = form

    def _is_traditional(self, offset: int) -> bool:
        return scripts.is_traditional(self._written, self._original, offset)

    def _spell(self, offset: int, character: str) -> str:
        """A Simplified replacement in the script of the text around it."""
        if character == self._text[offset] and offset in self._term_forms:
            return self._term_forms[offset]
        if self._is_traditional(offset):
            return scripts.traditional_character(self._text, offset, character)
        return character


def _is_settled(offset: int, lattice: Lattice) -> bool:
    """Another round seldom undoes a change. What it does is decide the change's neighbours."""
    neighbours = (lattice[at] for at in (offset - 1, offset + 1) if at in lattice)
    return all(max(scores.values()) >= _UNDOUBTED for scores in neighbours)


def _waits(offset: int, changes: dict[int, Change]) -> bool:
    change = changes[offset]
    neighbours = (changes[at].confidence for at in (offset - 1, offset + 1) if at in changes)
    return not change.by_term and change.confidence < min(_SURE, max(neighbours, default=0.0))
