"""`zhengzi dictionary check` and `zhengzi dictionary mine`."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from zhengzi.errors import InvalidFileError, InvalidInputError
from zhengzi_decoder.dictionary_files import Report, read_dictionary
from zhengzi_decoder.dictionary_folder import scan
from zhengzi_decoder.text_files import read_text, split_lines
from zhengzi_server.terminal import printable, progress_bar, tell

_EXAMPLES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    check = actions.add_parser("check", help="report what is read from word lists and what is not")
    check.set_defaults(action=_check)
    check.add_argument("files", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    check.add_argument("--entries", action="store_true", help="also list every entry")

    mine = actions.add_parser("mine", help="build a word list from a domain's text")
    mine.set_defaults(action=_mine)
    mine.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="text, or text.gz")
    mine.add_argument("--output", type=Path, metavar="FILE", help="a new file (default: print)")
    mine.add_argument(
        "--general",
        action="append",
        default=[],
        type=Path,
        metavar="CORPUS",
        help="ordinary text, whose common words are left out; repeatable (default: jieba's counts)",
    )
    mine.add_argument("--min-count", type=int, metavar="N", help="fewest occurrences (default: 3)")


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.action(arguments))


def _check(arguments: argparse.Namespace) -> int:
    faultless = True
    for given in arguments.files:
        paths = [given]
        if given.is_dir():
            paths, faults = _folder(given)
            faultless &= not faults
            for fault in faults:
                tell(f"{given}: {fault}")
        for path in paths:
            try:
                report = read_dictionary(path)
            except InvalidFileError as error:
                tell(str(error))
                faultless = False
                continue
            faultless &= not report.skipped
            for line in _describe(path, report, every_entry=arguments.entries):
                print(printable(line))
    return 0 if faultless else 1


def _folder(folder: Path) -> tuple[list[Path], list[str]]:
    """The files that a server would read, and what would keep it from offering them."""
    found = scan(folder)
    paths = [folder / file.path.name for files in found.values() for file in files]
    for other in sorted(set(folder.iterdir()) - set(paths)):
        if not other.name.startswith("."):
            print(printable(f"{other}: not offered, because of its name or kind"))
    faults = [f"several files are named {name}" for name, files in found.items() if len(files) > 1]
    return paths, faults if paths else ["holds no word lists"]


def _describe(path: Path, report: Report, *, every_entry: bool) -> Iterator[str]:
    entries = report.entries
    encoding = report.encoding.removesuffix("_sig").replace("_", "-").upper()
    yield f"{path}: {report.format}, {encoding}, version {report.version}"
    terms = (
        t if weight == 1 else f"{t} (weight {weight:g})" for t, weight in entries.terms.items()
    )
    pairs = (f"{wrong} -> {right}" for wrong, right in entries.pairs.items())
    for label, count, items in (
        ("terms", len(entries.terms), terms),
        ("pairs", len(entries.pairs), pairs),
    ):
        if every_entry or not count:
            yield f"  {label}: {count:,}"
            yield from (f"    {item}" for item in items)
        else:
            yield f"  {label}: {count:,}, such as {'、'.join(islice(items, _EXAMPLES))}"
    if report.repeats:
        yield f"  repeated entries: {report.repeats:,}"
    yield from (f"  left out: {note}" for note in sorted(report.notes))
    yield f"  lines not read: {report.skipped_count:,}"
    yield from (f"    line {number}: {text}: {reason}" for number, reason, text in report.skipped)


def _mine(arguments: argparse.Namespace) -> int:
    from zhengzi_training.mining import MiningSettings, mine_terms

    settings = MiningSettings()
    if arguments.min_count is not None:
        if arguments.min_count < 2:
            raise InvalidInputError("--min-count is at least 2")
        settings = MiningSettings(min_count=arguments.min_count)
    output = arguments.output
    if output and (output.exists() or not output.parent.is_dir()):
        raise InvalidInputError(f"{output}: --output needs a new file in an existing folder")
    domain, general = _lines(arguments.corpus), _lines(arguments.general)
    with progress_bar("Reading") as progress:
        terms = mine_terms(domain, general, settings, progress)
    if not terms:
        raise InvalidInputError(
            f"no Chinese term of the domain occurs {settings.min_count} times; give more text"
        )
    listing = "".join(f"{term}\t{count}\n" for term, count in terms.most_common()).encode()
    if output:
        output.write_bytes(listing)
    else:
        sys.stdout.buffer.write(listing)
    tell(f"found {len(terms):,} terms")
    return 0


def _lines(paths: Iterable[Path]) -> Sequence[str]:
    return [line.strip() for path in paths for line in split_lines(read_text(path))]
