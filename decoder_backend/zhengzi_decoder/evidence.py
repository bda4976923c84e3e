"""What is known for and against a candidate, beside the network's score."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.lexicon import Lexicon, strays
from zhengzi_decoder.misspellings import Misspellings
from zhengzi_decoder.ngrams import Ngrams

_PARTICLES = frozenset("的地得")
_REACH = 4
# Nothing here can lift a candidate with a lower log-probability, so it is not looked up.
_HOPELESS = -3.0
_LARGEST_GAIN = 12.0
_TYPICAL_RANK = 400


class Evidence(NamedTuple):
    """On a candidate, against the input character."""

    constant: float
    margin: float
    """The network's, in nats."""
    log_length: float
    """Of the sentence."""
    word_gain: float
    word_loss: float
    """How much likelier, or less likely, the candidate makes the words around it."""
    stray: bool
    """It would be a word of one character."""
    known_ngrams: int
    replaced_ngrams: int
    """The known runs through the candidate, and through the input character."""
    unrelated: bool
    """The two neither sound nor look alike."""
    particles: bool
    """Both are among 的, 地 and 得."""
    misspelling: bool
    """It repairs one of `Misspellings`."""
    slips: float
    """The logarithm of how often people were seen to make this very slip."""
    rarity: float
    """Of the input character. A rare one surprises the network even where it is right."""


@dataclass(frozen=True, kw_only=True)
class References:
    alphabet: Alphabet
    lexicon: Lexicon
    ngrams: Ngrams
    misspellings: Misspellings

    def suggestions(self, text: str) -> dict[int, str]:
        """The repairs of likely misspellings that the text around them does not speak against."""
        found = {}
        for offset, character, word in self.misspellings.repairs(text):
            before, after = text[max(0, offset - _REACH) : offset], text[offset + 1 :][:_REACH]
            known, replaced = self.ngrams.count_around(before, character + text[offset], after)
            # Two characters often meet by accident, so they need the runs' support.
            if known > replaced or (known == replaced and len(word) > 2):
                found[offset] = character
        return found

    def evidence(self, text: str, lattice: Lattice) -> dict[int, dict[str, Evidence]]:
        """On the rivals of the input that stand a chance, at the offsets that have any."""
        found = {}
        for offset, scores in lattice.items():
            seen = text[offset]
            if rivals := [c for c, score in scores.items() if score > _HOPELESS and c != seen]:
                found[offset] = self._compare(text, lattice, offset, rivals)
        return found

    def _compare(
        self, text: str, lattice: Lattice, offset: int, rivals: list[str]
    ) -> dict[str, Evidence]:
        # The neighbours' best characters are the context, so that both halves of a word count.
        before = _likeliest(text, lattice, max(0, offset - _REACH), offset)
        after = _likeliest(text, lattice, offset + 1, min(len(text), offset + 1 + _REACH))
        seen, scores, alphabet = text[offset], lattice[offset], self.alphabet
        as_written = self.lexicon.parse(before + seen + after)[0]
        replaced, *counts = self.ngrams.count_around(before, [seen, *rivals], after)
        repairs = self.misspellings.repairs(before + seen + after)
        listed = {character for at, character, _ in repairs if at == len(before)}
        rarity = math.log(0.125 + alphabet.token_ids.get(seen, 0) / _TYPICAL_RANK)
        evidence = {}
        for rival, known in zip(rivals, counts, strict=True):
            likelihood, words = self.lexicon.parse(before + rival + after)
            gain = max(-_LARGEST_GAIN, min(likelihood - as_written, _LARGEST_GAIN))
            evidence[rival] = Evidence(
                constant=1.0,
                margin=scores[rival] - scores[seen],
                log_length=math.log(len(text)),
                word_gain=max(gain, 0),
                word_loss=max(-gain, 0),
                stray=len(before) in strays(words),
                known_ngrams=known,
                replaced_ngrams=replaced,
                unrelated=not (
                    alphabet.sound_alike(seen, rival) or alphabet.look_alike(seen, rival)
                ),
                particles=seen in _PARTICLES and rival in _PARTICLES,
                misspelling=rival in listed,
                slips=math.log1p(alphabet.slips.get(seen + rival, 0)),
                rarity=rarity,
            )
        return evidence


def _likeliest(text: str, lattice: Lattice, start: int, end: int) -> str:
    characters = list(text[start:end])
    for offset, scores in lattice.items():
        if start <= offset < end:
            characters[offset - start] = max(scores, key=scores.__getitem__)
    return "".join(characters)
