"""Where the network is known to be too bold, and how much more evidence a change needs there."""

import re
from functools import cached_property
from itertools import accumulate

from zhengzi_decoder.lexicon import Lexicon
from zhengzi_decoder.names import Name, find_names, is_everyday_word, may_be_in_name

# In nats.
FORBIDDEN = 100.0
_NAME_MARGIN, _UNCUED_NAME_MARGIN = 8.0, 3.5
_CLASSICAL_MARGIN = 9.0

_PRONOUNS = {pronoun: group for group in ("他她它牠祂", "你妳您") for pronoun in group}
_ANTECEDENTS = {
    "她": re.compile("[妈母姐妹女妻婆姑姨奶娘嫂媳妇婶]|太太|夫人"),
    "他": re.compile("[爸父哥弟兄男爷叔舅伯婿]|丈夫|先生|儿子|老公"),
}
_QUOTED = re.compile(r'[“「『‘"]([^“”「」『』‘’"]{4,})[”」』’"]')
_CLAUSE = re.compile(r"\w+")
_MODERN = re.compile("[的了们这吗呢吧啊很]|[A-Za-z0-9]")
_CLASSICAL_WORD = re.compile(r"[之乎者矣焉哉曰兮而其吾汝尔何亦乃岂莫勿弗]|也\b")
_CLASSICAL_CLAUSE = re.compile("[曰兮]|[矣焉哉]$|(?<![似几在合近乎])乎$|者.*也$")
_CITATION = re.compile(
    r"(?:诗|古[人语训文话]|名[言句]|文言|[孔孟老庄荀]子|》[里中])\w{0,4}[：，]?$|[曰云]：?$"
)
# Japanese and written Cantonese share the characters and not the spelling.
_OTHER_LANGUAGE = re.compile("[\u3041-\u3096佢哋唔嘅咗喺嚟冇啲嘢嗰咁]")
_VERSE = re.compile(r"(\w{5}[，、；？]\w{5}|\w{7}[，、；？]\w{7})\W?")
_SHORTEST_IDIOM, _LONGEST_IDIOM = 4, 8


class Caution:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text = text
        self._lexicon = lexicon
        self._near_name: dict[int, bool] = {}

    def margin(self, offset: int, character: str) -> float:
        """What to take off the log-probability of writing `character` at `offset`."""
        if self._is_other_language:
            return FORBIDDEN
        seen = self._text[offset]
        if character in _PRONOUNS.get(seen, ""):
            return 0.0 if self._has_antecedent(offset, character) else FORBIDDEN
        changed = self._text[:offset] + character + self._text[offset + 1 :]
        for start, end, cued in self._names_near(offset):
            # 高性 only looks like a name until it is spelt 高兴.
            if start <= offset < end and not (
                self._repairs_phrase(offset, changed, max(3, end - start))
                or (
                    offset < start + 2
                    and is_everyday_word(changed[start : start + 2], self._lexicon)
                )
                or (
                    offset == start
                    and is_everyday_word(changed[start - 1 : start + 1], self._lexicon)
                )
            ):
                return _NAME_MARGIN if cued else _UNCUED_NAME_MARGIN
        for start, end in self._classical:
            if start <= offset < end and not self._repairs_phrase(offset, changed, _SHORTEST_IDIOM):
                return _CLASSICAL_MARGIN
        return 0.0

    def _has_antecedent(self, offset: int, pronoun: str) -> bool:
        """Only a person named earlier is evidence; an occupation or a hobby is a stereotype."""
        before = self._text[:offset]
        fitting = {word for word, cue in _ANTECEDENTS.items() if cue.search(before)}
        plural = self._text.startswith("们", offset + 1)
        return fitting == {pronoun} and not plural

    def _repairs_phrase(self, offset: int, changed: str, shortest: int) -> bool:
        """Whether the change repairs a well-known name or idiom, which is a real typo after all."""
        frequency = self._lexicon.log_frequency
        return any(
            frequency(changed[start : start + length]) is not None
            and frequency(self._text[start : start + length]) is None
            for length in range(shortest, _LONGEST_IDIOM + 1)
            for start in range(max(0, offset - length + 1), min(offset, len(changed) - length) + 1)
        )

    def _has_classical_word(self, text: str) -> bool:
        """One that stands alone, unlike the 而 of 而且 or the 者 of 作者."""
        return any(
            not is_everyday_word(text[found.start() - 1 : found.end()], self._lexicon)
            and not is_everyday_word(text[found.start() : found.end() + 1], self._lexicon)
            for found in _CLASSICAL_WORD.finditer(text)
        )

    def _names_near(self, offset: int) -> list[Name]:
        if offset not in self._near_name:
            self._near_name[offset] = may_be_in_name(self._text, offset)
        return self._names if self._near_name[offset] else []

    @cached_property
    def _is_other_language(self) -> bool:
        return len(_OTHER_LANGUAGE.findall(self._text)) > 2

    @cached_property
    def _names(self) -> list[Name]:
        boundaries = set(accumulate(map(len, self._lexicon.segment(self._text)), initial=0))
        return find_names(self._text, boundaries, self._lexicon)

    @cached_property
    def _classical(self) -> list[tuple[int, int]]:
        text = self._text
        spans = [
            quoted.span()
            for quoted in _QUOTED.finditer(text)
            if not _MODERN.search(quoted[1])
            and (
                self._has_classical_word(quoted[1])
                or _VERSE.fullmatch(quoted[1])
                or _CITATION.search(text, 0, quoted.start())
            )
        ]
        clauses = [clause for clause in _CLAUSE.finditer(text) if not _MODERN.search(clause[0])]
        if any(_CLASSICAL_CLAUSE.search(clause[0]) for clause in clauses):
            spans += [clause.span() for clause in clauses if self._has_classical_word(clause[0])]
        return spans
