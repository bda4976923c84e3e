"""Differences between two spellings that a writer makes on purpose."""

import re

_BRITISH = re.compile(
    r"a(?=emi[ac]|etiol|esth)|(?<=h)a(?=em)|(?<=p)a(?=ed)|(?<=[cfn])a(?=ec)"
    r"|o(?=eb|edem|esoph|estr)|(?<=rh|pn)o(?=e)|(?<=o)u(?=r(?:s|ed|ing|al|less)?$)"
    r"|(?<=[iy])s(?=(?:e[ds]?|ing|ations?)$)"
)
_SHORT_PREFIXES = {"a", "an", "de", "im", "in", "ir", "re", "un"}
_OPPOSED_PREFIXES = (
    ("hyper", "hypo"),
    ("micro", "macro"),
    ("inter", "intra", "infra", "extra"),
    ("endo", "exo", "ecto"),
    ("homo", "hemi"),
    ("pre", "peri", "post"),
    ("ab", "ad"),
)
_SHORT_WORDS = {"an", "as", "at", "by", "if", "in", "is", "no", "of", "on", "or", "to"}
_ENDINGS = {
    "",
    "s",
    "es",
    "a",
    "ae",
    "e",
    "i",
    "is",
    "us",
    "um",
    "m",
    "d",
    "ed",
    "al",
    "l",
    "ic",
    "c",
    "y",
    "ly",
}
_LATIN_ENDINGS = ("i", "ae", "ense", "ensis", "um", "us", "ans", "ens", "is", "ica", "are")
# Stems by which International Nonproprietary Names mark a drug's class.
_DRUG_NAME = re.compile(
    r"^(cef|ceph|sulfa)|(cillin|cycline|m[yi]cin|acin|penem|bactam|zole|fungin|planin|vancin|zolid"
    r"|vir|vudine|prim|quine|mab|nib|platin|rubicin|taxel|olol|pril|sartan|statin|dipine|parin"
    r"|xaban|azepam|azolam|azine|apine|oxetine|amine|idine|caine|s?olone|sone|gliptin|flozin"
    r"|semide|thiazide|setron|triptan|dronate|profen)$"
)


def shared_start(word: str, other: str) -> int:
    """How many letters the two have in common before they first differ."""
    differences = (place for place, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(differences, min(len(word), len(other)))


def american(word: str) -> str:
    """The American form of a British spelling; any other word as it is."""
    return _BRITISH.sub(lambda found: "z" if found[0] == "s" else "", word)


def says_more_than(word: str, other: str) -> bool:
    """Whether replacing `word` with `other` would lose a negation, a contrast or a whole word."""
    if word.endswith(other) and (prefix := word.removesuffix(other)) != other[0]:
        return len(prefix) > 2 or prefix in _SHORT_PREFIXES | _SHORT_WORDS
    if word.startswith(other):
        return len(word) > len(other) + 2 or word.removeprefix(other) in _SHORT_WORDS
    return any(
        other == opposite + word.removeprefix(prefix)
        for group in _OPPOSED_PREFIXES
        for prefix in group
        if word.startswith(prefix)
        for opposite in group
    )


def is_shortening(word: str, other: str) -> bool:
    """As "cipro" and "susceptib" are."""
    return other.startswith(word) and len(other) > len(word) + 1


def is_drug_name(word: str) -> bool:
    return bool(_DRUG_NAME.search(word))


def is_inflection(word: str, other: str) -> bool:
    stem = shared_start(word, other)
    return word[stem:] in _ENDINGS and other[stem:] in _ENDINGS


def has_latin_ending(word: str) -> bool:
    return word.endswith(_LATIN_ENDINGS)
