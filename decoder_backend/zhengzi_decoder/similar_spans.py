"""Finds the spans of a text that sound or look like a term, in time independent of the term count.

A term is indexed by the sound of its whole and of each half. A span that shares one of these is
then compared with the term character by character. Everything runs on arrays, for many sentences
at once, so a large dictionary stays small and a request's own terms are cheap to index.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zhengzi_decoder.alphabet import Alphabet, fuzzy

_CODE_POINTS = 0x110000
_READINGS = 2
_LONGEST_SEED = 7
# Bounds the work at a seed that countless terms share, such as 有限公司.
_TERMS_PER_SEED = 48
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SEPARATOR = "\n"
# A term this long may differ in one character that is like it in no listed way.
_LONG_TERM = 4

Array = NDArray[Any]


class Likeness:
    """An alphabet's sounds and shapes, as arrays over code points."""

    _latest: "Likeness | None" = None

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        # A character without a reading sounds only like itself.
        self.sounds = np.tile(np.arange(_CODE_POINTS, dtype=np.uint32), (_READINGS, 1))
        ids: dict[str, int] = {}
        for character in alphabet.pinyin:
            sounds = [
                ids.setdefault(fuzzy(reading), _CODE_POINTS + len(ids))
                for reading in alphabet.readings(character)[:_READINGS]
            ]
            if sounds:
                self.sounds[:, ord(character)] = sounds[0], sounds[-1]
        look_alikes = [alphabet.look_alikes(character) for character in alphabet.shapes]
        first = np.repeat(_codes("".join(alphabet.shapes)), list(map(len, look_alikes)))
        second = _codes("".join(look_alikes))
        self._shapes = np.sort(np.append(_pair_keys(first, second), np.uint64(2**63)))

    @classmethod
    def of(cls, alphabet: Alphabet) -> "Likeness":
        """Built once, not for every request's terms."""
        latest = cls._latest
        if latest is None or latest.alphabet is not alphabet:
            latest = cls._latest = cls(alphabet)
        return latest

    def alike(self, first: Array, second: Array) -> Array:
        """Which pairs of code points share a sound or look alike."""
        keys = _pair_keys(first, second)
        alike: Array = self._shapes[np.searchsorted(self._shapes, keys)] == keys
        others = self.sounds[:, second]
        for sounds in self.sounds[:, first]:
            alike |= (sounds == others).any(axis=0)
        return alike


class SimilarSpans:
    def __init__(self, terms: Sequence[str], likeness: Likeness) -> None:
        self._likeness = likeness
        self._codes = _codes("".join(terms))
        self._lengths = np.fromiter(map(len, terms), np.int32, len(terms))
        self._starts = np.cumsum(self._lengths, dtype=np.int32) - self._lengths
        self._longest_seed = min(int(self._lengths.max(initial=0)), _LONGEST_SEED)
        keys, owners, places = self._seeds()
        order = np.argsort(keys, kind="stable")
        keys, self._owners, self._places = keys[order], owners[order], places[order]
        del order, owners, places
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))[: len(keys)]
        self._keys = np.append(keys[firsts], np.iinfo(np.uint64).max)
        self._bounds = np.append(firsts, len(keys)).astype(np.int32)

    def _seeds(self) -> tuple[Array, Array, Array]:
        """Each seed's hash, its term, and its offset in the term."""
        indices = np.flatnonzero(self._lengths > 1).astype(np.int32)
        lengths = self._lengths[indices]
        halves = lengths // 2
        # Wholes come first, so they are the last that a crowded seed leaves out.
        owners = np.tile(indices, 3)
        places = np.concatenate([0 * halves, 0 * halves, halves])
        sizes = np.minimum(np.concatenate([lengths, halves, lengths - halves]), _LONGEST_SEED)
        starts = self._starts[owners] + places
        keys = np.zeros(len(owners), np.uint64)
        for size, hashes in enumerate(self._hashes(self._codes), 1):
            chosen = sizes == size
            keys[chosen] = hashes[starts[chosen]]
        return keys, owners, places

    def find(self, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        """For each text, the start and the term's index of every similar but unequal span."""
        found: list[list[tuple[int, int]]] = [[] for _ in texts]
        if not self._longest_seed:
            return found
        codes = _codes(_SEPARATOR.join(texts))
        starts, terms = self._seeded(codes)
        if len(starts):
            similar = self._similar(codes, starts, terms)
            bounds = np.cumsum([0, *(len(text) + len(_SEPARATOR) for text in texts)])
            starts, terms = starts[similar], terms[similar]
            rows = np.searchsorted(bounds, starts, side="right") - 1
            spans = zip(
                rows.tolist(), (starts - bounds[rows]).tolist(), terms.tolist(), strict=True
            )
            for row, start, term in sorted(set(spans)):
                found[row].append((start, term))
        return found

    def _hashes(self, codes: Array) -> Iterator[Array]:
        """A hash of the seed at each offset, for seeds of 1, 2, 3... characters."""
        # Too many terms share one syllable, so a seed of one character is the character itself.
        yield codes.astype(np.uint64)
        sounds = self._likeness.sounds[0][codes]
        hashes = sounds.astype(np.uint64)
        for size in range(1, self._longest_seed):
            hashes = hashes[:-1] * _MULTIPLIER
            hashes += sounds[size:]
            yield hashes

    def _seeded(self, codes: Array) -> tuple[Array, Array]:
        """The starts and terms of the spans that share a seed with a term."""
        hashes = list(self._hashes(codes))
        keys = np.concatenate(hashes)
        offsets = np.concatenate([np.arange(len(row)) for row in hashes])
        slots = np.searchsorted(self._keys, keys)
        hits = self._keys[slots] == keys
        slots = slots[hits]
        firsts = self._bounds[slots]
        counts = np.minimum(self._bounds[slots + 1] - firsts, _TERMS_PER_SEED)
        seeds = _ranges(firsts, counts)
        starts = np.repeat(offsets[hits], counts) - self._places[seeds]
        terms = self._owners[seeds]
        fits = (starts >= 0) & (starts + self._lengths[terms] <= len(codes))
        return starts[fits], terms[fits]

    def _similar(self, codes: Array, starts: Array, terms: Array) -> Array:
        lengths = self._lengths[terms]
        seen = codes[_ranges(starts, lengths)]
        meant = self._codes[_ranges(self._starts[terms], lengths)]
        differs = seen != meant
        spans = np.repeat(np.arange(len(terms)), lengths)[differs]
        seen, meant = seen[differs], meant[differs]

        def count(marked: Array | slice) -> Array:
            return np.bincount(spans[marked], minlength=len(terms))

        changes = count(slice(None))
        unlike = count(~self._likeness.alike(seen, meant))
        similar: Array = (
            (changes > 0)
            & (unlike <= ((lengths >= _LONG_TERM) & (2 * changes <= lengths)))
            & (count(~(_is_han(seen) & _is_han(meant))) == 0)
        )
        return similar


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _is_han(codes: Array) -> Array:
    return ((codes >= 0x3400) & (codes <= 0x9FFF)) | (codes >= 0x20000)


def _pair_keys(first: Array, second: Array) -> Array:
    smaller = np.minimum(first, second).astype(np.uint64)
    keys: Array = smaller * np.uint64(_CODE_POINTS) + np.maximum(first, second)
    return keys


def _ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of each `range(start, start + length)`."""
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    ranges: Array = shifts + np.arange(len(shifts))
    return ranges
