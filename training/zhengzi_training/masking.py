"""Error-consistent masking (ECSpell's section 3.3): puts errors of one type into a sentence."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_training.confusion import Choices, ConfusionSets

# Context seldom shows which of these is meant, so swapping them would teach guessing.
_INTERCHANGEABLE = ({*"他她它牠祂"}, {*"你您妳"})
_PARTICLE_SLIPS = {
    "的": Choices.of({"得": 3, "地": 1}),
    "地": Choices.of({"的": 5, "得": 1}),
    "得": Choices.of({"的": 5, "地": 1}),
}
_ATTEMPTS = 8
_WHOLE_SENTENCE = 12


@dataclass(frozen=True, kw_only=True)
class MaskingSettings:
    """The shares of sentences by error type, then of sound errors by kind."""

    sound: float = 0.66
    shape: float = 0.10
    random: float = 0.015
    unchanged: float = 0.225
    homophone_span: float = 0.38
    homophone: float = 0.38
    near_sound: float = 0.12
    homophone_run: float = 0.03
    observed: float = 0.22
    observed_character: float = 0.12
    particle: float = 0.1
    characters_per_extra_error: float = 30.0
    most_changed: float = 0.15
    consistent: bool = True
    """False draws a type for each error and changes single characters only, as earlier work did."""


PAPER_MIX = MaskingSettings(
    sound=0.3, shape=0.3, random=0.2, unchanged=0.2, observed=0, observed_character=0, particle=0
)


class _Slot(NamedTuple):
    """A span that could be mistyped, how likely that is, and what it could become."""

    start: int
    weight: float
    choices: Callable[[], Choices]


_Slots = Callable[[Sequence[str]], Iterable[_Slot]]


class ErrorMaker:
    def __init__(
        self,
        alphabet: Alphabet,
        confusion: ConfusionSets,
        settings: MaskingSettings,
        observed: Iterable[tuple[str, str]] = (),
        names: frozenset[str] = frozenset(),
    ) -> None:
        """`observed` holds real (wrong, right) words; `names` are seldom given errors."""
        self._readable = alphabet.pinyin
        self._confusion = confusion
        self._settings = settings
        self._names = names
        mistakes: dict[str, Counter[str]] = defaultdict(Counter)
        slips: dict[str, Counter[str]] = defaultdict(Counter)
        for wrong, right in observed:
            mistakes[right][wrong] += 1
            for typed, meant in zip(wrong, right, strict=True):
                if typed != meant:
                    slips[meant][typed] += 1
        self._observed = {right: Choices.of(wrong) for right, wrong in mistakes.items()}
        # A slip that was met once may belong to its word; one that recurs is a habit.
        self._habits = {
            meant: Choices.of(habits)
            for meant, counts in slips.items()
            if (habits := {typed: count - 1 for typed, count in counts.items() if count > 1})
        }
        sound: dict[_Slots, float] = {
            self._homophones: settings.homophone,
            self._near_sounds: settings.near_sound,
            self._particles: settings.particle,
        }
        if settings.consistent:
            sound[self._homophone_spans] = settings.homophone_span
            sound[self._homophone_runs] = settings.homophone_run
            sound[self._observed_words] = settings.observed
            sound[self._observed_characters] = settings.observed_character
        self._types: list[Mapping[_Slots, float]] = [
            sound,
            {self._look_alikes: 1},
            {self._any_characters: 1},
        ]
        self._type_shares = [settings.sound, settings.shape, settings.random]

    def corrupt(self, words: Sequence[str], rng: random.Random) -> str:
        """A sentence as long as `words` joined, with at most `most_changed` of it changed.

        One error is always allowed, or short queries would never get any.
        """
        settings = self._settings
        right = "".join(words)
        # Were fragments as often wrong as sentences, the network would learn to distrust them.
        if rng.random() >= (1 - settings.unchanged) * min(1, len(right) / _WHOLE_SENTENCE):
            return right
        wanted = 1 + sum(rng.random() < 1 / settings.characters_per_extra_error for _ in right)
        allowance = max(1, int(settings.most_changed * len(right)))
        kinds = rng.choices(self._types, self._type_shares)[0]
        text = right
        for _ in range(wanted + _ATTEMPTS):
            if not settings.consistent:
                kinds = rng.choices(self._types, self._type_shares)[0]
            slots = list(rng.choices(list(kinds), list(kinds.values()))[0](words))
            if not any(slot.weight for slot in slots):
                continue
            slot = rng.choices(slots, [slot.weight for slot in slots])[0]
            wrong = slot.choices().draw(rng) or ""
            span = slice(slot.start, slot.start + len(wrong))
            changes = [{a, b} for a, b in zip(wrong, right[span], strict=True) if a != b]
            if (
                0 < len(changes) <= allowance
                and text[span] == right[span]
                and not any(change <= alike for change in changes for alike in _INTERCHANGEABLE)
            ):
                text = text[: span.start] + wrong + text[span.stop :]
                allowance -= len(changes)
                wanted -= 1
                if not wanted or not allowance:
                    break
        return text

    def _words(self, words: Sequence[str]) -> Iterable[tuple[int, str, float]]:
        """Each Han word's start and weight. Rarer words teach more; unknown ones, nothing."""
        for start, word in zip(accumulate(map(len, words), initial=0), words, strict=False):
            if all(character in self._readable for character in word):
                count = self._confusion.counts[word]
                guessable = count and word not in self._names
                yield start, word, (count + 300) ** -0.15 * (1 if guessable else 0.15)

    def _characters(
        self, words: Sequence[str], choices: Callable[[str, str], Choices]
    ) -> Iterable[_Slot]:
        for start, word, weight in self._words(words):
            for index, spelt in enumerate(zip(word, self._confusion.spell(word), strict=True)):
                yield _Slot(start + index, weight / len(word) ** 0.5, partial(choices, *spelt))

    def _homophones(self, words: Sequence[str]) -> Iterable[_Slot]:
        return self._characters(words, self._confusion.homophones)

    def _near_sounds(self, words: Sequence[str]) -> Iterable[_Slot]:
        return self._characters(words, self._confusion.near_sounds)

    def _particles(self, words: Sequence[str]) -> Iterable[_Slot]:
        """的 is so common that only its place after a lone character, often a verb, counts."""
        lone_end = -1
        for start, word, _ in self._words(words):
            if word in ("地", "得") or (word == "的" and start == lone_end):
                yield _Slot(start, 1, partial(_PARTICLE_SLIPS.__getitem__, word))
            elif len(word) == 2 and word[1] == "得":
                yield _Slot(start + 1, 0.2, partial(_PARTICLE_SLIPS.__getitem__, "得"))
            lone_end = start + 1 if len(word) == 1 else -1

    def _look_alikes(self, words: Sequence[str]) -> Iterable[_Slot]:
        return self._characters(words, lambda character, _: self._confusion.look_alikes(character))

    def _any_characters(self, words: Sequence[str]) -> Iterable[_Slot]:
        return self._characters(words, lambda *_: self._confusion.any_character)

    def _spans(self, words: Sequence[str]) -> Iterable[tuple[int, str, float]]:
        """Words, two-character parts of longer words, and lone characters with their neighbour."""
        previous_end, previous = -1, ""
        for start, word, weight in self._words(words):
            if len(word) > 1:
                yield start, word, weight
            if len(word) > 2:
                for index in range(len(word) - 1):
                    yield start + index, word[index : index + 2], weight / 2
            if previous_end == start and 1 in (len(word), len(previous)):
                yield start - 1, previous[-1] + word[0], weight / (len(word) + len(previous))
            previous_end, previous = start + len(word), word

    def _homophone_spans(self, words: Sequence[str]) -> Iterable[_Slot]:
        for start, span, weight in self._spans(words):
            rivals = self._confusion.homophone_spans
            yield _Slot(start, weight * rivals(span).total ** 0.4, partial(rivals, span))

    def _homophone_runs(self, words: Sequence[str]) -> Iterable[_Slot]:
        for start, span, weight in self._spans(words):
            if len(span) == 2:
                yield _Slot(start, weight, partial(self._confusion.homophone_pairs, span))

    def _observed_words(self, words: Sequence[str]) -> Iterable[_Slot]:
        for start, word, weight in self._words(words):
            if word in self._observed:
                choices = partial(self._observed.__getitem__, word)
                yield _Slot(start, weight**3 * choices().total, choices)

    def _observed_characters(self, words: Sequence[str]) -> Iterable[_Slot]:
        for start, word, weight in self._words(words):
            for offset, character in enumerate(word, start):
                if character in self._habits:
                    choices = partial(self._habits.__getitem__, character)
                    yield _Slot(offset, weight**3 * choices().total ** 0.8, choices)
