"""What a dictionary's terms add to the network's scores."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.beam_search import Reward
from zhengzi_decoder.dictionary import Dictionary, Match
from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.lexicon import Lexicon
from zhengzi_decoder.settings import DecoderSettings

# In nats. docs/decoding.md says what they were fitted on.
_BASE = -1.0
_PER_CHARACTER = 1.5
_PER_WORD_GAIN = 0.4
_PER_UNLIKE_CHARACTER = -3.0
_SHIELD = 40.0
_EVERYDAY_SHIELD = 3.0
_TERM_LOG_FREQUENCY = -13.0
_LONG_ENOUGH = 6
# Each asked offset costs the network a token, and a smaller reward seldom lifts a character that
# the network would not have ranked anyway.
_WORTH_ASKING = 6.0
_HOPELESS = -4.0
_REACH = 3


def changed_offsets(text: str, match: Match) -> list[int]:
    return [at for at, character in enumerate(match.term, match.start) if character != text[at]]


def _matches(
    text: str, lattice: Lattice, dictionaries: Iterable[Dictionary]
) -> tuple[list[Match], list[Match]]:
    """The terms that `text` holds, and those that other paths through `lattice` would."""
    raw, altered = [], []
    for dictionary in dictionaries:
        for match in dictionary.spelt(text, lattice):
            if text.startswith(match.term, match.start):
                raw.append(match)
            else:
                altered.append(match)
    return raw, altered


def paper_rule(
    text: str, lattice: Lattice, dictionaries: Sequence[Dictionary], settings: DecoderSettings
) -> tuple[Lattice, list[Reward]]:
    """ECSpell's section 4.2: pruning, raw span match, and equation 14's altered span match."""
    pruned = {}
    for offset, scores in lattice.items():
        best = max(scores, key=scores.__getitem__)
        if scores[best] > settings.max_log_probability:
            pruned[offset] = {best: scores[best]}
        else:
            pruned[offset] = {c: s for c, s in scores.items() if s >= settings.min_log_probability}
    if settings.raw_span_match:
        for match in _matches(text, {}, dictionaries)[0]:
            for offset in range(match.start, match.end):
                pruned.pop(offset, None)
    altered = _matches(text, pruned, dictionaries)[1] if settings.altered_span_match else []
    return pruned, [
        Reward(start, term, (settings.eta * weight,) * len(term)) for start, term, weight in altered
    ]


class TermEvidence:
    """The default rule. It weighs a term by its length, and by the words that it would replace."""

    def __init__(self, alphabet: Alphabet, lexicon: Lexicon, settings: DecoderSettings) -> None:
        self._alphabet = alphabet
        self._lexicon = lexicon
        self._settings = settings

    def worth_asking(self, text: str, match: Match) -> bool:
        return not self._is_everyday(match.term) and self._reward(text, match) >= _WORTH_ASKING

    def rescore(
        self, text: str, lattice: Lattice, cautious: Lattice, dictionaries: Sequence[Dictionary]
    ) -> tuple[Lattice, list[Reward]]:
        """The lattice to search and its rewards. `cautious` is `lattice` less its margins."""
        raw, altered = _matches(text, lattice, dictionaries)
        shields = {
            match: self._shield(text, match)
            for match in raw
            if self._settings.raw_span_match
            and any(offset in lattice for offset in range(match.start, match.end))
        }
        shielded = dict(cautious)
        for offset, scores in cautious.items():
            if shield := _strongest(shields, offset):
                shielded[offset] = {
                    c: score if c == text[offset] else score - shield for c, score in scores.items()
                }
        rewards = []
        for match in altered if self._settings.altered_span_match else ():
            offsets = changed_offsets(text, match)
            # A term overrides the shorter terms inside it, and doubts about names and quotations.
            rivals = {other: size for other, size in shields.items() if not _inside(other, match)}
            scores_used = cautious if self._is_everyday(match.term) else lattice
            worth = paid = shortfall = 0.0
            for offset in offsets:
                character = match.term[offset - match.start]
                worth += scores_used[offset][character] - _strongest(rivals, offset)
                paid += shielded[offset][character]
                shortfall += max(shielded[offset].values())
            reward = self._reward(text, match)
            if reward > 0 and worth + reward - shortfall > _HOPELESS:
                gains = [0.0] * len(match.term)
                gains[offsets[0] - match.start] = worth - paid + reward
                rewards.append(Reward(match.start, match.term, tuple(gains)))
        return shielded, rewards

    def _reward(self, text: str, match: Match) -> float:
        unlike = sum(
            seen != meant
            and not self._alphabet.sound_alike(seen, meant)
            and not self._alphabet.look_alike(seen, meant)
            for seen, meant in zip(text[match.start : match.end], match.term, strict=True)
        )
        return match.weight * (
            _BASE
            + _PER_CHARACTER * min(len(match.term), _LONG_ENOUGH)
            + _PER_WORD_GAIN * self._word_gain(text, match)
            + _PER_UNLIKE_CHARACTER * unlike
        )

    def _word_gain(self, text: str, match: Match) -> float:
        """How much likelier the text is, as a string of words, with the term in it.

        A misspelt term falls apart into stray characters (甲苯/米/坐/片). Text that merely sounds
        like a term is good words already (美好/时光), and a term may even cut them (路上/海拔).
        """
        start, end = max(0, match.start - _REACH), match.end + _REACH
        parse = self._lexicon.parse
        own = max(self._lexicon.log_frequency(match.term) or -math.inf, _TERM_LOG_FREQUENCY)
        with_term = parse(text[start : match.start])[0] + own + parse(text[match.end : end])[0]
        return with_term - parse(text[start:end])[0]

    def _shield(self, text: str, match: Match) -> float:
        """The cost of changing a character of a term that the text holds."""
        if len(match.term) <= 2 and cuts_a_word(text, match.start, match.end, self._lexicon):
            return 0.0
        return match.weight * (_EVERYDAY_SHIELD if self._is_everyday(match.term) else _SHIELD)

    def _is_everyday(self, term: str) -> bool:
        """The network knows such a word, and a slip in another word often spells it."""
        return len(term) <= 2 and self._lexicon.log_frequency(term) is not None


def cuts_a_word(text: str, start: int, end: int, lexicon: Lexicon) -> bool:
    """Whether `start:end` takes part of one word and goes on into another, as 上海 in 晚上/海风."""
    first = max(0, start - _REACH)
    words = lexicon.segment(text[first : end + _REACH])
    boundaries = set(accumulate(map(len, words), initial=first))
    return not {start, end} <= boundaries and any(start < at < end for at in boundaries)


def _strongest(shields: dict[Match, float], offset: int) -> float:
    return max((s for match, s in shields.items() if match.start <= offset < match.end), default=0)


def _inside(short: Match, long: Match) -> bool:
    return len(short.term) < len(long.term) and long.start <= short.start and short.end <= long.end
