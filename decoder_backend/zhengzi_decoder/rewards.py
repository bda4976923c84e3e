"""What a dictionary's terms add to the network's scores."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.beam_search import Reward
from zhengzi_decoder.dictionary import Dictionary, Match
from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.lexicon import Lexicon
from zhengzi_decoder.settings import DecoderSettings

# In nats. docs/decoding.md says what they were chosen on.
_BASE = -1.0
_PER_CHARACTER, _LONG_ENOUGH = 0.9, 6
_PER_WORD_GAIN, _LARGEST_WORD_GAIN = 0.35, 24.0
_TERM_LOG_FREQUENCY = -13.0
_PER_FURTHER_CHANGE = 2.0
_SHIELD, _EVERYDAY_SHIELD, _FOCUSED_SHIELD = 40.0, 0.5, 10.0
# Shares of the reward. Real terms often differ in one character that does not sound alike
# (肝/肺功能衰竭, 二/三尖瓣), and the network needs little help with everyday words.
_LOOK_ALIKE_SHARE, _UNLIKE_SHARE, _EVERYDAY_SHARE = 0.4, 0.2, 0.35
_FOCUSED_SHARE = 0.3
# Each asked offset costs the network a token, and a smaller reward seldom lifts a character that
# the network would not have ranked anyway.
_WORTH_ASKING = 5.5
# A path this far behind has no bearing on the best path or its confidence.
_HOPELESS = -2.5
_REACH = 3
# A short term that leaves the words around it this much worse is there by accident.
_CUTS_WORDS = -2.0

Margin = Callable[[int, str], float]
"""What to take off the log-probability of a character at an offset."""


def less_margins(lattice: Lattice, margin: Margin) -> Lattice:
    return {
        offset: {
            character: score - margin(offset, character) for character, score in scores.items()
        }
        for offset, scores in lattice.items()
    }


def disputed(text: str, lattice: Lattice) -> Lattice:
    """The offsets where the network prefers another character."""
    return {at: scores for at, scores in lattice.items() if max(scores.values()) > scores[text[at]]}


def changed_offsets(text: str, match: Match) -> list[int]:
    return [at for at, character in enumerate(match.term, match.start) if character != text[at]]


def _matches(
    text: str, lattice: Lattice, dictionaries: Iterable[Dictionary]
) -> tuple[list[Match], list[Match]]:
    """The terms that `text` holds, and those that other paths through `lattice` would."""
    raw: list[Match] = []
    altered: list[Match] = []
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
        best, *others = heapq.nlargest(settings.candidates, scores, key=scores.__getitem__)
        if scores[best] > settings.max_log_probability:
            pruned[offset] = {best: scores[best]}
        else:
            kept = (c for c in (best, *others, text[offset]) if c in scores)
            least = settings.min_log_probability
            pruned[offset] = {c: scores[c] for c in kept if scores[c] >= least}
    if settings.raw_span_match:
        for match in _matches(text, {}, dictionaries)[0]:
            for offset in range(match.start, match.end):
                pruned.pop(offset, None)
    altered = _matches(text, pruned, dictionaries)[1] if settings.altered_span_match else []
    return pruned, [
        Reward(m.start, m.term, (settings.eta * m.weight,) * len(m.term)) for m in altered
    ]


class TermEvidence:
    """The default rule. It weighs a term by its length, and by the words that it would replace."""

    def __init__(self, alphabet: Alphabet, lexicon: Lexicon, settings: DecoderSettings) -> None:
        self._alphabet = alphabet
        self._lexicon = lexicon
        self._settings = settings

    def worth_asking(self, text: str, match: Match) -> bool:
        least = _WORTH_ASKING * (1 - match.focus / 2)
        return not self._is_everyday(match.term) and self._reward(text, match, least) > 0

    def rescore(
        self, text: str, lattice: Lattice, margin: Margin, dictionaries: Sequence[Dictionary]
    ) -> tuple[Lattice, list[Reward]]:
        """The part of the lattice worth searching, less margins and shields, and its rewards."""
        raw, altered = _matches(text, lattice, dictionaries)
        contenders = {
            match: reward
            for match in (altered if self._settings.altered_span_match else ())
            if (reward := self._contending_reward(text, lattice, match))
        }
        spans = (range(match.start, match.end) for match in contenders)
        lattice = disputed(text, lattice) | {
            offset: lattice[offset] for span in spans for offset in span if offset in lattice
        }
        shields = {
            match: self._shield(text, match)
            for match in (raw if self._settings.raw_span_match else ())
            if not lattice.keys().isdisjoint(range(match.start, match.end))
        }
        costs = {offset: _strongest(shields, offset) for offset in lattice}
        searched = less_margins(lattice, lambda at, c: margin(at, c) + (c != text[at]) * costs[at])
        rewards = []
        for match, reward in contenders.items():
            offsets = changed_offsets(text, match)
            # A term overrides the shorter terms inside it, and doubts about names and quotations.
            outer = {
                other: shield for other, shield in shields.items() if not _inside(other, match)
            }
            for offset in offsets:
                reward += _strongest(shields, offset) - _strongest(outer, offset)
                if not self._is_everyday(match.term):
                    reward += margin(offset, match.term[offset - match.start])
            # Paid at the first change, so that two overlapping terms cannot both claim it.
            gains = tuple(reward * (at == offsets[0]) for at in range(match.start, match.end))
            rewards.append(Reward(match.start, match.term, gains))
        return searched, rewards

    def _contending_reward(self, text: str, lattice: Lattice, match: Match) -> float:
        behind = sum(
            max(lattice[at].values()) - lattice[at][match.term[at - match.start]]
            for at in changed_offsets(text, match)
        )
        return self._reward(text, match, max(0.0, behind + _HOPELESS))

    def _reward(self, text: str, match: Match, least: float) -> float:
        """What spelling the term earns, or 0 if that is under `least`."""
        share, offsets = 1.0, changed_offsets(text, match)
        for offset in offsets:
            seen, meant = text[offset], match.term[offset - match.start]
            if not self._alphabet.sound_alike(seen, meant):
                looks_alike = self._alphabet.look_alike(seen, meant)
                share = min(share, _LOOK_ALIKE_SHARE if looks_alike else _UNLIKE_SHARE)
        if self._is_everyday(match.term):
            # A long list holds them by the thousand, and would pull 对侧 to 对策.
            share *= _EVERYDAY_SHARE * (1 + match.focus)
        share *= match.weight * (1 + _FOCUSED_SHARE * match.focus)
        length = min(len(match.term), _LONG_ENOUGH)
        base = _BASE + _PER_CHARACTER * length + _PER_FURTHER_CHANGE * (len(offsets) - 1)
        if share * (base + _PER_WORD_GAIN * _LARGEST_WORD_GAIN) < least:
            return 0.0  # Spares the segmenting.
        gain = min(self._word_gain(text, match), _LARGEST_WORD_GAIN)
        reward = share * (base + _PER_WORD_GAIN * gain)
        return reward if reward >= least else 0.0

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
        if self._is_everyday(match.term):
            edges = (text[max(0, at - 1) : at + 1] for at in (match.start, match.end))
            straddled = any(len(edge) == 2 and self._is_everyday(edge) for edge in edges)
            shield = _EVERYDAY_SHIELD + _FOCUSED_SHIELD * match.focus
            return 0.0 if straddled else match.weight * shield
        if len(match.term) <= 3 and self._word_gain(text, match) < _CUTS_WORDS:
            return 0.0
        return match.weight * _SHIELD

    def _is_everyday(self, term: str) -> bool:
        """The network knows such a word, and a slip in another word often spells it."""
        return len(term) <= 2 and self._lexicon.log_frequency(term) is not None


def _strongest(shields: dict[Match, float], offset: int) -> float:
    return max((s for match, s in shields.items() if match.start <= offset < match.end), default=0)


def _inside(short: Match, long: Match) -> bool:
    return len(short.term) < len(long.term) and long.start <= short.start and short.end <= long.end
