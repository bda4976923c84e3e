"""Reading a terminology: a SNOMED CT description file, or anything that a dictionary may be."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.latin import Terminology
from zhengzi_decoder.tables import split_rows
from zhengzi_decoder.text_files import read_text, split_lines

_SNOMED_COLUMNS = ("id", "effectivetime", "active", "term")


def read_terminology(paths: Iterable[Path]) -> Terminology:
    return Terminology(term for path in paths for term in _terms(path))


def _terms(path: Path) -> list[str]:
    if path.suffix.lower() != ".scel" and "effectivetime" in _plain(
        (text := read_text(path))[:1000]
    ):
        terms = list(_active_descriptions(path, text))
    else:
        entries = read_dictionary(path).entries
        terms = [*entries.terms, *entries.pairs.values()]
    if not any(Terminology([term]).words for term in terms):
        raise InvalidFileError(f"{path}: holds no Latin-script terms")
    return terms


def _plain(heading: str) -> str:
    return heading.lower().replace(" ", "").replace("_", "")


def _active_descriptions(path: Path, text: str) -> Iterator[str]:
    """Of an RF2 file. A Full release lists every version of a description; the newest counts."""
    rows = split_rows(split_lines(text), "\t", quoted=False)
    headers = (list(map(_plain, cells)) for _, cells in rows)
    header = next((names for names in headers if set(_SNOMED_COLUMNS) <= set(names)), None)
    if header is None:
        raise InvalidFileError(
            f"{path}: a SNOMED CT terminology is the sct2_Description file as released, with the "
            f"tab-separated columns {', '.join(_SNOMED_COLUMNS)}"
        )
    columns = [header.index(name) for name in _SNOMED_COLUMNS]
    newest: dict[str, tuple[str, str, str]] = {}
    for number, cells in rows:
        if len(cells) <= max(columns):
            raise InvalidFileError(f"{path}, line {number}: fewer columns than the header")
        identifier, date, active, term = (cells[column] for column in columns)
        if identifier not in newest or newest[identifier][0] <= date:
            newest[identifier] = date, active, term
    return (term for _, active, term in newest.values() if active == "1")
