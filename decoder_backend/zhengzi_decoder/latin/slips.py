"""Naming the slips that turn a word into its misspelling."""

from collections.abc import Iterator
from itertools import permutations

from rapidfuzz.distance import OSA

from zhengzi_decoder.latin.morphology import shared_start

SPELLING_SLIPS = frozenset(
    {"doubled", "omitted_double", "omitted_vowel", "replaced_vowel", "swapped"}
)
"""The kinds that leave a word sounding or looking nearly the same."""

_VOWELS = "aeiouy"
_KEYS = {
    letter: (row, column + row / 2)
    for row, letters in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, letter in enumerate(letters)
}
_ADJACENT_KEYS = {
    (a, b)
    for a, b in permutations(_KEYS, 2)
    if abs(_KEYS[a][0] - _KEYS[b][0]) <= 1 and abs(_KEYS[a][1] - _KEYS[b][1]) <= 1
}
_SOUND_ALIKE = {
    pair
    for group in ("ckq", "csz", "cst", "sxz", "dt", "bp", "fv", "gj", "mn", "lr")
    for pair in permutations(group, 2)
}


def _around(word: str, place: int) -> str:
    return word[max(place - 1, 0) : place] + word[place + 1 : place + 2]


def _omission(meant: str, place: int) -> str:
    if meant[place] in _around(meant, place):
        return "omitted_double"
    return "omitted_vowel" if meant[place] in _VOWELS else "omitted_consonant"


def _insertion(typed: str, place: int) -> str:
    letter, around = typed[place], _around(typed, place)
    if letter in around:
        return "doubled"
    if letter in _VOWELS:
        return "inserted_vowel"
    nearby = letter in typed[max(place - 2, 0) : place] + typed[place + 1 : place + 3]
    if nearby or any((letter, other) in _ADJACENT_KEYS for other in around):
        return "inserted_nearby"
    return "inserted_other"


def _substitution(meant: str, typed: str) -> str:
    if meant in _VOWELS and typed in _VOWELS:
        return "replaced_vowel"
    if (meant, typed) in _SOUND_ALIKE:
        return "replaced_by_sound"
    return "replaced_by_key" if (meant, typed) in _ADJACENT_KEYS else "replaced_other"


def _first_slips(meant: str, typed: str) -> Iterator[tuple[str, str]]:
    """Each slip that could explain the first difference, and `meant` with that slip made."""
    place = shared_start(meant, typed)
    done, rest, seen = meant[:place], meant[place:], typed[place:]
    if len(rest) > 1 and rest[1::-1] == seen[:2]:
        yield "swapped", done + seen[:2] + rest[2:]
    if rest:
        yield _omission(meant, place), done + rest[1:]
    if seen:
        yield _insertion(typed, place), done + seen[0] + rest
    if rest and seen:
        yield _substitution(rest[0], seen[0]), done + seen[0] + rest[1:]


def slips(meant: str, typed: str) -> Iterator[str]:
    """The kinds of slip on a shortest way from `meant` to `typed`."""
    while meant != typed:
        kind, meant = min(_first_slips(meant, typed), key=lambda slip: OSA.distance(slip[1], typed))
        yield kind
