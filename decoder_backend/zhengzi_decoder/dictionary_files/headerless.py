"""Word lists with no header, where each row shows by itself what its cells are.

A pair rewrites text whatever the model thinks, so two words side by side make one only on
evidence: read as a pair, a glossary's row would replace a term with its category.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import islice, repeat

from zhengzi_decoder.dictionary_files.report import MAX_TERM_CHARACTERS, Report
from zhengzi_decoder.tables import split_rows

_SAMPLE_ROWS = 1000
_LEAST_LATIN_LIKENESS = 0.7

_HAN = re.compile("[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = re.compile(r"[\d.,+-]+([eE][+-]?\d+)?")
_PINYIN_OR_TAG = re.compile(r"[a-z'üà-ǜ][a-z1-5:'üà-ǜ]*")
_STRAY_CSV_ROW = re.compile(r"[\u4e00-\u9fff]+(,[\u4e00-\u9fff]+)+")
_ARROW = re.compile(r"--?>|==?>|→")
_LIST_MARKER = re.compile(r"^(?:[-*•]\s+|\d+[.、)）]\s+|\d+[.、)）](?=[\u4e00-\u9fff]))")
_JIEBA_ENDING = re.compile(r"\s\d+(\s[a-z]+)?$")

_IGNORED = "frequencies, pinyin and other annotations; a weight needs a column headed weight"
_AMBIGUOUS = (
    "several words that do not look like a misspelling and its correction; put one term on a "
    "line, write wrong -> right, or add a header row such as wrong,right or term,note"
)


def read_headerless(lines: list[str], separator: str, report: Report) -> None:
    """Add plain, THUOCL, jieba, word-and-pinyin and pycorrector rows to `report`."""
    first_lines = list(islice(filter(None, lines), _SAMPLE_ROWS))
    counted = 2 * sum(bool(_JIEBA_ENDING.search(line)) for line in first_lines) > len(first_lines)
    lines = _without_unknown_header(lines, separator, report)
    # A line inside a quoted cell is not a row, however simple it looks.
    if not any(line.count('"') % 2 for line in lines if '"' in line):
        lines = _take_simple_rows(lines, separator, report)

    rows = (cells for _, cells in split_rows(lines, separator))
    several = (cells for cells in rows if len(cells) > 1 or len(cells[0].split()) > 1)
    # A full-width comma may as well be the middle of a proverb.
    has_pairs = separator != "，" and _mostly_misspellings(islice(several, _SAMPLE_ROWS))

    for number, cells in split_rows(lines, separator):
        sides = _ARROW.split(" ".join(cells))
        if len(sides) == 2 and (sides[0].endswith(" ") or _HAN.search(sides[0] + sides[1])):
            report.add_pair(number, _LIST_MARKER.sub("", sides[0]).strip(), sides[1].strip())
            continue
        words = _words(cells, has_pairs, counted)
        if len(words) == 1 and (separator == "," or not _STRAY_CSV_ROW.fullmatch(words[0])):
            report.add_term(number, words[0])
        elif len(words) == 2 and has_pairs:
            report.add_pair(number, *words)
        else:
            report.skip(number, _AMBIGUOUS if words else "a word is missing", " ".join(cells))
            continue
        if " ".join(words) != " ".join(filter(None, cells)):
            report.notes.add(_IGNORED)


def _without_unknown_header(lines: list[str], separator: str, report: Report) -> list[str]:
    """药品名称,药品数量 above rows of a word and a number only looks like a pair."""
    rows = islice(split_rows(lines, separator), _SAMPLE_ROWS)
    table = [
        (number, sum(bool(_HAN.search(cell)) for cell in cells))
        for number, cells in rows
        if sum(map(bool, cells)) > 1
    ]
    if len(table) > 1 and table[0][1] > 1 and all(chinese < 2 for _, chinese in table[1:]):
        number = table[0][0]
        report.skip(number, _AMBIGUOUS, lines[number - 1])
        return [*lines[: number - 1], "", *lines[number:]]
    return lines


def _take_simple_rows(lines: list[str], separator: str, report: Report) -> list[str]:
    """A fast path for nearly every row of a large list. Returns `lines` with those rows blank."""
    simple = re.compile(
        rf"""([\u4e00-\u9fff]{{1,{MAX_TERM_CHARACTERS}}})(?:[ {separator}]+(?:\d+|[a-z]+))*[ ]*
        |([^\W\d_]\w{{0,{MAX_TERM_CHARACTERS - 1}}})(?:[ ]*[{separator}][ ]*\d+)?""",
        re.VERBOSE,
    )
    terms, others = [], []
    for line in lines:
        if match := simple.fullmatch(line):
            terms.append(match[1] or match[2])
        others.append("" if match else line)
    if sum(map(len, terms)) + sum(map(len, others)) < sum(map(len, map(str.rstrip, lines))):
        report.notes.add(_IGNORED)
    report.entries.terms.update(zip(terms, repeat(1.0)))
    report.repeats += len(terms) - len(report.entries.terms)
    return others


def _words(cells: list[str], has_pairs: bool, counted: bool) -> list[str]:
    """The row without its annotations: a term, a pair, or more than can be told apart."""
    cells = [cell for cell in cells if cell]
    spaced = len(cells) == 1
    if spaced:
        cells = _LIST_MARKER.sub("", cells[0]).rstrip(",;，；、").split()
    words = _lettered(cells)
    chinese = [word for word in words if _HAN.search(word)]
    if len(chinese) > 1:
        return chinese
    if has_pairs and len(words) == 2 and _resemble(*words):
        return words
    if spaced and words:
        return [_spaced_term(cells, chinese, counted)]
    return chinese or words[:1]


def _spaced_term(tokens: list[str], chinese: list[str], counted: bool) -> str:
    """Spaces both set off annotations (云计算 5 n) and lie within terms (华为 Mate 60)."""
    if chinese:
        at = tokens.index(chinese[0])
        if at == 1 and "'" in tokens[0]:
            return chinese[0]
        if all(_NUMBER.fullmatch(t) or _PINYIN_OR_TAG.fullmatch(t) for t in tokens[at + 1 :]):
            return " ".join(tokens[: at + 1])
    line = " ".join(tokens)
    ending = _JIEBA_ENDING.search(line)
    return line[: ending.start()] if ending and (counted or ending[1]) else line


def _mostly_misspellings(rows: Iterable[list[str]]) -> bool:
    """Whether at least half of the rows with two words hold two spellings of one."""
    votes = []
    for cells in rows:
        spaced = sum(map(bool, cells)) == 1
        words = _lettered(" ".join(cells).split() if spaced else cells)
        chinese = sum(bool(_HAN.search(word)) for word in words[:2])
        # "Gorilla gorilla" is one term, and a word beside its pinyin says nothing either way.
        if len(words) < 2 or (spaced and not chinese) or _ARROW.search(" ".join(cells)):
            continue
        alike = _resemble(words[0], words[1])
        if alike or chinese != 1:
            votes.append(alike)
    return any(votes) and 2 * sum(votes) >= len(votes)


def _lettered(cells: list[str]) -> list[str]:
    return [cell for cell in cells if _LETTER.search(cell) and not _NUMBER.fullmatch(cell)]


def _resemble(first: str, second: str) -> bool:
    longer = max(len(first), len(second))
    if longer > MAX_TERM_CHARACTERS:
        return False
    if not (_HAN.search(first) and _HAN.search(second)):
        return SequenceMatcher(None, first.lower(), second.lower()).ratio() >= _LEAST_LATIN_LIKENESS
    if len(first) == len(second):
        return longer == 1 or any(a == b for a, b in zip(first, second, strict=True))
    return 2 * len(set(first) & set(second)) >= longer
