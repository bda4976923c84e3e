"""What a caller may choose for one request."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from zhengzi import limits
from zhengzi.errors import InputTooLargeError, InvalidInputError

Similarity = Literal["any", "sound", "shape"]
SIMILARITIES: tuple[Similarity, ...] = get_args(Similarity)


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    dictionaries: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    min_confidence: float | None = None
    similarity: Similarity = "any"
    latin: bool = False


OPTION_NAMES = tuple(field.name for field in fields(Options))


def checked_options(values: Mapping[str, Any]) -> Options:
    """Options from a caller's `values`, in which None asks for the default."""
    for name in values:
        if name not in OPTION_NAMES:
            raise InvalidInputError(
                f"unknown option {name[:40]!r}; the options are {', '.join(OPTION_NAMES)}"
            )
    given = {name: value for name, value in values.items() if value is not None}
    confidence = given.get("min_confidence", 0)
    is_number = isinstance(confidence, int | float) and not isinstance(confidence, bool)
    if not (is_number and 0 <= confidence <= 1):
        raise InvalidInputError("min_confidence must be a number from 0 to 1")
    if given.get("similarity", "any") not in SIMILARITIES:
        raise InvalidInputError(f"similarity must be one of {', '.join(SIMILARITIES)}")
    if not isinstance(given.get("latin", False), bool):
        raise InvalidInputError("latin must be true or false")
    given["dictionaries"] = _checked_strings(
        given, "dictionaries", limits.MAX_DICTIONARIES, limits.MAX_DICTIONARY_NAME_CHARACTERS
    )
    terms = _checked_strings(given, "terms", limits.MAX_TERMS, limits.MAX_TERM_CHARACTERS)
    # Terms are often the lines of a file, line ends and blank rows included.
    given["terms"] = tuple(filter(None, map(str.strip, terms)))
    return Options(**given)


def _checked_strings(
    given: Mapping[str, Any], name: str, most: int, longest: int
) -> tuple[str, ...]:
    strings = given.get(name, ())
    if not isinstance(strings, list | tuple):
        raise InvalidInputError(f"{name} must be a list of strings")
    if len(strings) > most:
        raise InputTooLargeError(f"{len(strings):,} {name} in one request; the limit is {most:,}")
    try:
        "".join(strings).encode()
    except TypeError:
        raise InvalidInputError(f"{name} must be a list of strings") from None
    except UnicodeEncodeError:
        raise InvalidInputError(f"one of the {name} is not valid UTF-8") from None
    if max(map(len, strings), default=0) > longest:
        raise InputTooLargeError(f"one of the {name} is over the limit of {longest} characters")
    return tuple(strings)
