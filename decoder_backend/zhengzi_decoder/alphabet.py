"""The characters that the network knows, and how each sounds and looks."""

import json
import re
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
PADDING, UNKNOWN, START, END, MASK = range(len(SPECIAL_TOKENS))
FIRST_HAN = len(SPECIAL_TOKENS)

_SYLLABLE = re.compile(r"([zcs]h|[bpmfdtnlgkhjqxrzcsyw](?=[aeiouv])|)([a-z]*)(\d?)")
_FUZZY_INITIALS = {"zh": "z", "ch": "c", "sh": "s", "n": "l"}
# Later look-alikes only hint to the network; they are too faint to call two characters alike.
_CLEAR_LOOK_ALIKES = 16


def is_han(character: str) -> bool:
    return (
        "\u4e00" <= character <= "\u9fff"
        or "\u3400" <= character <= "\u4dbf"
        or "\U00020000" <= character <= "\U000323af"
    )


def split_syllable(syllable: str) -> tuple[str, str, str]:
    """The initial, final and tone of pinyin such as `zhong1`. Any of them may be empty."""
    parts = _SYLLABLE.fullmatch(syllable)
    if parts is None:
        raise ValueError(f"not pinyin: {syllable!r}")
    return parts[1], parts[2], parts[3]


def toneless(syllable: str) -> str:
    return syllable.rstrip("12345")


@cache
def fuzzy(syllable: str) -> str:
    """Toneless pinyin with the sounds that many speakers merge (zh/z, n/l, -ng/-n) folded."""
    initial, final, _ = split_syllable(syllable)
    return _FUZZY_INITIALS.get(initial, initial) + re.sub("(?<=[aei])ng$", "n", final)


@dataclass(frozen=True, kw_only=True)
class Alphabet:
    han: str
    """The Simplified characters that the network can replace and write, commonest first."""
    others: list[str]
    """Tokens that only give context: punctuation, Latin words, numbers, other scripts."""
    pinyin: dict[str, dict[str, float]]
    """Each character's toned readings, commonest first, with weights of at most 1."""
    phrases: dict[str, str]
    """Space-separated readings of the words in which a character has a less common one."""
    shapes: dict[str, str]
    """Each character's look-alikes, closest first."""
    slips: dict[str, int] = field(default_factory=dict)
    """How often labelled pairs showed one character for another, by the typed and the meant."""

    @classmethod
    def load(cls, path: Path) -> "Alphabet":
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        text = json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))
        path.write_text(text, encoding="utf-8")

    @cached_property
    def tokens(self) -> list[str]:
        """Every token by id. The first `classes` of them are also the output layer's classes."""
        return [*SPECIAL_TOKENS, *self.han, *self.others]

    @property
    def classes(self) -> int:
        return FIRST_HAN + len(self.han)

    @cached_property
    def token_ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}

    @cached_property
    def syllable_ids(self) -> dict[str, int]:
        """An id for every toned syllable; 0 stands for no reading."""
        syllables = sorted({reading for readings in self.pinyin.values() for reading in readings})
        return {syllable: index for index, syllable in enumerate(["", *syllables])}

    @cached_property
    def usual_syllables(self) -> list[int]:
        """The id of each token's commonest reading."""
        return [self.syllable_ids[next(iter(self.pinyin.get(t, [""])))] for t in self.tokens]

    @cached_property
    def _toneless_readings(self) -> dict[str, tuple[str, ...]]:
        return {
            character: tuple(dict.fromkeys(map(toneless, readings)))
            for character, readings in self.pinyin.items()
        }

    def readings(self, character: str) -> tuple[str, ...]:
        """Toneless pinyin, commonest first."""
        return self._toneless_readings.get(character, ())

    def look_alikes(self, character: str) -> str:
        return self.shapes.get(character, "")[:_CLEAR_LOOK_ALIKES]

    def sound_alike(self, first: str, second: str) -> bool:
        sounds = set(map(fuzzy, self.readings(first)))
        return not sounds.isdisjoint(map(fuzzy, self.readings(second)))

    def look_alike(self, first: str, second: str) -> bool:
        return second in self.look_alikes(first) or first in self.look_alikes(second)
